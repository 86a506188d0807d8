"""The lock that allows one experiment at a time.

The shop holds it as a lease, which expires unless its holder renews it. So a killed process does
not block the stand.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus
from uuid import uuid4

from servicekit.polling import wait_until
from stand.client import ResponseError, StandClient
from stand.errors import StandError
from stand.external_messages import translate_external
from stand.i18n import _

LOCK_PATH = "/admin/lab/lock"
RENEW_INTERVAL_SECONDS = 2
# Longer than the shop's lease of 10 s.
ACQUIRE_TIMEOUT_SECONDS = 15


class StandBusyError(StandError):
    """A running experiment holds the lock."""


@asynccontextmanager
async def hold_experiment_lock(client: StandClient, purpose: str) -> AsyncIterator[None]:
    """Waits for the lease of a killed holder to expire. Raises StandBusyError for a live one."""
    claim, released = {"holder": uuid4().hex, "purpose": purpose}, asyncio.Event()

    async def renew_until_released() -> None:
        while not released.is_set():
            try:
                await asyncio.wait_for(released.wait(), RENEW_INTERVAL_SECONDS)
            except TimeoutError:
                with suppress(StandError):
                    await client.request_json("shop", "PUT", LOCK_PATH, claim)

    await _acquire_lock(client, claim)
    renewal = asyncio.create_task(renew_until_released())
    try:
        yield
    finally:
        # Not cancelled: a renewal in flight would acquire the lock again after its release.
        released.set()
        await renewal
        with suppress(StandError):
            await client.request_json("shop", "DELETE", f"{LOCK_PATH}?holder={claim['holder']}")


async def _acquire_lock(client: StandClient, claim: dict[str, str]) -> None:
    leases: list[dict[str, object]] = []  # each different lease that was observed

    async def try_acquire() -> bool:
        if lease := await client.request_json("shop", "GET", LOCK_PATH):
            if lease not in leases:
                leases.append(lease)
            if len(leases) > 1:  # renewed, so its holder is alive
                purpose = translate_external(lease["purpose"])
                raise StandBusyError(_("the stand is busy with {reason}", reason=purpose))
            return False
        try:
            await client.request_json("shop", "PUT", LOCK_PATH, claim)
        except ResponseError as error:
            if error.status != HTTPStatus.CONFLICT:
                raise
            return False
        return True

    if not await wait_until(try_acquire, timeout=ACQUIRE_TIMEOUT_SECONDS, interval=0.25):
        raise StandBusyError(
            _(
                "the stand's lock was not released in {acquire_timeout_seconds} s",
                acquire_timeout_seconds=ACQUIRE_TIMEOUT_SECONDS,
            )
        )
