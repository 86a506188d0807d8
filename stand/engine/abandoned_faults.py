"""Undo, in the background, the faults that no running experiment owns."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from servicekit.background import run_background_tasks
from stand.client import StandClient
from stand.engine.host import repair_services
from stand.engine.lock import LOCK_PATH, hold_experiment_lock
from stand.errors import StandError
from stand.faults.control import has_faults, undo_faults

if TYPE_CHECKING:
    from stand.runtime.interface import Runtime

# Longer than a holder takes to renew the lock that a recreated shop has lost.
CHECK_INTERVAL_SECONDS = 3


async def undo_faults_when_abandoned(client: StandClient) -> None:
    """Wait until the experiment lock stays free, then undo the faults. Retries on any error."""
    was_lock_free = False
    while True:
        await asyncio.sleep(CHECK_INTERVAL_SECONDS)
        is_lock_free = False
        with suppress(StandError):
            is_lock_free = not await client.request_json("shop", "GET", LOCK_PATH)
            if is_lock_free and was_lock_free:
                if await has_faults(client):
                    async with hold_experiment_lock(client, "the cleanup after an experiment"):
                        await undo_faults(client)
                return
        was_lock_free = is_lock_free


async def repair_services_and_faults(
    client: StandClient, host: "Runtime | None", *, only_if_abandoned: bool = False
) -> list[str]:
    """`repair_services` waits until the shop is ready, which an abandoned fault can prevent."""
    if host is None:
        return []
    async with run_background_tasks(undo_faults_when_abandoned(client)):
        return await asyncio.to_thread(repair_services, host, only_if_abandoned=only_if_abandoned)
