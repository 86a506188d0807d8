"""Start and restart the stand's services and read their output, for the Operations view."""

import asyncio
import subprocess
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, get_args

from stand.client import StandClient
from stand.engine.actions.services import Service
from stand.engine.host import HOST_ACTIONS
from stand.errors import StandError
from stand.i18n import _
from stand.worker import start_consumer

if TYPE_CHECKING:
    from stand.runtime.interface import Runtime, State

SERVICES: tuple[str, ...] = get_args(Service)
# A restart of PostgreSQL, Redis or payment would remove an incident's fault with their state.
RESTARTABLE_SERVICES = ("shop", "worker")
OUTPUT_LINE_COUNT = 100


class ServiceOperations:
    def __init__(self, client: StandClient, find_host: "Callable[[], Runtime | None]") -> None:
        self._client, self._find_host = client, find_host
        self._lock = asyncio.Lock()

    async def get_states(self) -> "dict[str, State]":
        """Empty if the console has no host."""
        host = await asyncio.to_thread(self._find_host)
        states = await asyncio.to_thread(host.get_states) if host else {}
        return {name: states[name] for name in SERVICES if name in states}

    async def start_service(self, service: str) -> None:
        """Without a host, only the consumer of a running worker can be started."""
        if service == "worker" and not await asyncio.to_thread(self._find_host):
            await start_consumer(self._client)
        else:
            await self._run_action("start", service, SERVICES)

    async def restart_service(self, service: str) -> None:
        """Its live knobs and its hidden fault stay."""
        await self._run_action("bounce", service, RESTARTABLE_SERVICES)

    async def read_output(self, service: str) -> str:
        host = await self._get_host(service, SERVICES)
        command = host.get_logs_command([service], OUTPUT_LINE_COUNT, False)
        process = await asyncio.to_thread(
            subprocess.run, command.arguments, env=command.environment, capture_output=True
        )
        output, token = process.stdout.decode(errors="replace"), self._client.token
        return output.replace(token, "***") if token else output

    async def _run_action(self, action: str, service: str, allowed: Collection[str]) -> None:
        if self._lock.locked():
            raise StandError(_("another service is starting"))
        async with self._lock:
            host = await self._get_host(service, allowed)
            await asyncio.to_thread(HOST_ACTIONS[action], host, service)

    async def _get_host(self, service: str, allowed: Collection[str]) -> "Runtime":
        if service in allowed and (host := await asyncio.to_thread(self._find_host)):
            return host
        raise StandError(_("the console cannot do this to {service}", service=service))
