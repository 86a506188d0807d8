"""Signals of the deadline."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from prometheus_client import Counter

from servicekit.telemetry.request_context import record_event
from shop.patterns.deadline import Deadline, DeadlineExceededError

EXCEEDED = Counter("shop_deadline_exceeded_total", "Orders that exceeded their deadline.")


class InstrumentedDeadline:
    def __init__(self, deadline: Deadline) -> None:
        self._deadline = deadline

    @property
    def remaining_seconds(self) -> float:
        return self._deadline.remaining_seconds

    def check_remaining(self, wait_seconds: float = 0) -> None:
        with _record_expiry():
            self._deadline.check_remaining(wait_seconds)

    @asynccontextmanager
    async def cancel_on_expiry(self) -> AsyncIterator[None]:
        with _record_expiry():
            async with self._deadline.cancel_on_expiry():
                yield


@contextmanager
def _record_expiry() -> Iterator[None]:
    try:
        yield
    except DeadlineExceededError:
        EXCEEDED.inc()
        record_event("deadline exceeded", deadline="exceeded")
        raise
