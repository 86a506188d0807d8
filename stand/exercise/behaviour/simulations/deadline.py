"""Checks of the deadline."""

import asyncio
from collections.abc import Sequence
from enum import StrEnum

from stand.exercise.behaviour.simulation import (
    CANCELLED,
    PENDING,
    TIMED_OUT,
    SimulatedError,
    Simulation,
    format_raise,
    format_return,
)
from stand.i18n import N_

# Shares of the deadline. No sum of them is 1, so nothing happens exactly at the deadline.
WAITS = {"wait": 0.625, "wait long": 1.25}
TOLERANCE_SECONDS = 1 / 64


class Rule(StrEnum):
    REMAINING = N_("The remaining time counts down to 0")
    OUTCOME = N_("An operation that ends in time gives its result or its error")
    EXPIRY = N_("An operation is cancelled at the deadline, with TimeoutError")
    EXPIRED = N_("No operation starts after the deadline")
    CANCELLATION = N_("Cancelling the caller cancels the operation")


class DeadlineSimulation(Simulation):
    entry_point = "Deadline"
    rules = Rule
    parameter_sets = ({"seconds": 8}, {"seconds": 0.5})
    random_sequence_count = 5

    async def set_up(self) -> None:
        await super().set_up()
        self._task: asyncio.Task[object] | None = None
        self._operation: asyncio.Future[object] | None = None

    @property
    def _remaining_seconds(self) -> float:
        return max(0.0, self.parameters["seconds"] - self.now)

    def list_actions(self) -> Sequence[str]:
        actions = ("succeed", "fail", "cancel") if self._task else ("run",)
        return ("read", *actions, *WAITS)

    async def apply_action(self, action: str) -> None:
        if action == "read":
            actual = self.call_method("get_remaining_seconds")
            self.require_value(Rule.REMAINING, actual, self._remaining_seconds)
        elif action == "run":
            await self._start_run()
        elif action in WAITS:
            await self._wait_for_seconds(WAITS[action] * self.parameters["seconds"])
        else:
            await self._end_operation(action)

    async def _run_operation(self) -> object:
        self._operation = self.loop.create_future()
        return await self._operation

    async def _start_run(self) -> None:
        self.log_code("run(operation)")
        self._operation = None
        task = await self.start_task(lambda: self.subject.run(self._run_operation))
        if self._remaining_seconds:
            self.require_outcome(Rule.OUTCOME, task, PENDING)
            self.require_condition(
                Rule.OUTCOME, self._operation, N_("The operation was not started.")
            )
            self._task = task
        else:
            self.require_condition(
                Rule.EXPIRED, not self._operation, N_("The operation was started.")
            )
            self.require_outcome(Rule.EXPIRED, task, TIMED_OUT)

    async def _end_operation(self, action: str) -> None:
        assert self._task
        assert self._operation
        self._require_running()
        if action == "cancel":
            self.log_event(N_("the caller is cancelled"))
            self._task.cancel()
            await self._require_end(Rule.CANCELLATION, CANCELLED)
        elif action == "succeed":
            self.log_event(N_("the operation succeeds"))
            self._operation.set_result("paid")
            await self._require_end(Rule.OUTCOME, format_return("paid"))
        else:
            self.log_event(N_("the operation fails"))
            self._operation.set_exception(error := SimulatedError())
            await self._require_end(Rule.OUTCOME, format_raise(error))

    async def _wait_for_seconds(self, seconds: float) -> None:
        end = self.now + seconds
        if self._task and seconds > self._remaining_seconds:
            await self.advance_clock(self._remaining_seconds - TOLERANCE_SECONDS)
            self._require_running()
            await self.advance_clock(TOLERANCE_SECONDS)
            self.log_event(N_("the deadline expires"))
            await self.advance_clock(TOLERANCE_SECONDS)
            await self._require_end(Rule.EXPIRY, TIMED_OUT)
        await self.advance_clock(end - self.now)
        self._require_running()

    def _require_running(self) -> None:
        if self._task and self._operation and (self._task.done() or self._operation.done()):
            self.log_event(N_("the deadline has not expired yet"))
            self.require_outcome(Rule.EXPIRY, self._task, PENDING)
            self.require_condition(Rule.EXPIRY, False, N_("The operation was cancelled too early."))

    async def _require_end(self, rule: Rule, expected: str) -> None:
        assert self._task
        assert self._operation
        await self.loop.wait_until_idle()
        self.require_outcome(rule, self._task, expected)
        self.require_condition(rule, self._operation.done(), N_("The operation is still running."))
        self._task = None
