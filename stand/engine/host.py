"""Kill, pause and start services for an experiment, and repair them afterwards.

These changes cannot be journalled in PostgreSQL, because it or the shop may be the service that is
down. Their journal is a file on the host. The experiment holds a lock on that file, which the
kernel releases when the process ends, so a file that is not empty and not locked is abandoned.
"""

import asyncio
import fcntl
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING, TextIO

from stand.client import StandClient
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _
from stand.runtime import NotRunningError, find_runtime
from stand.worker import start_consumer

if TYPE_CHECKING:
    from stand.runtime.interface import Runtime


def start_service(host: "Runtime", service: str) -> None:
    """Also starts the consumer of a worker whose process is running. Call it outside a loop."""
    host.start_services(service)
    if service == "worker":
        asyncio.run(start_consumer(StandClient.of(host.folder)))


HOST_ACTIONS: dict[str, Callable[["Runtime", str], object]] = {
    "kill": lambda host, service: host.kill_service(service),
    "start": start_service,
    "pause": lambda host, service: host.pause_service(service),
    "resume": lambda host, service: host.resume_service(service),
    "bounce": lambda host, service: host.bounce_service(service),
    "restart": lambda host, service: host.recreate_service(service),
}


# Not in HOST_ACTIONS: it needs more arguments, and undoing it takes another restart.
RESTART_WITH_FILE = "restart_with_file"


def find_host(folder: Folder) -> "Runtime | None":
    """The stand's runtime, or None if this machine does not run the stand."""
    try:
        return find_runtime(folder)
    except NotRunningError:
        return None


class ServiceController:
    def __init__(self, host: "Runtime | None") -> None:
        self.controlled_services: set[str] = set()
        self._host = host
        self._journal: TextIO | None = None
        self._cleanup = ExitStack()
        self._calls: list[asyncio.Future[object]] = []

    async def run_action(self, action: str, service: str) -> None:
        """`action` is a key of HOST_ACTIONS."""
        await self.run_journalled(HOST_ACTIONS[action], action, service)

    async def restart_with_file(self, service: str, name: str, content: bytes) -> None:
        """Start `service` with a file in its RUN_DIR. A repair restarts it without the file."""
        restart = partial(_restart_with_file, content=content)
        await self.run_journalled(restart, RESTART_WITH_FILE, service, name)

    async def run_journalled(
        self, run: Callable[..., object], action: str, service: str, *arguments: str
    ) -> None:
        """Journal `action`, then call `run(host, service, *arguments)` in a thread."""
        if self._host is None:
            raise StandError(
                _(
                    "cannot {action} {service}: this process does not control the stand",
                    action=action,
                    service=service,
                )
            )
        self._journal = self._journal or self._cleanup.enter_context(_lock_journal(self._host))
        if self._journal is None:
            raise StandError(
                _(
                    "cannot {action} {service}: another experiment controls the services",
                    action=action,
                    service=service,
                )
            )
        print(action, service, *arguments, file=self._journal, flush=True)
        self.controlled_services.add(service)
        # A thread cannot be cancelled, so `repair_services` has to wait for it.
        call = asyncio.ensure_future(asyncio.to_thread(run, self._host, service, *arguments))
        self._calls.append(call)
        await asyncio.shield(call)

    def abandon_services(self) -> None:
        """Unlock the journal and keep its content, so that another process repairs the services."""
        self._cleanup.close()

    async def repair_services(self) -> None:
        with self._cleanup:
            if self._host and self._journal:
                await asyncio.gather(*self._calls, return_exceptions=True)
                await asyncio.to_thread(_undo_journal, self._host)
                self._journal.truncate(0)


def repair_services(host: "Runtime", *, only_if_abandoned: bool = False) -> list[str]:
    """Start the stopped and paused services, and return a sentence for each.

    With `only_if_abandoned`, do nothing unless a killed experiment had controlled services.
    """
    with _lock_journal(host) as journal:
        if only_if_abandoned and not (journal and journal.tell()):
            return []
        repaired = _undo_journal(host) if journal else host.repair_services()
        if journal:
            journal.truncate(0)
    return [_("{service} is running again.", service=service) for service in repaired]


def _restart_with_file(host: "Runtime", service: str, name: str, content: bytes) -> None:
    host.write_run_file(service, name, content)
    host.bounce_service(service)


def _undo_journal(host: "Runtime") -> list[str]:
    """Call it only with the journal locked. Returns the services that were started."""
    restarted = []
    for line in host.get_journal_path().read_text(encoding="utf-8").splitlines():
        match line.split():
            case [action, service, name] if action == RESTART_WITH_FILE:
                _restart_with_file(host, service, name, b"")
                restarted.append(service)
    return restarted + host.repair_services()


@contextmanager
def _lock_journal(host: "Runtime") -> Iterator[TextIO | None]:
    """Yields the file, positioned at its end, or None if a running experiment has locked it."""
    with host.get_journal_path().open("a", encoding="utf-8") as journal:
        try:
            fcntl.flock(journal, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            yield None
        else:
            yield journal
