"""Signals of the circuit breaker."""

from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import Counter, Gauge

from servicekit.telemetry.logs import log
from servicekit.telemetry.request_context import record_event
from shop.patterns.breaker import BreakerPolicy, BreakerState, CircuitBreaker, CircuitOpenError

STATE = Gauge(
    "shop_breaker_state", "0 closed, 1 open, 2 half open.", ["shard"], multiprocess_mode="livemax"
)
OPENINGS = Counter("shop_breaker_opened_total", "Times that a breaker opened.", ["shard"])
REJECTIONS = Counter("shop_breaker_refused_total", "Calls that a breaker rejected.", ["shard"])


class InstrumentedCircuitBreaker:
    def __init__(self, breaker: CircuitBreaker, shard: int) -> None:
        self._breaker = breaker
        self._shard = shard
        self._openings, self._rejections = OPENINGS.labels(shard), REJECTIONS.labels(shard)
        self._reported_state = BreakerState.CLOSED
        STATE.labels(shard).set(self._reported_state)

    def replace_breaker(self, closed_breaker: CircuitBreaker) -> None:
        self._breaker = closed_breaker
        self._report_state(BreakerState.CLOSED)

    def get_state(self, policy: BreakerPolicy) -> BreakerState:
        self._report_state(self._breaker.get_state(policy))
        return self._reported_state

    def check_permission(self, policy: BreakerPolicy) -> None:
        with self._observe_breaker(policy):
            self._breaker.check_permission(policy)

    @contextmanager
    def guard_call(self, policy: BreakerPolicy) -> Iterator[None]:
        with self._observe_breaker(policy), self._breaker.guard_call(policy):
            yield

    @contextmanager
    def _observe_breaker(self, policy: BreakerPolicy) -> Iterator[None]:
        state = self.get_state(policy)
        try:
            yield
        except CircuitOpenError:
            self._rejections.inc()
            record_event("circuit open", breaker=state.name.lower())
            raise
        finally:
            self.get_state(policy)

    def _report_state(self, state: BreakerState) -> None:
        if state is self._reported_state:
            return
        self._reported_state = state
        STATE.labels(self._shard).set(state)
        if state is BreakerState.OPEN:
            self._openings.inc()
        log.warning("breaker changed", shard=self._shard, state=state.name.lower())
        record_event("breaker changed", breaker=state.name.lower())
