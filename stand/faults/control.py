"""Inject and undo faults from any process.

Compose does not publish the ports of PostgreSQL and Redis, so there a command on the host asks
the console, which runs this same code in its container.
"""

import asyncio
from http import HTTPStatus
from typing import TYPE_CHECKING

from stand.client import ResponseError, StandClient, UnreachableError
from stand.errors import StandError
from stand.i18n import _

if TYPE_CHECKING:
    from stand.faults.registry import FaultSpec
    from stand.faults.servers import Servers

FAULTS_PATH = "/admin/faults"
CONSOLE_TIMEOUT_SECONDS = 120


async def find_servers(client: StandClient) -> "Servers | None":
    from stand.faults.servers import Servers  # most commands do not need the driver

    return await asyncio.to_thread(Servers.find, client.folder) if client.folder else None


async def inject_fault(client: StandClient, spec: "FaultSpec") -> None:
    from stand.faults.injector import get_injector

    if servers := await find_servers(client):
        await get_injector(servers).inject_fault(client, spec)
        return
    try:
        await client.request_json(
            "console", "POST", FAULTS_PATH, spec.model_dump(), timeout=CONSOLE_TIMEOUT_SECONDS
        )
    except UnreachableError as error:
        message = _("under Compose, a fault needs the console: {error}", error=error)
        raise StandError(message) from None


async def has_faults(client: StandClient) -> bool:
    """True if it cannot be known. The console does not tell: that would help in an incident."""
    from stand.faults.injector import get_injector

    servers = await find_servers(client)
    return await get_injector(servers).has_faults() if servers else True


async def undo_faults(client: StandClient) -> bool:
    """Undo every journalled fault, and return whether there was one."""
    from stand.faults.injector import get_injector

    if servers := await find_servers(client):
        return await get_injector(servers).undo_faults(client)
    response = await client.request_json(
        "console", "DELETE", FAULTS_PATH, timeout=CONSOLE_TIMEOUT_SECONDS
    )
    return bool(response["undone"])


async def undo_abandoned_faults(client: StandClient) -> list[str]:
    """Undo the faults of a killed experiment. Returns a sentence for the user, or none.

    An unreachable server is not an error: the console is optional, and the caller's next request
    reports a server that is down.
    """
    try:
        return [_("Removed the faults of an earlier experiment.")] * await undo_faults(client)
    except UnreachableError:
        return []
    except ResponseError as error:
        if error.status != HTTPStatus.SERVICE_UNAVAILABLE:  # the console cannot reach a server
            raise
        return []
