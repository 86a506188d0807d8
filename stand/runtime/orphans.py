"""Find and stop the services that keep running after supervisord was killed.

supervisord leads a session, which its children inherit, and SIGKILL leaves its pid file in place.
An orphan is a process of that session whose working directory is its service's directory. Neither
condition is enough alone: pids are reused, and a user's shell can be in the same directory.
"""

import os
import signal
from contextlib import suppress
from pathlib import Path

import psutil

from stand.errors import StandError
from stand.i18n import _
from stand.runtime.interface import wait_until
from stand.runtime.processes import has_exited, signal_processes, signal_tree
from stand.runtime.services import SERVICES, STOP_ORDER

Orphans = dict[str, list[psutil.Process]]
# The key of a supervisord that is alive but unreachable, because its socket was deleted.
SUPERVISORD = "supervisord"


def find_orphans(data_directory: Path) -> Orphans:
    """The processes of each service. Call it only when supervisord does not respond."""
    try:
        session_id = int((data_directory / "supervisord.pid").read_text())
    except (OSError, ValueError):
        return {}
    orphans: Orphans = {}
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if os.getsid(process.pid) != session_id or has_exited(process):
                continue
            if process.pid == session_id:
                if str(data_directory / "supervisord.conf") not in process.cmdline():
                    return {}  # the pid now belongs to another program
                orphans[SUPERVISORD] = [process]
            elif name := _identify_service(process, data_directory):
                orphans.setdefault(name, []).append(process)
    return orphans


def stop_orphans(data_directory: Path) -> None:
    """Stop each orphan as supervisord would: its stop signal, then SIGKILL after its timeout."""
    daemons = find_orphans(data_directory).get(SUPERVISORD, [])
    signal_processes(daemons, signal.SIGKILL)  # it would restart the services
    _wait_for_exit(daemons)
    orphans = find_orphans(data_directory)
    for services in STOP_ORDER:
        processes = [process for name in services for process in orphans.get(name, [])]
        tree = [each for process in processes for each in signal_tree(process.pid, signal.SIGCONT)]
        for name in services:
            signal_processes(orphans.get(name, []), SERVICES[name].stop_signal)
        with suppress(StandError):
            _wait_for_exit(processes, max(SERVICES[name].stop_timeout_seconds for name in services))
        signal_processes(tree, signal.SIGKILL)
        _wait_for_exit(tree)


def _wait_for_exit(processes: list[psutil.Process], timeout_seconds: float = 30) -> None:
    pids = [process.pid for process in processes]
    wait_until(
        lambda: all(map(has_exited, processes)),
        _("processes {pids} have not exited", pids=pids),
        timeout=timeout_seconds,
    )


def _identify_service(process: psutil.Process, data_directory: Path) -> str | None:
    try:
        directory = Path(process.cwd())
    except psutil.AccessDenied:
        # Root in a container cannot read the directory of PostgreSQL, which runs as another user.
        pid_file = data_directory / "postgres/cluster/postmaster.pid"
        return "postgres" if pid_file.read_text().startswith(f"{process.pid}\n") else None
    directories = {name: (data_directory / name).resolve() for name in SERVICES}
    return next((name for name in SERVICES if directory.is_relative_to(directories[name])), None)
