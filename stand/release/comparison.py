"""Decide whether a canary is worse than the baseline.

Each route is compared by itself, because the two need not get the same mix of requests. A
difference counts only if it is large enough to matter and unlikely to be chance.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from stand.i18n import _

MIN_ERROR_SHARE_EXCESS = 0.01  # the whole error budget of the 99 % SLO
MIN_SLOW_SHARE_EXCESS = 0.2
# A request is slow above this multiple of the baseline's p95, and above MIN_SLOW_SECONDS.
SLOW_FACTOR = 2
MIN_SLOW_SECONDS = 0.1
MIN_BAD_COUNT = 2


@dataclass
class RouteCounts:
    request_count: int = 0
    error_count: int = 0  # 5xx
    buckets: dict[float, int] = field(default_factory=dict)  # cumulative, by upper bound in seconds

    def count_slower_than(self, bound_seconds: float) -> int:
        return self.buckets[math.inf] - self.buckets[bound_seconds]


Counts = Mapping[str, RouteCounts]  # by method and route


def find_regression(canary: Counts, baseline: Counts, max_p_value: float) -> str | None:
    """Describe the most significant regression, or return None if there is none."""
    regressions = [
        regression
        for route in canary.keys() & baseline.keys()
        if canary[route].request_count and baseline[route].request_count
        for regression in _compare_route(route, canary[route], baseline[route])
    ]
    p_value, description = min(regressions, default=(1, None))
    return description if p_value <= max_p_value else None


def calculate_p_value(bad: int, total: int, baseline_bad: int, baseline_total: int) -> float:
    """Fisher's exact test: the chance of `bad` or more of `total`, if both samples are alike."""
    all_bad, all_total = bad + baseline_bad, total + baseline_total
    return sum(
        math.exp(
            _log_binomial(all_bad, count)
            + _log_binomial(all_total - all_bad, total - count)
            - _log_binomial(all_total, total)
        )
        for count in range(bad, min(all_bad, total) + 1)
    )


def _compare_route(
    route: str, canary: RouteCounts, baseline: RouteCounts
) -> Iterator[tuple[float, str]]:
    totals = canary.request_count, baseline.request_count
    errors = canary.error_count, baseline.error_count
    if _exceeds_baseline(errors, totals, MIN_ERROR_SHARE_EXCESS):
        problem = _("{route} returned 5xx", route=route)
        yield _describe_regression(problem, errors, totals)
    bound = _choose_slow_bound(baseline)
    slow = canary.count_slower_than(bound), baseline.count_slower_than(bound)
    if _exceeds_baseline(slow, totals, MIN_SLOW_SHARE_EXCESS):
        problem = _("{route} took over {seconds:g} s", route=route, seconds=bound)
        yield _describe_regression(problem, slow, totals)


def _exceeds_baseline(bad: tuple[int, int], totals: tuple[int, int], min_excess: float) -> bool:
    return bad[0] >= MIN_BAD_COUNT and bad[0] / totals[0] - bad[1] / totals[1] >= min_excess


def _describe_regression(
    problem: str, bad: tuple[int, int], totals: tuple[int, int]
) -> tuple[float, str]:
    # The counter and the histogram are not updated atomically.
    canary_bad, baseline_bad = map(min, bad, totals)
    return calculate_p_value(canary_bad, totals[0], baseline_bad, totals[1]), _(
        "{problem} for {bad} of {total} requests to the canary, "
        "and for {baseline_bad} of {baseline_total} to the baseline",
        problem=problem,
        bad=canary_bad,
        total=totals[0],
        baseline_bad=baseline_bad,
        baseline_total=totals[1],
    )


def _choose_slow_bound(baseline: RouteCounts) -> float:
    bounds = sorted(baseline.buckets)
    p95 = next(b for b in bounds if baseline.buckets[b] >= 0.95 * baseline.buckets[math.inf])
    return next(bound for bound in bounds if bound >= max(SLOW_FACTOR * p95, MIN_SLOW_SECONDS))


def _log_binomial(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
