"""The summary above a waterfall names what is wrong with the trace, and nothing else."""

import pytest

from stand.console.ui.views.waterfall import choose_ticks, list_findings
from stand.telemetry.models import SpanEvent
from stand.telemetry.waterfall import build_waterfall
from tests.support.spans import make_span


def get_titles(*spans):
    return [finding.title for finding in list_findings(build_waterfall(spans))]


def test_a_healthy_order_has_no_finding():
    assert not get_titles(
        make_span("root", None, 0, 60, "POST /api/orders"),
        make_span("call", "root", 5, 57, "POST", kind="client"),
        make_span("pay", "call", 6, 58, "POST /pay", events=(SpanEvent(0, "charged"),)),
    )


def test_a_lost_reply_shows_as_two_charges_for_a_successful_order():
    charged = (SpanEvent(0, "charged"),)
    assert get_titles(
        make_span("root", None, 0, 470, "POST /api/orders"),
        make_span("first", "root", 5, 405, "POST", kind="client", status="error"),
        make_span("lost", "first", 6, 406, "POST /pay", events=charged),
        make_span("second", "root", 406, 460, "POST", kind="client"),
        make_span("paid", "second", 407, 459, "POST /pay", events=charged),
    ) == ["Retries: 2 attempts", "Charged 2 times"]


def test_a_slow_dependency_is_named_by_its_deepest_span_even_after_a_longer_pool_wait():
    spans = [
        make_span("root", None, 0, 9100, "POST /api/orders"),
        make_span("wait", "root", 0, 7000, "db.pool.getconn"),
        make_span("call", "root", 7080, 9090, "POST", kind="client"),
        make_span("mail", "call", 7085, 9085, "POST /mail"),
    ]
    wait, slow_span = list_findings(build_waterfall(spans))
    assert (wait.title, slow_span.title) == ("Pool wait: 7.00 s", "Slow span: 2.00 s")
    assert slow_span.explanation.endswith("is POST /mail.")


@pytest.mark.parametrize(
    ("duration_ms", "expected"),
    [(5900, [0, 1000, 2000, 3000, 4000, 5000]), (7, [0, 2, 4, 6]), (0.4, [0, 0.1, 0.2, 0.3])],
)
def test_axis_ticks_are_round(duration_ms, expected):
    assert choose_ticks(duration_ms) == pytest.approx(expected)
