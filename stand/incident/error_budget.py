"""How much of the error budget an incident's visits have burnt."""

import time

from stand.incident.model import Scenario
from stand.load.visit import RequestResult

# An SLO of 99.9 % over 30 days allows this long a total outage.
BUDGET_SECONDS = 30 * 24 * 3600 * (1 - 0.999)


class ErrorBudget:
    """Counts the visits of the streams in `objective.serve`, from its creation."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._started_at = time.monotonic()
        self._served_count = 0

    def record_result(self, result: RequestResult) -> None:
        if goal := self._scenario.objective.serve.get(result.stream):
            is_last_step = result.route == self._scenario.get_last_route(result.stream)
            self._served_count += is_last_step and result.ok and result.seconds <= goal.within

    def get_outage_seconds(self) -> float:
        """The duration of a total outage that would have failed as many visits."""
        scenario, objective = self._scenario, self._scenario.objective
        rate = sum(scenario.load[name].rate for name in objective.serve)
        # The most recent visits still have time to be served.
        due_seconds = time.monotonic() - self._started_at - objective.longest_limit
        return max(0, due_seconds - self._served_count / rate)
