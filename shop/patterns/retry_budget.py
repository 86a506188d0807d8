"""Retry budget.

Problem: "3 retries" is cheap while failures are rare, and quadruples the load when all calls fail.

Rule: each call earns `ratio` of a retry, and each retry spends a whole one. Both expire after 20 s
or 100 calls, so neither a long healthy period nor a short burst can pay for a retry storm. A
reserve of 2 retries lets a shop with little traffic retry at all.

Signals: attempts per order stay near 1 + ratio; `shop_retry_budget_exhausted_total` rises; log
field `retry_budget: exhausted`.
"""

import time
from collections import deque
from collections.abc import Callable
from typing import Protocol

WINDOW_SECONDS = 20
WINDOW_CALL_COUNT = 100
RESERVED_RETRY_COUNT = 2


class RetryBudget(Protocol):
    def record_call(self) -> None:
        """Count one first attempt."""

    def try_acquire_retry(self, ratio: float) -> bool:
        """Spend one retry if the budget has it. `ratio` is the allowed retries per call."""

    def release_retry(self) -> None:
        """Return a retry that was acquired but never sent."""


class SlidingWindowRetryBudget:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._call_times: deque[float] = deque()
        self._retry_times: deque[float] = deque()

    def record_call(self) -> None:
        self._remove_expired()
        self._call_times.append(self._clock())

    def try_acquire_retry(self, ratio: float) -> bool:
        self._remove_expired()
        if len(self._retry_times) + 1 > RESERVED_RETRY_COUNT + ratio * len(self._call_times):
            return False
        self._retry_times.append(self._clock())
        return True

    def release_retry(self) -> None:
        if self._retry_times:
            self._retry_times.pop()

    def _remove_expired(self) -> None:
        window_start = self._clock() - WINDOW_SECONDS
        if len(self._call_times) >= WINDOW_CALL_COUNT:
            window_start = max(window_start, self._call_times[-WINDOW_CALL_COUNT])
        for times in (self._call_times, self._retry_times):
            while times and times[0] < window_start:
                times.popleft()
