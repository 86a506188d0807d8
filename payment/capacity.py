"""Fault: the provider can serve only a limited number of payments per second.

The rest wait in a queue. The provider does not notice that a caller has disconnected, so it serves
that request too. A queue full of such abandoned work is what sustains a metastable failure.
"""

import asyncio
import time
from collections.abc import Callable

from prometheus_client import Gauge

from payment.errors import OverCapacityError
from servicekit.telemetry.request_context import record_event

MAX_QUEUE_LENGTH = 256
RECHECK_SECONDS = 0.25

QUEUED = Gauge("payment_queue_depth", "Payments waiting for a slot.")


class CapacityLimiter:
    def __init__(self, get_rate: Callable[[], float]) -> None:
        """`get_rate` returns the payments per second; 0 is no limit."""
        self._get_rate = get_rate
        self._lock = asyncio.Lock()  # asyncio wakes its waiters in FIFO order
        self._waiting_count = 0
        self._last_slot_at = self._rate = 0.0

    async def wait_for_slot(self, is_needed: Callable[[], bool]) -> None:
        """Returns without using a slot as soon as `is_needed` is false at the head of the queue."""
        if not self._get_rate():
            return
        if self._waiting_count >= MAX_QUEUE_LENGTH:
            raise OverCapacityError(retry_after=1)
        record_event("queued", ahead=self._waiting_count)
        self._waiting_count += 1
        arrived_at = time.monotonic()
        try:
            with QUEUED.track_inprogress():
                async with self._lock:
                    await self._take_next_slot(arrived_at, is_needed)
        finally:
            self._waiting_count -= 1

    async def _take_next_slot(self, arrived_at: float, is_needed: Callable[[], bool]) -> None:
        """Slots follow a schedule, not the wake-up time, so a busy CPU does not lower the rate."""
        while is_needed() and (rate := self._get_rate()):
            if rate != self._rate:  # a raised capacity must not create slots in the past
                self._rate = rate
                self._last_slot_at = max(self._last_slot_at, time.monotonic() - 1 / rate)
            slot_at = max(self._last_slot_at + 1 / rate, arrived_at)
            if (delay := slot_at - time.monotonic()) <= 0:
                self._last_slot_at = slot_at
                return
            await asyncio.sleep(min(delay, RECHECK_SECONDS))
