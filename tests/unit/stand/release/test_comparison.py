import math

import pytest

from servicekit.telemetry.metrics import LATENCY_BUCKETS
from stand.release.comparison import RouteCounts, calculate_p_value, find_regression
from stand.release.gate import FINAL_P_VALUE


def build_counts(request_count, error_count=0, seconds=0.004, route="GET /a"):
    buckets = {bound: request_count * (seconds <= bound) for bound in (*LATENCY_BUCKETS, math.inf)}
    return {route: RouteCounts(request_count, error_count, buckets)}


def compare_counts(canary, baseline):
    return find_regression(canary, baseline, FINAL_P_VALUE)


def test_the_p_value_is_that_of_fishers_tea_experiment():
    assert calculate_p_value(4, 4, 0, 4) == pytest.approx(1 / 70)
    assert calculate_p_value(3, 4, 1, 4) == pytest.approx(17 / 70)


def test_errors_of_the_canary_alone_are_a_regression():
    assert compare_counts(build_counts(30, 5), build_counts(270)) == (
        "GET /a returned 5xx for 5 of 30 requests to the canary, and for 0 of 270 to the baseline"
    )


def test_a_slow_canary_is_a_regression():
    assert "took over 0.1 s for 30 of 30" in compare_counts(
        build_counts(30, 0, 0.4), build_counts(270)
    )


@pytest.mark.parametrize(
    ("canary", "baseline"),
    [
        (build_counts(30, 1), build_counts(3000)),
        (build_counts(100_000, 300), build_counts(900_000)),
        (build_counts(30, seconds=0.05), build_counts(270)),
        (build_counts(30, seconds=2.2), build_counts(270, seconds=2)),
        (build_counts(30, seconds=60), build_counts(270, seconds=60)),
        (build_counts(30, 30), build_counts(0)),
        (build_counts(30, 15), build_counts(30, 15) | build_counts(900, route="GET /b")),
    ],
    ids=[
        "one error",
        "within the SLO",
        "still fast",
        "both slow",
        "both hang",
        "no baseline",
        "mix",
    ],
)
def test_these_are_not_regressions(canary, baseline):
    assert compare_counts(canary, baseline) is None


def test_a_failure_that_both_share_is_rarely_blamed_on_the_canary(random):
    def draw_counts(count):
        return build_counts(count, sum(random.random() < 0.2 for _ in range(count)))

    alarm_count = sum(bool(compare_counts(draw_counts(30), draw_counts(270))) for _ in range(300))
    assert alarm_count <= 300 * 2 * FINAL_P_VALUE
