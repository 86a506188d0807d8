"""Background work that belongs to the console's process, so that every tab sees the same state."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from stand.drill.file import DrillFile
from stand.drill.model import Phase
from stand.drill.outcome import Outcome, PhaseOutcome, Watcher
from stand.drill.quiz import Predictions
from stand.engine.result import Result
from stand.errors import StandError


class BackgroundJob:
    """Runs one task at a time. `error` is the message of the last task's failure, if any."""

    def __init__(self) -> None:
        self.error = ""
        self._task: asyncio.Task[None] | None = None

    @property
    def is_running(self) -> bool:
        return self._task is not None and not self._task.done()

    def start_task(self, coroutine: Coroutine[Any, Any, object]) -> None:
        async def run_and_record_error() -> None:
            try:
                await coroutine
            except StandError as error:
                self.error = str(error)

        self.error = ""
        self._task = asyncio.create_task(run_and_record_error())

    async def stop_task(self) -> None:
        if self._task and self.is_running:
            # A second cancellation would interrupt the cleanup that the first one started.
            if not self._task.cancelling():
                self._task.cancel()
            await asyncio.wait([self._task])


class DrillProgress(Watcher):
    def __init__(self, file: DrillFile, predictions: Predictions) -> None:
        self.file, self.predictions = file, predictions
        self.phase_fraction = 0.0  # how much of the current phase has elapsed
        self.phase_outcomes: list[PhaseOutcome] = []
        self.outcome: Outcome | None = None
        self.result: Result | None = None

    def progress(self, phase: Phase, elapsed: float, answers: int, in_flight: int) -> None:
        self.phase_fraction = min(1, elapsed / phase.seconds)

    def phase_judged(self, outcome: PhaseOutcome) -> None:
        self.phase_outcomes.append(outcome)
        self.phase_fraction = 0
