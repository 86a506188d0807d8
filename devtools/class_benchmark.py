"""Run four teams side by side, each in an incident: `python -m devtools.class_benchmark`.

It prints each check's verdict, what a team costs, and the time of the `stand class` commands.
It exits with 1 if a verdict is wrong. "No verdict", as on a host that is too busy, is not wrong.
"""

import shlex
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from devtools.footprint import get_cpu_seconds, get_pss_mib
from tests.support.classroom import Instructor, create_instructor
from tests.support.console import open_browser

TEAMS = (1, 2, 3, 4)
# The incidents that take the most CPU or have the tightest objective, each with its cure.
CURES = {
    "slow-payment": "set bulkhead_orders=3",
    "missing-index": "psql -c 'CREATE INDEX CONCURRENTLY ON order_items (order_id)'",
    "release-regex": "release deploy 1.4.1",
    "release-blocking-call": "release deploy 1.5.0",
}
# The first repaired team is checked while the other teams' faults still load the host.
REPAIRED_TEAMS_BY_STAGE = ((), TEAMS[:1], TEAMS)
DRAIN_SECONDS = 5  # for the requests that queued before the cure


def time_command(instructor: Instructor, command: str) -> None:
    started_at = time.perf_counter()
    instructor.run_class(*shlex.split(command))
    print(f"stand class {command}: {time.perf_counter() - started_at:.2f} s", flush=True)


def time_scoreboard(instructor: Instructor) -> None:
    with open_browser(instructor.read_json("status")["scoreboard_url"]) as open_page:
        page = open_page()
        page.wait_for_selector("td.name")
        started_at = time.perf_counter()
        page.reload()
        page.wait_for_selector("td.name")
        print(f"the scoreboard: {time.perf_counter() - started_at:.2f} s")


def list_team_processes(directory: Path) -> list[psutil.Process]:
    roots = [psutil.Process(int(path.read_text())) for path in directory.rglob("supervisord.pid")]
    return [process for root in roots for process in (root, *root.children(recursive=True))]


def check_team(instructor: Instructor, team: int) -> str:
    result = instructor.run_class("run", team, "incident", "check", check=False)
    if "no verdict" in result.stderr:
        return "too busy" if "too busy" in result.stderr else "no verdict"
    if result.returncode not in (0, 1):
        sys.exit(result.stderr)
    return "fails" if result.returncode else "passes"


def run_incident(instructor: Instructor, name: str) -> Counter[str]:
    """Return the number of checks that were right, wrong and without a verdict."""
    counts, directory = Counter[str](), instructor.stand.folder.data_directory
    time_command(instructor, f"incident start {name} --seed 1")
    previous_teams: tuple[int, ...] = ()
    for repaired_teams in REPAIRED_TEAMS_BY_STAGE:
        with ThreadPoolExecutor(len(TEAMS)) as executor:
            cure, new_teams = shlex.split(CURES[name]), {*repaired_teams} - {*previous_teams}
            cures = [executor.submit(instructor.run_class, "run", one, *cure) for one in new_teams]
            if [future.result() for future in cures]:
                time.sleep(DRAIN_SECONDS)
            processes, started_at = list_team_processes(directory), time.monotonic()
            cpu_seconds = get_cpu_seconds(processes)
            verdicts = list(executor.map(lambda team: check_team(instructor, team), TEAMS))
        cores = (get_cpu_seconds(processes) - cpu_seconds) / (time.monotonic() - started_at)
        for team, verdict in zip(TEAMS, verdicts, strict=True):
            expected = "passes" if team in repaired_teams else "fails"
            is_judged = verdict in ("passes", "fails")
            counts["right" if verdict == expected else "wrong" if is_judged else verdict] += 1
        print(
            f"  {len(repaired_teams)} repaired: {', '.join(verdicts)}; a team takes"
            f" {cores / len(TEAMS):.2f} cores and {get_pss_mib(processes) / len(TEAMS):.0f} MiB;"
            f" load average {psutil.getloadavg()[0]:.1f}",
            flush=True,
        )
        previous_teams = repaired_teams
    time_command(instructor, "incident stop")
    return counts


def main() -> None:
    if not set(sys.argv[1:]) <= CURES.keys():
        sys.exit(f"the arguments must be among: {', '.join(CURES)}")
    with create_instructor(len(TEAMS)) as instructor:
        directory = instructor.stand.folder.path
        time_command(instructor, f"up --teams {len(TEAMS)} --ports {instructor.port_range}")
        counts = sum((run_incident(instructor, name) for name in sys.argv[1:] or CURES), Counter())
        for command in ("status", "handout", f"results {directory}/results", "run 1 status"):
            time_command(instructor, command)
        time_scoreboard(instructor)
        time_command(instructor, "reset")
        disk_mib = int(subprocess.check_output(["du", "-sm", directory]).split()[0])
        print(f"disk: {disk_mib / len(TEAMS):.0f} MiB for each team")
        time_command(instructor, "down")
    print("checks:", ", ".join(f"{count} {outcome}" for outcome, count in counts.items()))
    sys.exit(1 if counts["wrong"] else 0)


if __name__ == "__main__":
    main()
