"""Load shedding.

Problem: above capacity, each additional request slows all the others until none finishes in time.

Rule: admit catalogue requests while fewer than 70 % of the limit are in flight, cart requests up to
85 % and checkout up to the limit. The adaptive limit uses AIMD (additive increase, multiplicative
decrease): × 0.9 after a request that was slow or timed out, + 1 after any other request while at
least half of the limit is in use.

Signals: fast 503 `overloaded`, for the catalogue first, while admitted requests stay fast;
`shop_shed_total` by `priority`; `shop_shed_limit`; log field `shed`.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, Protocol

from servicekit.errors import ServiceError
from shop.domain.errors import DatabaseError

Priority = Literal["catalogue", "cart", "checkout"]

LIMIT_SHARES: dict[Priority, float] = {"catalogue": 0.7, "cart": 0.85, "checkout": 1.0}
MIN_LIMIT, INITIAL_LIMIT, MAX_LIMIT = 4, 20, 1000
DECREASE_FACTOR = 0.9


class OverloadedError(ServiceError):
    detail = "overloaded"


@dataclass(frozen=True, kw_only=True)
class SheddingPolicy:
    max_in_flight: int = 0  # 0: no fixed limit. With `is_adaptive` it bounds the adaptive limit.
    is_adaptive: bool = False
    slow_request_seconds: float = 0


class SheddingHooks(Protocol):
    def on_request_shed(self, priority: Priority, in_flight_count: int) -> None: ...
    def on_limit_changed(self, limit: float) -> None: ...


class LoadShedder:
    def __init__(self, hooks: SheddingHooks, clock: Callable[[], float] = time.monotonic) -> None:
        self._hooks = hooks
        self._clock = clock
        self._policy = SheddingPolicy()
        self.limit = 0.0  # 0: no limit
        self.in_flight_count = 0

    def set_policy(self, policy: SheddingPolicy) -> None:
        if policy != self._policy:
            self._policy = policy
            initial_limit = min(INITIAL_LIMIT, policy.max_in_flight or INITIAL_LIMIT)
            self._set_limit(initial_limit if policy.is_adaptive else policy.max_in_flight)

    @contextmanager
    def admit_request(self, priority: Priority) -> Iterator[None]:
        if self.limit and self.in_flight_count >= self.limit * LIMIT_SHARES[priority]:
            self._hooks.on_request_shed(priority, self.in_flight_count)
            raise OverloadedError(retry_after=1)
        self.in_flight_count += 1
        started_at, has_timed_out = self._clock(), False
        try:
            yield
        except ServiceError as error:
            has_timed_out = isinstance(error, DatabaseError) or error.status == 504
            raise
        finally:
            if self._policy.is_adaptive:
                self._adapt_limit(self._clock() - started_at, has_timed_out)
            self.in_flight_count -= 1

    def _adapt_limit(self, duration_seconds: float, has_timed_out: bool) -> None:
        if has_timed_out or duration_seconds > self._policy.slow_request_seconds:
            self._set_limit(max(min(MIN_LIMIT, self.limit), self.limit * DECREASE_FACTOR))
        elif self.in_flight_count >= self.limit / 2:
            self._set_limit(min(self._policy.max_in_flight or MAX_LIMIT, self.limit + 1))

    def _set_limit(self, limit: float) -> None:
        self.limit = limit
        self._hooks.on_limit_changed(limit)
