"""Checks of the circuit breaker."""

from collections import deque
from collections.abc import Sequence
from enum import StrEnum

from stand.exercise.behaviour.simulation import Simulation
from stand.i18n import N_

# Shares of open_seconds. No sum of them is 1, so no call comes exactly when that time ends.
WAITS = {"wait long": 1.25, "wait": 0.625}


class Rule(StrEnum):
    CLOSED = N_("The breaker stays closed until a full window has enough failures")
    OPENS = N_("The breaker opens when the last window_size results reach failure_rate")
    STAYS_OPEN = N_("The breaker stays open for open_seconds")
    PROBE = N_("After open_seconds, a probe is permitted")
    ONE_PROBE = N_("Other calls are rejected during the probe")
    CLOSES = N_("A successful probe closes the breaker, with no results kept")
    REOPENS = N_("A failed probe opens the breaker for open_seconds again")


class BreakerSimulation(Simulation):
    entry_point = "CircuitBreaker"
    rules = Rule
    parameter_sets = (
        {"window_size": 2, "failure_rate": 1, "open_seconds": 8},
        {"window_size": 2, "failure_rate": 0.5, "open_seconds": 16},
        {"window_size": 4, "failure_rate": 0.75, "open_seconds": 4},
    )
    random_sequence_count = 100

    async def set_up(self) -> None:
        await super().set_up()
        self._results = deque[bool](maxlen=int(self.parameters["window_size"]))
        self._opened_at: float | None = None
        self._in_flight_count = 0
        self._is_probing = False
        self._rule = Rule.CLOSED  # explains the current state

    @property
    def _is_open(self) -> bool:
        opened_at = self._opened_at
        return opened_at is not None and self.now < opened_at + self.parameters["open_seconds"]

    def list_actions(self) -> Sequence[str]:
        """A `call` is a permission with its result; `acquire` leaves the call in flight."""
        is_closed = self._opened_at is None
        calls = () if self._is_open or self._is_probing else ("failed call", "successful call")
        results = ("failure", "success") if self._in_flight_count else ()
        return ("acquire", *calls, *results, *(["wait long"] if is_closed else WAITS))

    async def apply_action(self, action: str) -> None:
        if action in WAITS:
            await self.advance_clock(WAITS[action] * self.parameters["open_seconds"])
            if self._opened_at is not None and not (self._is_open or self._is_probing):
                # This interface cannot tell an old call's result from the probe's.
                self._in_flight_count = 0
            return
        if action not in ("failure", "success"):
            self._acquire_permission()
        if action != "acquire":
            self._record_result(is_failure=action.startswith("fail"))

    def _acquire_permission(self) -> None:
        if self._opened_at is None:
            rule, expected = self._rule, True
        elif self._is_open:
            is_later = self._rule is Rule.OPENS and self.now > self._opened_at
            rule, expected = Rule.STAYS_OPEN if is_later else self._rule, False
        else:
            rule, expected = (Rule.ONE_PROBE, False) if self._is_probing else (Rule.PROBE, True)
            self._is_probing = True
        self.require_value(rule, self.call_method("try_acquire_permission"), expected)
        self._in_flight_count += expected

    def _record_result(self, *, is_failure: bool) -> None:
        self.call_method("record_failure" if is_failure else "record_success")
        self._in_flight_count -= 1
        if self._is_probing:
            self._is_probing = False
            self._results.clear()
            self._opened_at = self.now if is_failure else None
            self._rule = Rule.REOPENS if is_failure else Rule.CLOSES
        elif self._opened_at is None:
            self._results.append(is_failure)
            is_full = len(self._results) == self._results.maxlen
            failure_rate = sum(self._results) / len(self._results)
            if is_full and failure_rate >= self.parameters["failure_rate"]:
                self._opened_at, self._rule = self.now, Rule.OPENS
