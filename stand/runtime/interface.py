"""The operations on a running stand. A method that starts a service returns when it is ready."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

from servicekit.polling import block_until
from stand.data_directory import DataDirectory
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _
from stand.runtime.compose_config import list_private_keys, read_compose_services
from stand.runtime.variables import validate_access_settings

# "orphaned": the process is alive, but the supervisord that started it is not.
State = Literal["running", "starting", "paused", "stopped", "orphaned"]
START_TIMEOUT_SECONDS = 120
JOURNAL_NAME = "services.journal"


class Command(NamedTuple):
    arguments: list[str]
    environment: dict[str, str]


class Runtime(ABC):
    kind: ClassVar[str]

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.journal_name = JOURNAL_NAME

    @abstractmethod
    def is_running(self) -> bool: ...

    @abstractmethod
    def get_states(self) -> dict[str, State]:
        """The current state of every service that was started."""

    @abstractmethod
    def get_applied_settings(self, service: str) -> dict[str, str]:
        """The environment that `service` was created with, plus entries such as its ports."""

    @abstractmethod
    def get_configured_settings(self, service: str) -> dict[str, str]:
        """What `get_applied_settings` would return if `service` were recreated now."""

    @abstractmethod
    def replace_services(self, *services: str) -> None:
        """Recreate `services` from the current variables. Their live knobs are reset."""

    @abstractmethod
    def bounce_service(self, service: str) -> None:
        """Stop `service` gracefully and start it with the same variables and live knobs."""

    @abstractmethod
    def kill_service(self, service: str) -> None:
        """Send SIGKILL. The service is not restarted until `start_services`."""

    @abstractmethod
    def start_services(self, *services: str) -> None:
        """Start or resume each service with its previous settings, or create it."""

    @abstractmethod
    def pause_service(self, service: str) -> None:
        """Suspend `service`: its connections stay open, and it sends no responses."""

    @abstractmethod
    def resume_service(self, service: str) -> None: ...

    @abstractmethod
    def stop_stand(self, wipe: bool = False) -> None:
        """Stop every service. With `wipe`, also delete the stand's data."""

    @abstractmethod
    def write_run_file(self, service: str, name: str, content: bytes) -> None:
        """Write a file into the RUN_DIR of `service`, which need not be running."""

    @abstractmethod
    def get_logs_command(self, services: list[str], lines: int, follow: bool) -> Command:
        """Prints the last `lines` lines (0: all) of `services` (empty: all)."""

    @abstractmethod
    def get_client_command(self, service: Literal["postgres", "redis"]) -> Command:
        """Runs psql or redis-cli, connected to `service`."""

    def recreate_service(self, service: str) -> list[str]:
        """Recreate `service`, and every other service whose shared settings have changed.

        Services that disagree on a token or an address cannot call each other. A change to
        another service's own variables does not recreate it. Returns the other services.
        """
        members = self.get_states()
        require_known(service, dict.fromkeys([*members, *read_compose_services()]))
        validate_access_settings(self.folder)
        others = [name for name in members if name != service and self._is_outdated(name)]
        self.replace_services(service, *others)
        return others

    def repair_services(self) -> list[str]:
        """Start every paused or stopped service, and return their names."""
        states = self.get_states()
        services = [name for name, state in states.items() if state in ("paused", "stopped")]
        if services:
            self.start_services(*services)
        return services

    def get_state(self, service: str) -> State:
        states = self.get_states()
        require_known(service, states)
        return states[service]

    def require_alive(self, service: str) -> None:
        if self.get_state(service) == "stopped":
            raise StandError(
                _("{service} is stopped: run `stand start {service}` first", service=service)
            )

    def get_journal_path(self) -> Path:
        """The file in which a drill records the services that it is about to kill or pause."""
        DataDirectory(self.folder.data_directory).reserve_paths(self.journal_name)
        return self.folder.data_directory / self.journal_name

    def delete_journal(self) -> None:
        DataDirectory(self.folder.data_directory).delete_paths(self.journal_name)

    def _is_outdated(self, service: str) -> bool:
        applied = self.get_applied_settings(service)
        configured = self.get_configured_settings(service)
        shared_keys = (applied.keys() | configured.keys()) - list_private_keys(service)
        return any(applied.get(key) != configured.get(key) for key in shared_keys)


def require_known(service: str, known_services: Collection[str]) -> None:
    if service not in known_services:
        raise StandError(
            _(
                "this stand has no service {service!r}; it has {known_services}",
                service=service,
                known_services=", ".join(known_services),
            )
        )


def wait_until(
    condition: Callable[[], object],
    failure_message: str,
    interval: float = 0.02,
    *,
    timeout: float = START_TIMEOUT_SECONDS,
) -> None:
    """Poll `condition`, and raise StandError with `failure_message` on timeout."""
    if not block_until(condition, timeout=timeout, interval=interval):
        raise StandError(
            _(
                "{failure_message} after {timeout} s",
                failure_message=failure_message,
                timeout=timeout,
            )
        )
