"""A client of supervisord, which restarts the local services and rotates their logs.

supervisord only runs `launchers/<service>.sh`, and that script sets the whole environment. So a
service gets new variables without a restart of supervisord, and inherits none from the shell.
"""

import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from xmlrpc.client import Fault, ServerProxy

import psutil
from supervisor.xmlrpc import SupervisorTransport

from stand.data_directory import LOG_BACKUP_COUNT, DataDirectory, get_log_paths
from stand.errors import StandError
from stand.folder import IS_ROOT
from stand.i18n import _
from stand.runtime.interface import wait_until
from stand.runtime.processes import has_exited
from stand.runtime.services import SERVICES

POSTGRES_USER = "nobody"
MAX_SOCKET_PATH_BYTES = 92  # macOS allows 103, and supervisord first binds `<path>.<pid>`
SOCKET_DIRECTORY_PREFIX = "shop-stand-socket-"

DAEMON_SECTIONS = """[supervisord]
logfile = %(here)s/logs/supervisord.log
logfile_maxbytes = 1MB
logfile_backups = {backup_count}
pidfile = %(here)s/supervisord.pid
directory = %(here)s
childlogdir = %(here)s/logs
[unix_http_server]
file = {socket}
[rpcinterface:supervisor]
supervisor.rpcinterface_factory = supervisor.rpcinterface:make_main_rpcinterface
"""
PROGRAM_SECTION = """[program:{name}]
command = /bin/sh ../launchers/{name}.sh
directory = %(here)s/{name}
autostart = false
autorestart = true
startretries = 1000
stopsignal = {service.stop_signal.name}
stopwaitsecs = {service.stop_timeout_seconds}
killasgroup = true
redirect_stderr = true
stdout_logfile = %(here)s/logs/{name}.log
stdout_logfile_maxbytes = 20MB
stdout_logfile_backups = {backup_count}
"""


class Supervisor:
    def __init__(self, data_directory: DataDirectory) -> None:
        self._data_directory = data_directory
        self._socket = data_directory.path / "socket"

    def is_running(self) -> bool:
        try:
            return bool(self._data_directory.is_initialized() and self._call_method("getPID"))
        except (StandError, Fault):
            return False

    def require_running(self) -> None:
        self._call_method("getPID")

    def start_daemon(self) -> None:
        self._data_directory.reserve_paths(
            "supervisord.conf", "supervisord.pid", "socket", *get_log_paths("supervisord")
        )
        config_file = self._data_directory.path / "supervisord.conf"
        config_file.write_text(_render_config(self._prepare_socket()), encoding="utf-8")
        result = subprocess.run(
            [sys.executable, "-X", "utf8", "-P", "-m", "supervisor.supervisord", "-c", config_file],
            env={"PATH": "/usr/bin:/bin"},
            cwd=self._data_directory.path,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if result.returncode:
            raise StandError(
                _("supervisord did not start: {stderr}", stderr=" ".join(result.stderr.split()))
            )
        wait_until(self.is_running, _("supervisord does not respond"))

    def stop_daemon(self) -> None:
        daemon = psutil.Process(self._call_method("getPID"))
        self._call_method("shutdown")
        wait_until(lambda: has_exited(daemon), _("supervisord is still running"))

    def delete_stale_files(self) -> None:
        """Delete the socket and the pid file of a supervisord that is no longer running."""
        socket = self._socket.resolve()
        if socket.parent.name.startswith(SOCKET_DIRECTORY_PREFIX):
            with suppress(OSError):
                socket.unlink(missing_ok=True)
                socket.parent.rmdir()
        self._data_directory.delete_paths("socket", "supervisord.pid")

    def get_pids(self) -> dict[str, int]:
        """The pid of each service, or 0 if it has no process."""
        processes = self._call_method("getAllProcessInfo")
        return dict.fromkeys(SERVICES, 0) | {info["name"]: info["pid"] for info in processes}

    def list_programs(self) -> list[str]:
        return [info["name"] for info in self._call_method("getAllProcessInfo")]

    def start_process(self, name: str) -> None:
        """Does not wait."""
        with suppress(Fault):  # already started
            self._call_method("startProcess", name, False)

    def stop_process(self, name: str) -> None:
        """Send the stop signal and disable the automatic restart. Does not wait."""
        with suppress(Fault):  # already stopped
            self._call_method("stopProcess", name, False)

    def _prepare_socket(self) -> str:
        """Return the `file` option. A path that is too long becomes a link to a short one."""
        if len(bytes(self._socket)) <= MAX_SOCKET_PATH_BYTES:
            return "%(here)s/socket"
        directory = tempfile.mkdtemp(prefix=SOCKET_DIRECTORY_PREFIX, dir="/tmp")
        self._socket.symlink_to(Path(directory, "socket"))
        return f"{directory}/socket"

    def _call_method(self, method: str, *arguments: object) -> Any:
        transport = SupervisorTransport(None, None, f"unix://{self._socket.resolve()}")
        try:
            with ServerProxy("http://localhost", transport) as proxy:
                return getattr(proxy.supervisor, method)(*arguments)
        except OSError:
            raise StandError(
                _(
                    "supervisord is not running: `stand up` restarts the stand, `stand down` stops"
                    " it"
                )
            ) from None


def _render_config(socket: str) -> str:
    sections = [DAEMON_SECTIONS.format(socket=socket, backup_count=LOG_BACKUP_COUNT)]
    for name, service in SERVICES.items():
        sections.append(
            PROGRAM_SECTION.format(name=name, service=service, backup_count=LOG_BACKUP_COUNT)
        )
        if IS_ROOT and name == "postgres":
            sections.append(f"user = {POSTGRES_USER}\n")
    return "".join(sections)
