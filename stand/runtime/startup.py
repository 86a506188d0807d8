"""Start local services concurrently, each as soon as its dependencies are ready."""

import time
from collections.abc import Collection

from stand.errors import StandError
from stand.folder import Folder, get_port_names
from stand.i18n import _
from stand.runtime.interface import START_TIMEOUT_SECONDS, wait_until
from stand.runtime.launchers import Launcher
from stand.runtime.probes import require_free_ports
from stand.runtime.services import SERVICES
from stand.runtime.supervisor import Supervisor

OPTIONAL_START_TIMEOUT_SECONDS = 60
POLL_INTERVAL_SECONDS = 0.1  # polling competes for CPU with the services that are starting


class Startup:
    """One attempt to start `services`. A service that exits is not restarted."""

    def __init__(
        self, folder: Folder, supervisor: Supervisor, services: Collection[str], skip_optional: bool
    ) -> None:
        self._folder = folder
        self._supervisor = supervisor
        self._skip_optional = skip_optional
        self._pending = list(services)
        pids = supervisor.get_pids()
        self._stopped = [name for name in services if not pids[name]]
        self._log_offsets = {name: Launcher(folder, name).get_log_size() for name in self._stopped}
        self._first_pids: dict[str, int] = {}
        self._started_at = time.monotonic()
        self._failures: dict[str, str] = {}

    def wait_until_ready(self) -> dict[str, str]:
        """Returns the error of each skipped optional service, and raises any other error."""
        wait_until(
            self._poll_services,
            _("the services are not ready"),
            timeout=2 * START_TIMEOUT_SECONDS,  # each service has its own, shorter timeout
            interval=POLL_INTERVAL_SECONDS,
        )
        return self._failures

    def _poll_services(self) -> bool:
        pids = self._supervisor.get_pids()
        for name in list(self._pending):
            if any(dependency in self._pending for dependency in SERVICES[name].depends_on):
                continue
            try:
                if self._poll_service(name, pids[name]):
                    self._pending.remove(name)
            except StandError as error:
                if not (self._skip_optional and SERVICES[name].is_optional):
                    raise
                self._failures[name] = str(error)
                self._pending.remove(name)
        return not self._pending

    def _poll_service(self, name: str, pid: int) -> bool:
        service = SERVICES[name]
        if name in self._stopped and name not in self._first_pids:
            require_free_ports(self._folder, get_port_names([name]))
            self._supervisor.start_process(name)
            pid = self._first_pids[name] = self._supervisor.get_pids()[name]
        if service.is_ready(self._folder):
            return True
        timeout = OPTIONAL_START_TIMEOUT_SECONDS if service.is_optional else START_TIMEOUT_SECONDS
        if self._has_exited(name, pid):
            self._supervisor.stop_process(name)
            last_line = Launcher(self._folder, name).read_last_log_line(self._log_offsets[name])
            problem = _("exited during startup: {last_line}", last_line=last_line)
        elif time.monotonic() - self._started_at > timeout:
            problem = _("is not ready after {timeout} s", timeout=timeout)
        else:
            return False
        raise StandError(
            f"{name} {problem} (`stand logs {name}`). {_(service.failure_hint)}".strip()
        )

    def _has_exited(self, name: str, pid: int) -> bool:
        return name in self._first_pids and (not pid or pid != self._first_pids[name])
