"""Circuit breaker.

Problem: each call to a dependency that is down still costs a connection and a timeout, and the
calls keep the dependency from recovering.

Rule, by state:
    closed     Permits every call. Keeps the last 2 × min_calls results, each for window_seconds.
               Opens when it has at least min_calls results and failure_rate of them are failures.
               A slow call is a failure.
    open       Rejects every call. Becomes half open after open_seconds.
    half open  Permits trial calls: one probe, or a ramp of 5, 10, 20 and 30 % of calls for a
               quarter of open_seconds each. Opens if they fail and closes if they succeed. Also
               closes after window_seconds with no trial call, because all results have expired.
A cancelled trial call releases its permit. A result from an earlier state is ignored.

Signals: `shop_breaker_state` (0 closed, 1 open, 2 half open); fast 503 `circuit open` with no
`POST` span; log field `breaker`. Errors continue for up to open_seconds after the repair.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, Protocol

from servicekit.errors import ServiceError
from shop.patterns.retry import CallFailedError

RAMP_PERCENTAGES = (5, 10, 20, 30)


class CircuitOpenError(ServiceError):
    detail = "circuit open"


class BreakerState(IntEnum):
    CLOSED = 0
    OPEN = 1
    HALF_OPEN = 2


@dataclass(frozen=True, kw_only=True)
class BreakerPolicy:
    failure_rate: float
    min_calls: int
    window_seconds: float
    slow_call_seconds: float  # 0: latency is ignored
    open_seconds: float
    use_ramp: bool


class CircuitBreaker(Protocol):
    """Every method receives the policy, because knobs can change it between calls."""

    def get_state(self, policy: BreakerPolicy) -> BreakerState:
        """Apply the transitions that are due by time, and return the state."""

    def check_permission(self, policy: BreakerPolicy) -> None:
        """Raise CircuitOpenError if a call is certain to be rejected now. Acquire no permit."""

    def guard_call(self, policy: BreakerPolicy) -> AbstractContextManager[None]:
        """Acquire a permit or raise CircuitOpenError, then record the result of the block."""


class _CallResult(NamedTuple):
    finished_at: float
    is_failure: bool


class SlidingWindowCircuitBreaker:
    # `_transition_to` resets all of these.
    _state: BreakerState
    _entered_at: float
    _results: deque[_CallResult]
    _in_flight_count: int
    _ramp_step: int  # an index into RAMP_PERCENTAGES
    _ramp_step_started_at: float | None  # None until the first call of the ramp
    _ramp_credit: int

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._transition_to(BreakerState.CLOSED, clock())

    def get_state(self, policy: BreakerPolicy) -> BreakerState:
        now, open_until = self._clock(), self._entered_at + policy.open_seconds
        if self._state is BreakerState.OPEN and now >= open_until:
            self._transition_to(BreakerState.HALF_OPEN, open_until)
        if self._state is BreakerState.HALF_OPEN and not self._in_flight_count:
            idle_since = self._results[-1].finished_at if self._results else self._entered_at
            if now - idle_since >= policy.window_seconds:
                self._transition_to(BreakerState.CLOSED, now)
        return self._state

    def check_permission(self, policy: BreakerPolicy) -> None:
        state = self.get_state(policy)
        if state is BreakerState.OPEN:
            open_until = self._entered_at + policy.open_seconds
            raise CircuitOpenError(retry_after=open_until - self._clock())
        if state is BreakerState.HALF_OPEN and not policy.use_ramp and self._in_flight_count:
            raise CircuitOpenError(retry_after=1)

    @contextmanager
    def guard_call(self, policy: BreakerPolicy) -> Iterator[None]:
        self.check_permission(policy)
        if self._state is BreakerState.HALF_OPEN and policy.use_ramp:
            self._acquire_ramp_permit()
        self._in_flight_count += 1
        results, started_at = self._results, self._clock()
        is_failure = None  # remains None if the call is cancelled
        try:
            yield
            is_failure = False
        except CallFailedError as error:
            is_failure = error.is_transient  # a declined card comes from a healthy provider
            raise
        finally:
            if results is self._results:  # otherwise the state changed during the call
                self._in_flight_count -= 1
                if is_failure is None:
                    self._reset_ramp_credit()
                else:
                    is_slow = 0 < policy.slow_call_seconds <= self._clock() - started_at
                    self._record_result(is_failure or is_slow, policy)

    def _acquire_ramp_permit(self) -> None:
        """Each call earns the step's percentage as credit, and a permit costs 100."""
        if self._ramp_step_started_at is None:
            self._ramp_step_started_at = self._clock()
        self._ramp_credit += RAMP_PERCENTAGES[self._ramp_step]
        if self._ramp_credit < 100:
            raise CircuitOpenError(retry_after=1)
        self._ramp_credit -= 100

    def _reset_ramp_credit(self) -> None:
        """Set the credit so that the next call gets a permit."""
        self._ramp_credit = 100 - RAMP_PERCENTAGES[self._ramp_step]

    def _record_result(self, is_failure: bool, policy: BreakerPolicy) -> None:
        now, results = self._clock(), self._results
        while results and (
            len(results) >= 2 * policy.min_calls
            or now - results[0].finished_at >= policy.window_seconds
        ):
            results.popleft()
        results.append(_CallResult(now, is_failure))

        is_trial = self._state is BreakerState.HALF_OPEN
        failure_rate = sum(result.is_failure for result in results) / len(results)
        if (is_trial or len(results) >= policy.min_calls) and failure_rate >= policy.failure_rate:
            self._transition_to(BreakerState.OPEN, now)
        elif is_trial and not is_failure:
            if policy.use_ramp:
                self._advance_ramp(now, policy.open_seconds / len(RAMP_PERCENTAGES))
            else:
                self._transition_to(BreakerState.CLOSED, now)

    def _advance_ramp(self, now: float, step_seconds: float) -> None:
        started_at = self._ramp_step_started_at
        if started_at is not None and now - started_at >= step_seconds:
            self._ramp_step, self._ramp_step_started_at = self._ramp_step + 1, now
            if self._ramp_step == len(RAMP_PERCENTAGES):
                self._transition_to(BreakerState.CLOSED, now)

    def _transition_to(self, state: BreakerState, entered_at: float) -> None:
        self._state, self._entered_at = state, entered_at
        self._results = deque()
        self._in_flight_count = 0
        self._ramp_step = 0
        self._ramp_step_started_at = None
        self._reset_ramp_credit()
