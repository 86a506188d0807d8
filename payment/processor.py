"""Processing of one payment, with each simulated fault at the step where it occurs."""

import asyncio
import math
import random
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from weakref import WeakValueDictionary

from prometheus_client import Counter

from payment.capacity import CapacityLimiter
from payment.errors import (
    ClientDisconnectedError,
    DeadlineExpiredError,
    DeclinedError,
    ProviderError,
)
from payment.ledger import Ledger, Payment
from payment.settings import PaymentKnobs
from servicekit.config.live_knobs import LiveKnobs
from servicekit.telemetry.request_context import record_event

RESPONSE_MARGIN_SECONDS = 0.02  # the response to a charge this close to the deadline would be late
QUEUED_DEADLINE_SHARE = 0.8

CHARGES = Counter("payment_charges_total", "Charges written to the ledger.")
REPLAYS = Counter("payment_replays_total", "Repeats of an idempotency key that charged nothing.")
EXPIRED = Counter("payment_expired_total", "Payments dropped because their deadline expired.")


def should_inject_fault(rate: float) -> bool:
    return random.random() < rate  # random() is in [0, 1): rate 0 is never, rate 1 is always


class PaymentProcessor:
    def __init__(self, knobs: LiveKnobs[PaymentKnobs], ledger: Ledger) -> None:
        self._knobs = knobs
        self._ledger = ledger
        self._limiters_by_shard: dict[int, CapacityLimiter] = defaultdict(
            lambda: CapacityLimiter(lambda: knobs.effective.capacity)
        )
        self._key_locks = WeakValueDictionary[tuple[str, str], asyncio.Lock]()

    async def process_payment(
        self,
        payment: Payment,
        shard: int,
        timeout: float | None,
        wait_for_disconnect: Callable[[], Awaitable[None]],
    ) -> None:
        """`timeout` is the caller's propagated deadline, in seconds from now."""
        knobs = self._knobs.request_snapshot
        if timeout and knobs.capacity:
            # A long queue serves only payments that are about to expire. Without this margin,
            # every response would arrive just after the caller's timeout.
            timeout *= QUEUED_DEADLINE_SHARE
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        if should_inject_fault(knobs.hang_rate):
            await wait_for_disconnect()
            raise ClientDisconnectedError
        if payment.key is None:
            await self._charge_payment(payment, shard, deadline)
        else:
            await self._charge_once(payment, payment.key, shard, deadline)
        if should_inject_fault(knobs.lose_reply_rate):
            await wait_for_disconnect()

    async def _charge_once(self, payment: Payment, key: str, shard: int, deadline: float) -> None:
        """A repeat of `key` waits for the first request, and charges only if that did not."""
        async with self._key_locks.setdefault((payment.database, key), asyncio.Lock()):
            if self._ledger.is_charged(payment):
                REPLAYS.inc()
                record_event("replayed", idempotency="replayed")
            else:
                await self._charge_payment(payment, shard, deadline)

    async def _charge_payment(self, payment: Payment, shard: int, deadline: float) -> None:
        knobs = self._knobs.request_snapshot
        mean_ms = knobs.slow_ms if should_inject_fault(knobs.slow_rate) else knobs.delay_ms
        duration = mean_ms / 1000 * random.uniform(0.8, 1.2)

        def can_meet_deadline(remaining_work: float = duration) -> bool:
            return time.monotonic() + remaining_work + RESPONSE_MARGIN_SECONDS < deadline

        await self._limiters_by_shard[shard].wait_for_slot(can_meet_deadline)
        await asyncio.sleep(min(duration, deadline - time.monotonic()))
        if not can_meet_deadline(remaining_work=0):
            EXPIRED.inc()
            record_event("deadline expired", deadline="expired")
            raise DeadlineExpiredError
        if shard == knobs.down_shard or should_inject_fault(knobs.fail_rate):
            raise ProviderError
        if should_inject_fault(knobs.decline_rate):
            raise DeclinedError
        self._ledger.record_charge(payment)
        CHARGES.inc()
        record_event("charged", charged=True)
