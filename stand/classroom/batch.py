"""Run an action for many teams. One team's failure does not stop the others."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextvars import copy_context
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from stand.classroom.model import MAX_TEAM_COUNT, Team
from stand.errors import StandError

Value = TypeVar("Value")
# Receives the number of teams that are done, and the total.
ProgressListener = Callable[[int, int], object]


@dataclass
class BatchOutcome(Generic[Value]):
    """Each team is in one of the two lists, which are ordered by its number."""

    successes: list[tuple[Team, Value]] = field(default_factory=list)
    failures: list[tuple[Team, str]] = field(default_factory=list)

    @property
    def succeeded_teams(self) -> list[Team]:
        return [team for team, _value in self.successes]


def run_for_teams(
    teams: list[Team],
    action: Callable[[Team], Value],
    on_progress: ProgressListener = lambda done_count, total_count: None,
    concurrency: int = MAX_TEAM_COUNT,
) -> BatchOutcome[Value]:
    executor = ThreadPoolExecutor(concurrency)
    try:
        on_progress(0, len(teams))
        # The context carries the language.
        futures = [executor.submit(copy_context().run, action, team) for team in teams]
        for done_count, _future in enumerate(as_completed(futures), 1):
            on_progress(done_count, len(teams))
    finally:
        executor.shutdown(cancel_futures=True)  # after Ctrl-C, no further team is started
    outcome = BatchOutcome[Value]()
    for team, future in zip(teams, futures, strict=True):
        try:
            outcome.successes.append((team, future.result()))
        except (StandError, OSError) as error:
            outcome.failures.append((team, str(error)))
    return outcome
