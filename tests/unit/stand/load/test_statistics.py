import pytest

from stand.load.shortfalls import ShortfallMonitor
from stand.load.statistics import LoadStatistics
from stand.load.visit import NO_RESPONSE, RequestResult


def make_result(sent_at, seconds, status=200):
    return RequestResult("load", "product", 0, 1, sent_at, sent_at + seconds, status, "", {}, b"")


def summarize_results(results, duration, pending_requests=()):
    statistics = LoadStatistics()
    statistics.load_ends_at = duration
    for result in results:
        statistics.record_result(result)
    return statistics.summarize_routes(duration, pending_requests)["product"]


@pytest.mark.parametrize(("latency", "completed_rate"), [(0.1, 5), (1.1, 2.5), (6, 0)])
def test_offered_and_completed_rates_cover_the_duration_of_the_load(latency, completed_rate):
    row = summarize_results([make_result(index / 5, latency) for index in range(10)], 2)
    assert (row["requests"], row["rate"]) == (10, 5)
    assert row["completed_rate"] == row["goodput"] == completed_rate


def test_a_request_without_a_response_is_offered_but_not_completed():
    results = [make_result(0, 0.1, NO_RESPONSE), make_result(0, 0.1, 503)]
    row = summarize_results(results, 1, pending_requests=[make_result(0.5, 0)])
    assert (row["rate"], row["completed_rate"], row["goodput"]) == (3, 1, 0)
    assert row["p50_ms"] is None


def test_quick_rejections_do_not_lower_the_success_latency():
    row = summarize_results([make_result(0, 0.005, 429)] * 36 + [make_result(0, 0.8)] * 4, 1)
    assert (row["p50_ms"], row["failure_p99_ms"]) == pytest.approx((800, 5), rel=0.01)


def test_percentiles_are_within_one_percent():
    row = summarize_results([make_result(0, ms / 1000) for ms in range(1, 10_001)], 10)
    assert (row["p50_ms"], row["p99_ms"]) == pytest.approx((5000, 9900), rel=0.01)
    assert row["failure_p50_ms"] is None


@pytest.mark.parametrize(
    ("run_seconds", "stall_seconds", "is_reported", "is_complete"),
    [(60, 0, False, True), (60, 0.5, True, True), (60, 2, True, False), (1, 0.8, True, False)],
)
def test_a_long_stall_makes_the_load_incomplete(
    run_seconds, stall_seconds, is_reported, is_complete
):
    monitor = ShortfallMonitor()
    for seconds in [0.1] * (run_seconds * 10) + [0.1 + stall_seconds]:
        monitor.record_interval(seconds)
    assert (bool(monitor.list_messages()), monitor.is_complete) == (is_reported, is_complete)
