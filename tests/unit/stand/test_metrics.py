import pytest

from stand.errors import StandError
from stand.metrics import MetricHistory, UnknownMetricError

SCRAPE = """\
# HELP requests_total Requests.
# TYPE requests_total counter
requests_total{{route="/a/{{id}}",status="200"}} {successes}
requests_total{{route="say \\"a b\\"",status="503"}} 2.0 1700000000000
# HELP wait_seconds Has no series yet.
# TYPE wait_seconds histogram
"""


@pytest.fixture
def history():
    history = MetricHistory()
    for timestamp, successes in enumerate([5, 5, 8, 1]):
        history.add_scrape("shop", timestamp, SCRAPE.format(successes=successes))
    return history


def test_a_counter_increases_across_unchanged_lines_and_a_restart(history):
    assert history.counter("requests_total", {"status": "2xx"}) == [(0, 0), (1, 0), (2, 3), (3, 4)]


def test_escaped_labels_and_timestamps_are_parsed(history):
    assert history.get_gauge("requests_total", {"route": 'say "a b"'})[-1] == (3, 2)


def test_only_a_declared_metric_is_known(history):
    assert history.counter("wait_seconds_count", {}) == []
    with pytest.raises(UnknownMetricError, match="did you mean requests_total"):
        history.counter("requests", {})


@pytest.mark.parametrize("text", ["<html>", '{"detail": "not found"}', "name value"])
def test_other_text_is_rejected(text):
    with pytest.raises(StandError, match="not in the Prometheus text format"):
        MetricHistory().add_scrape("shop", 0, text)
