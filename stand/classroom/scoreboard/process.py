"""Start and stop the scoreboard's server, which outlives the command."""

import signal
import socket
import subprocess
import sys

import psutil

from stand.classroom.store import ClassStore
from stand.classroom.team_directory import build_stand_environment
from stand.errors import StandError
from stand.folder import LOOPBACK
from stand.i18n import _
from stand.runtime.interface import wait_until
from stand.runtime.processes import has_exited, signal_tree

MODULE_NAME = "stand.classroom.scoreboard"


class ScoreboardProcess:
    def __init__(self, store: ClassStore) -> None:
        self._instructor = store.stand_directory
        self._pid_file = store.path / "scoreboard.pid"
        self._log_file = store.path / "scoreboard.log"
        # Pids are reused, so the process is also identified by these arguments.
        self._arguments = ["-m", MODULE_NAME, str(store.path)]

    def is_running(self) -> bool:
        return self._find_process() is not None

    def start_server(self, port: int) -> None:
        locations = {"STAND_DATA": str(self._instructor.data_root)}
        with self._log_file.open("wb") as log:
            process = subprocess.Popen(
                [sys.executable, "-P", *self._arguments],
                env=build_stand_environment(self._instructor) | locations,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._pid_file.write_text(str(process.pid))
        message = _("the scoreboard did not start: see {path}", path=self._log_file)
        wait_until(lambda: process.poll() is not None or _is_listening(port), message)
        if process.poll() is not None:
            raise StandError(message)

    def stop_server(self) -> None:
        if process := self._find_process():
            signal_tree(process.pid, signal.SIGKILL)  # it has no state to save
            wait_until(lambda: has_exited(process), _("the scoreboard is still running"))
        self._pid_file.unlink(missing_ok=True)
        self._log_file.unlink(missing_ok=True)

    def _find_process(self) -> psutil.Process | None:
        try:
            process = psutil.Process(int(self._pid_file.read_text()))
            return (
                process if process.cmdline()[-len(self._arguments) :] == self._arguments else None
            )
        except (OSError, ValueError, psutil.Error):
            return None


def _is_listening(port: int) -> bool:
    with socket.socket() as connection:
        return connection.connect_ex((LOOPBACK, port)) == 0
