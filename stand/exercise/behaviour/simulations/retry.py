"""Checks of the retry. A group of callers gets the same outcomes, which shows their jitter."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from enum import StrEnum
from statistics import quantiles

from stand.exercise.behaviour.simulation import (
    CANCELLED,
    PENDING,
    SimulatedError,
    Simulation,
    format_arguments,
    format_raise,
    format_return,
)
from stand.i18n import N_

CALLER_COUNT = 100
MAX_WAIT_SECONDS = 3600


class TransientError(SimulatedError):
    pass


class PermanentError(SimulatedError):
    pass


class Rule(StrEnum):
    FIRST_ATTEMPT = N_("The first attempt starts immediately")
    SUCCESS = N_("The result of a successful attempt is returned")
    PERMANENT = N_("An error that is not transient is raised immediately")
    TRANSIENT = N_("A transient error is retried up to max_retries times")
    EXHAUSTED = N_("The error of the last attempt is raised immediately")
    BACKOFF = N_("The limit of the delay doubles, up to max_seconds")
    JITTER = N_("Callers that failed together retry at different times")
    CANCELLATION = N_("Cancellation ends the retries")


class RetrySimulation(Simulation):
    entry_point = "call_with_retries"
    rules = Rule
    parameter_sets = (
        {"max_retries": 2, "base_seconds": 1, "max_seconds": 30},
        {"max_retries": 0, "base_seconds": 1, "max_seconds": 30},
        {"max_retries": 5, "base_seconds": 0.25, "max_seconds": 1.5},
    )
    has_state = False
    random_sequence_count = 0  # the short sequences are all that there are

    async def set_up(self) -> None:
        self._attempts: list[asyncio.Future[object]] = []
        self._start_times: list[float] = []
        self._all_started = asyncio.Event()
        self._attempt_number, self._has_ended = 1, False
        call = f"{self.entry_point}({format_arguments((), self.parameters)})"
        self.log_event(N_("{count} callers start {call}"), count=CALLER_COUNT, call=call)
        self.subject = self.get_definition(self.entry_point)
        self._tasks = [asyncio.create_task(self._run_caller()) for _index in range(CALLER_COUNT)]
        await self.loop.wait_until_idle()
        self._require_outcomes(Rule.FIRST_ATTEMPT, PENDING)
        self._require_attempts(Rule.FIRST_ATTEMPT, CALLER_COUNT)

    def list_actions(self) -> Sequence[str]:
        return () if self._has_ended else ("succeed", "reject", "fail", "cancel")

    async def apply_action(self, action: str) -> None:
        number, attempts = self._attempt_number, self._attempts
        self._attempts, self._start_times = [], []
        self._all_started.clear()
        if action == "cancel":
            self.log_event(N_("the callers are cancelled during attempt {number}"), number=number)
            for task in self._tasks:
                task.cancel()
            return await self._require_end(Rule.CANCELLATION, CANCELLED)
        if action == "succeed":
            self.log_event(N_("attempt {number} succeeds"), number=number)
            for attempt in attempts:
                attempt.set_result("paid")
            return await self._require_end(Rule.SUCCESS, format_return("paid"))
        error = (PermanentError if action == "reject" else TransientError)(f"attempt {number}")
        name = type(error).__name__
        self.log_event(N_("attempt {number} raises {error}"), number=number, error=name)
        for attempt in attempts:
            attempt.set_exception(error)
        if action == "reject":
            await self._require_end(Rule.PERMANENT, format_raise(error))
        elif number > self.parameters["max_retries"]:
            await self._require_end(Rule.EXHAUSTED, format_raise(error))
        else:
            await self._require_retries()

    async def _run_caller(self) -> object:
        return await self.subject(
            self._run_attempt, lambda error: isinstance(error, TransientError), **self.parameters
        )

    async def _run_attempt(self) -> object:
        self._attempts.append(attempt := self.loop.create_future())
        self._start_times.append(self.now)
        if len(self._attempts) == CALLER_COUNT:
            self._all_started.set()
        return await attempt

    async def _require_end(self, rule: Rule, expected: str) -> None:
        self._has_ended = True
        await self.loop.wait_until_idle()
        self._require_outcomes(rule, expected)
        self._require_attempts(rule, 0)

    async def _require_retries(self) -> None:
        failed_at, retry_index = self.now, self._attempt_number - 1
        self._attempt_number += 1
        await self.loop.wait_until_idle()
        self._require_outcomes(Rule.TRANSIENT, PENDING)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._all_started.wait(), MAX_WAIT_SECONDS)
        await self.loop.wait_until_idle()
        self._require_outcomes(Rule.TRANSIENT, PENDING)
        self._require_attempts(Rule.TRANSIENT, CALLER_COUNT)
        delays = [started_at - failed_at for started_at in self._start_times]
        self.log_event(
            N_("attempt {number} starts, after delays from {shortest:.3g} to {longest:.3g} s"),
            number=self._attempt_number,
            shortest=min(delays),
            longest=max(delays),
        )
        base_seconds, max_seconds = self.parameters["base_seconds"], self.parameters["max_seconds"]
        self._require_delays(delays, min(max_seconds, base_seconds * 2**retry_index))

    def _require_delays(self, delays: list[float], limit: float) -> None:
        """A uniform distribution fails these with a probability below 1e-9."""
        self.require_condition(
            Rule.BACKOFF,
            0.8 * limit <= max(delays) <= limit + 1e-6,
            N_("Expected delays of up to {limit:g} s, and the longest was {longest:.3g} s."),
            limit=limit,
            longest=max(delays),
        )
        first_quartile, median, third_quartile = quantiles(delays)
        self.require_condition(
            Rule.JITTER,
            third_quartile - first_quartile > 0.09 * limit and median < 0.97 * limit,
            N_(
                "Half of the delays are between {low:.3g} and {high:.3g} s. Expected a uniform "
                "spread up to {limit:g} s: compute the limit first, then draw the random delay."
            ),
            low=first_quartile,
            high=third_quartile,
            limit=limit,
        )

    def _require_outcomes(self, rule: Rule, expected: str) -> None:
        for task in self._tasks:
            self.require_outcome(rule, task, expected)

    def _require_attempts(self, rule: Rule, expected: int) -> None:
        self.require_condition(
            rule,
            len(self._attempts) == expected,
            N_("New attempts of all the callers: expected {expected}, got {actual}."),
            expected=expected,
            actual=len(self._attempts),
        )
