"""Decide whether a stall of the load generator can explain a failed check.

A stall delays requests, and the overdue ones then start in a burst. That can fail a goal, but it
cannot meet one. So a failure is certain only if it remains with each affected request served.
"""

from collections.abc import Iterable, Sequence

from stand.engine.expectation import ExpectationResult
from stand.incident.goals import Goal
from stand.incident.model import Scenario
from stand.load.visit import RequestResult

Interval = tuple[float, float]


def is_failure_certain(
    scenario: Scenario,
    goal: Goal,
    result: ExpectationResult,
    requests: Iterable[RequestResult],
    stalls: Sequence[Interval],
) -> bool:
    """`requests` are those sent in the measured window. An unanswered one has `received_at` 0."""
    objective = scenario.objective
    longest_stall = max((end - start for start, end in stalls), default=0)
    if not goal.stream and longest_stall >= min(one.within for one in objective.serve.values()):
        return False
    if not goal.is_share_of_visits or result.measured is None:
        return True
    doubtful_share = longest_stall / objective.seconds  # visits that left the window
    if goal.stream:
        route, limit = scenario.get_last_route(goal.stream), objective.serve[goal.stream].within
        doubtful_count = sum(
            _could_stall_fail_request(request, limit, stalls)
            for request in requests
            if (request.stream, request.route) == (goal.stream, route)
        )
        doubtful_share += doubtful_count / (scenario.load[goal.stream].rate * objective.seconds)
    return result.measured + doubtful_share < result.lower_bound


def _could_stall_fail_request(
    request: RequestResult, limit: float, stalls: Sequence[Interval]
) -> bool:
    if request.ok and request.received_at and request.seconds <= limit:
        return False
    # The burst after a stall is assumed to take as long as the stall.
    delay = sum(
        2 * (end - start)
        for start, end in stalls
        if start <= request.sent_at + limit and request.sent_at <= end + (end - start)
    )
    if not request.received_at:
        return delay >= limit
    return delay > 0 and request.seconds - delay <= limit
