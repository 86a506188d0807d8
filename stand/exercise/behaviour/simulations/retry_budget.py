"""Checks of the retry budget."""

from collections.abc import Sequence
from enum import StrEnum

from stand.exercise.behaviour.simulation import Simulation, format_value
from stand.i18n import N_

# Shares of the window. No sum of them is 1, so an entry is never exactly at the window's edge.
WAITS = {"wait": 0.625, "wait long": 1.125, "wait briefly": 0.3125}


class Rule(StrEnum):
    GRANT = N_("A retry is granted while the budget has one")
    DENY = N_("A retry is denied when the budget is exhausted")
    EXPIRY = N_("Only the calls and retries of the last window_seconds count")


class BudgetSimulation(Simulation):
    entry_point = "RetryBudget"
    rules = Rule
    parameter_sets = (
        {"ratio": 0.5, "reserve": 1, "window_seconds": 16},
        {"ratio": 1, "reserve": 0, "window_seconds": 32},
        {"ratio": 0.25, "reserve": 2, "window_seconds": 80},
    )

    async def set_up(self) -> None:
        await super().set_up()
        self._call_times: list[float] = []
        self._retry_times: list[float] = []

    def list_actions(self) -> Sequence[str]:
        return ("retry", "call", *WAITS)

    async def apply_action(self, action: str) -> None:
        if action == "call":
            self.call_method("record_call")
            self._call_times.append(self.now)
        elif action == "retry":
            self._request_retry()
        else:
            await self.advance_clock(WAITS[action] * self.parameters["window_seconds"])

    def _request_retry(self) -> None:
        window_start = self.now - self.parameters["window_seconds"]
        call_count = sum(time > window_start for time in self._call_times)
        retry_count = sum(time > window_start for time in self._retry_times)
        allowance = self.parameters["reserve"] + self.parameters["ratio"] * call_count
        expected = retry_count + 1 <= allowance
        rule = Rule.GRANT if expected else Rule.DENY
        actual = self.call_method("try_acquire_retry")
        self.require_condition(
            Rule.EXPIRY if window_start > 0 else rule,
            actual == expected,
            N_(
                "Expected {expected}, got {actual}. In the window, calls: {call_count}, "
                "granted retries: {retry_count}."
            ),
            expected=str(expected),
            actual=format_value(actual),
            call_count=call_count,
            retry_count=retry_count,
        )
        if expected:
            self._retry_times.append(self.now)
