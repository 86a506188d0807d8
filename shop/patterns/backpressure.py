"""Backpressure.

Problem: a queue that fills faster than it drains accepts every order and serves none in time.

Rule: bound the queue, and reject work before accepting it; never drop accepted work. When the
queue is full, `reject` rejects the order and `block` waits up to 5 s for capacity. `adaptive`
rejects a share of orders that grows from 0 at half full to 1 at full. Each shop worker counts only
its own orders that are being enqueued, so several workers can exceed the bound by those.

Signals: `shop_queue_depth` and the oldest job's age stop growing; 503 `queue full`;
`shop_backpressure_total`; log field `backpressure`.
"""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Literal, Protocol

from servicekit.errors import ServiceError
from shop.patterns.deadline import Deadline

OverflowPolicy = Literal["reject", "block", "adaptive"]

BLOCK_TIMEOUT_SECONDS = 5
POLL_INTERVAL_SECONDS = 0.05


class QueueFullError(ServiceError):
    detail = "queue full"


class BackpressureHooks(Protocol):
    def on_blocked(self) -> None:
        """An order was accepted after waiting for capacity."""

    def on_rejected(self) -> None: ...


class Backpressure:
    def __init__(
        self,
        get_queue_depth: Callable[[], Awaitable[int]],
        hooks: BackpressureHooks,
        *,
        get_random: Callable[[], float] = random.random,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
    ) -> None:
        self._get_queue_depth = get_queue_depth
        self._hooks = hooks
        self._get_random, self._clock, self._sleep = get_random, clock, sleep
        self._lock = asyncio.Lock()  # FIFO, so blocked orders are accepted in arrival order
        self._reserved_count = 0
        self._last_blocked_at = 0.0

    @asynccontextmanager
    async def reserve_capacity(
        self, max_depth: int, overflow: OverflowPolicy, deadline: Deadline
    ) -> AsyncIterator[None]:
        """Reserve one queue slot for the block that enqueues. `max_depth` 0 means no bound."""
        if max_depth:
            async with deadline.cancel_on_expiry():
                await self._wait_for_capacity(max_depth, overflow)
        self._reserved_count += 1
        try:
            yield
        finally:
            self._reserved_count -= 1

    async def _wait_for_capacity(self, max_depth: int, overflow: OverflowPolicy) -> None:
        arrived_at = self._clock()
        async with self._lock:
            while self._clock() < arrived_at + BLOCK_TIMEOUT_SECONDS:
                depth = self._reserved_count + await self._get_queue_depth()
                if not self._should_reject(depth, max_depth, overflow):
                    # True if this order waited, or an order that held the lock before it did.
                    if self._last_blocked_at > arrived_at:
                        self._hooks.on_blocked()
                    return
                if overflow != "block":
                    break
                await self._sleep(POLL_INTERVAL_SECONDS)
                self._last_blocked_at = self._clock()
        self._hooks.on_rejected()
        raise QueueFullError(retry_after=1)

    def _should_reject(self, depth: int, max_depth: int, overflow: OverflowPolicy) -> bool:
        if overflow == "adaptive":
            return self._get_random() < 2 * depth / max_depth - 1
        return depth >= max_depth
