"""Run faults for a command that cannot connect to the servers, and undo abandoned faults."""

import asyncio
from collections.abc import AsyncIterator

from fastapi import APIRouter, Depends, HTTPException

from stand.client import StandClient, UnreachableError
from stand.engine.abandoned_faults import undo_faults_when_abandoned
from stand.faults import control
from stand.faults.registry import FaultSpec


class FaultAgent:
    def __init__(self, client: StandClient) -> None:
        self._client = client
        self._may_have_faults = asyncio.Event()
        self._may_have_faults.set()  # the previous console may have been killed

    def add_routes(self, router: APIRouter) -> None:
        client, dependencies = self._client, [Depends(self._require_servers)]

        @router.post("/faults", status_code=204, dependencies=dependencies)
        async def inject_fault(spec: FaultSpec) -> None:
            try:
                await control.inject_fault(client, spec)
            finally:
                self._may_have_faults.set()

        @router.delete("/faults", dependencies=dependencies)
        async def undo_faults() -> dict[str, bool]:
            return {"undone": await control.undo_faults(client)}

    async def run_forever(self) -> None:
        """A killed command cannot stop the background tasks that it started in this process."""
        while await self._may_have_faults.wait():
            self._may_have_faults.clear()
            await undo_faults_when_abandoned(self._client)

    async def _require_servers(self) -> AsyncIterator[None]:
        """Without them, `control` would send the request to this console again."""
        if not await control.find_servers(self._client):
            raise HTTPException(503, "STAND_POSTGRES_ADDRESS and STAND_REDIS_ADDRESS are not set")
        try:
            yield
        except UnreachableError as error:
            raise HTTPException(503, str(error)) from None
