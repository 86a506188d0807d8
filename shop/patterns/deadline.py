"""Deadline.

Problem: timeouts add up. A wait of 5 s for a connection and four attempts of 10 s take 45 s, long
after the buyer has disconnected.

Rule: an order has one expiry time, and each wait inside it gets only the remaining time. With
propagation the provider receives the remaining time too, and drops a payment that it cannot finish
instead of charging for it.

Signals: order latency stops at the deadline; `shop_deadline_exceeded_total`; log field
`deadline: exceeded`.
"""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from typing import Protocol

from servicekit.errors import ServiceError

TIMER_TOLERANCE_SECONDS = 0.005  # the event loop's timers can fire this much too early


class DeadlineExceededError(ServiceError):
    status, detail = 504, "payment timeout"


class Deadline(Protocol):
    @property
    def remaining_seconds(self) -> float: ...

    def check_remaining(self, wait_seconds: float = 0) -> None:
        """Raise DeadlineExceededError unless some time remains after `wait_seconds`."""

    def cancel_on_expiry(self) -> AbstractAsyncContextManager[None]:
        """Cancel the block when the deadline expires, and raise DeadlineExceededError."""


class MonotonicDeadline:
    def __init__(self, seconds: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._expires_at = clock() + seconds

    @property
    def remaining_seconds(self) -> float:
        return self._expires_at - self._clock()

    def check_remaining(self, wait_seconds: float = 0) -> None:
        if self.remaining_seconds <= wait_seconds + TIMER_TOLERANCE_SECONDS:
            raise DeadlineExceededError

    @asynccontextmanager
    async def cancel_on_expiry(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self.remaining_seconds):
                yield
        except TimeoutError:
            raise DeadlineExceededError from None


class NoDeadline:
    """The deadline of an operation that has no time limit."""

    remaining_seconds = math.inf

    def check_remaining(self, wait_seconds: float = 0) -> None:
        pass

    def cancel_on_expiry(self) -> AbstractAsyncContextManager[None]:
        return nullcontext()
