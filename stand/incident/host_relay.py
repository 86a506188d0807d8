"""Control services for a console that runs in a container, through the command line on the host.

While `stand incident start` or `stop` waits for its response, it polls for the pending request,
runs it with `run_host_request`, and reports the outcome.
"""

import asyncio
from dataclasses import dataclass, field
from uuid import uuid4

from stand.engine.host import ServiceController, find_host, repair_services
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _

REPAIR = "repair"  # an action besides HOST_ACTIONS: start what the incident stopped
TIMEOUT_SECONDS = 150


@dataclass(frozen=True)
class HostRequest:
    action: str
    service: str = ""
    id: str = field(default_factory=lambda: uuid4().hex)


class HostRelay:
    def __init__(self) -> None:
        self._pending: tuple[HostRequest, asyncio.Future[str]] | None = None

    @property
    def pending_request(self) -> HostRequest | None:
        return self._pending[0] if self._pending else None

    async def run_action(self, action: str, service: str = "") -> None:
        outcome = asyncio.get_running_loop().create_future()
        self._pending = HostRequest(action, service), outcome
        try:
            if error := await asyncio.wait_for(outcome, TIMEOUT_SECONDS):
                raise StandError(error)
        except TimeoutError:
            raise StandError(
                _("the command on the host did not respond in {seconds} s", seconds=TIMEOUT_SECONDS)
            ) from None
        finally:
            self._pending = None

    def finish_request(self, request_id: str, error: str) -> None:
        if self._pending and self._pending[0].id == request_id and not self._pending[1].done():
            self._pending[1].set_result(error)


async def run_host_request(stand_directory: Folder, request: HostRequest) -> None:
    """The services' journal outlives this process, so `stand reset` also undoes the action."""
    host = await asyncio.to_thread(find_host, stand_directory)
    if request.action != REPAIR:
        controller = ServiceController(host)
        try:
            await controller.run_action(request.action, request.service)
        finally:
            controller.abandon_services()
    elif host:
        await asyncio.to_thread(repair_services, host, only_if_abandoned=True)
