"""Measure a new clone's first start, then its idle CPU and memory: `python -m devtools.footprint`.

Run it on Linux, with no other stand running: a page that two stands share counts half in each.
"""

import subprocess
import time
from contextlib import suppress

import psutil

from tests.support import ROOT, create_stand

SETTLE_SECONDS = 15
MEASURE_SECONDS = 20
PYTHON_SERVICES = ("shop", "worker", "payment", "console")


def get_cpu_seconds(processes: list[psutil.Process]) -> float:
    """Includes the children that have ended, so a process may end between two readings."""
    total = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def get_pss_mib(processes: list[psutil.Process]) -> float:
    total_bytes = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total_bytes += process.memory_full_info().pss
    return total_bytes / 2**20


def measure_idle_stand(pids: dict[str, int]) -> None:
    roots = {name: psutil.Process(pid) for name, pid in pids.items() if pid}
    trees = {name: [root, *root.children(recursive=True)] for name, root in roots.items()}
    trees["supervisord"] = [psutil.Process(roots["shop"].ppid())]
    before = {name: get_cpu_seconds(tree) for name, tree in trees.items()}
    time.sleep(MEASURE_SECONDS)
    cpu_shares, memory_mib = {}, {}
    for name, tree in trees.items():
        cpu_shares[name] = (get_cpu_seconds(tree) - before[name]) / MEASURE_SECONDS
        memory_mib[name] = get_pss_mib(tree)
        print(f"{name:<14}{cpu_shares[name]:7.2%} of a core {memory_mib[name]:5.0f} MiB")
    print(
        f"{'all':<14}{sum(cpu_shares.values()):7.2%} of a core {sum(memory_mib.values()):5.0f} MiB"
    )
    python_share = sum(cpu_shares[name] for name in PYTHON_SERVICES)
    print(f"{', '.join(PYTHON_SERVICES)}: {python_share:.2%} of a core")


def main() -> None:
    with create_stand("telemetry") as stand:
        clone, home = stand.folder.path / "clone", stand.folder.path / "home"
        subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
        home.mkdir()
        started_at = time.monotonic()
        stand.run_command(clone / "scripts/stand", "up", HOME=home, STAND_PYTHON="", timeout=600)
        print(f"new clone to a ready stand: {time.monotonic() - started_at:.1f} s", flush=True)
        time.sleep(SETTLE_SECONDS)
        measure_idle_stand(stand.runtime.supervisor.get_pids())


if __name__ == "__main__":
    main()
