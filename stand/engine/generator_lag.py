"""Decide whether a load generator that fell behind its plan may have decided a verdict.

A busy machine delays the generator a little in most runs, so a delay alone is not enough. It has
to be long, or longer than the margin by which a measured time missed its bound.
"""

import asyncio
import time
from collections.abc import Sequence

from stand.engine.expectation import ExpectationResult
from stand.engine.interference import InconclusiveError
from stand.i18n import _
from stand.load.shortfalls import LATE_START_SECONDS
from stand.load.traffic import Traffic

# After a delay this long, the overdue visits start in a burst, which can fail any expectation.
STALL_SECONDS = 0.5
# A shorter delay affects too few requests to make an expectation pass.
LONG_STALL_SECONDS = 1
TICK_SECONDS = 0.05


class GeneratorMonitor:
    """Covers the time from its creation."""

    def __init__(self, traffic: Traffic) -> None:
        self.stalls: list[tuple[float, float]] = []  # intervals in which the loop did not run
        self._traffic = traffic
        self._initial_skipped_count = traffic.skipped_count
        self._max_loop_lag = self._max_delay = traffic.max_start_delay = 0.0

    async def run_forever(self) -> None:
        """Measure the event loop's lag, which adds to latencies even while no visit is due."""
        while True:
            due_at = time.monotonic() + TICK_SECONDS
            await asyncio.sleep(TICK_SECONDS)
            lag = time.monotonic() - due_at
            self._max_loop_lag = max(self._max_loop_lag, lag)
            if lag > LATE_START_SECONDS:
                self.stalls.append((due_at, due_at + lag))

    def check_results(self, results: Sequence[ExpectationResult]) -> None:
        """Raise InconclusiveError if the generator may have decided these, the latest results."""
        if self._traffic.skipped_count > self._initial_skipped_count:
            shortfalls = " ".join(self._traffic.list_shortfalls())
            raise InconclusiveError(
                _("the load generator did not send its plan. {shortfalls}", shortfalls=shortfalls)
            )
        recent_delay = max(self._max_loop_lag, self._traffic.max_start_delay)
        self._max_loop_lag = self._traffic.max_start_delay = 0.0
        # A failure may come from an earlier phase, through a backlog or a comparison with it.
        self._max_delay = max(self._max_delay, recent_delay)
        if could_delay_cause_failure(results, self._max_delay) or could_delay_cause_pass(
            results, recent_delay
        ):
            raise InconclusiveError(
                _(
                    "the load generator was up to {max_delay:.2f} s behind its plan, which may "
                    "have decided the result; close other programs or lower the rate, and run "
                    "again",
                    max_delay=self._max_delay,
                )
            )


def could_delay_cause_failure(results: Sequence[ExpectationResult], delay: float) -> bool:
    failures = [result for result in results if not result.passed]
    if not failures or delay <= LATE_START_SECONDS:
        return False
    return delay >= STALL_SECONDS or all(
        result.duration is not None and 0 <= result.duration - result.upper_bound <= delay
        for result in failures
    )


def could_delay_cause_pass(results: Sequence[ExpectationResult], delay: float) -> bool:
    """Whether all passed, and a measured time would be below its lower bound without the delay."""
    return (
        delay >= LONG_STALL_SECONDS
        and all(result.passed for result in results)
        and any(
            result.duration is not None and max(0, result.duration - delay) < result.lower_bound
            for result in results
        )
    )
