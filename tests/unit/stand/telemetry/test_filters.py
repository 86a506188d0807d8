"""Filters, their URL parameters, and their LogQL and TraceQL."""

import json
import time
from urllib.parse import parse_qsl, urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stand.telemetry.errors import QueryError
from stand.telemetry.filters import LogFilter, TraceFilter
from stand.telemetry.query_languages import build_count_logql, build_logql, build_traceql
from stand.telemetry.time_range import TimeRange

USER_TEXT = st.text("a1 \"'`\\{}|=&%+#$\n\t\x1b\u2028я😀", min_size=1, max_size=20)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("status", "600"),
        ("status", "50x"),
        ("status", "٥٠٢"),
        ("level", "LOUD"),
        ("since", "yesterday"),
        ("since", "15"),
        ("since", "0001-01-01"),
        ("since", "9999-12-31T23:59"),
        ("until", "99999999999"),
        ("until", "2h"),
        ("min_duration", "-1"),
        ("min_duration", "nan"),
        ("max_duration", "25h"),
        ("trace_id", "xyz"),
        ("field", "user_id"),
        ("field", "user_id="),
        ("field", 'a"} |= "=1'),
        ("field", "__error__=x"),
        ("text", "x" * 501),
        ("text", "a\0b"),
        ("route", "\udcff"),
        ("stauts", "502"),
    ],
)
def test_invalid_filter_is_named_in_the_error(name, value):
    with pytest.raises(QueryError, match=name):
        LogFilter.from_params({name: value})


def test_contradictory_and_repeated_filters_are_rejected():
    with pytest.raises(QueryError, match=r"min_duration \(2000 ms\) exceeds max_duration"):
        TraceFilter.from_params({"min_duration": "2s", "max_duration": "1s"})
    with pytest.raises(QueryError, match="service is given more than once"):
        LogFilter.from_params([("service", "shop"), ("service", "worker")])


def test_time_bounds_accept_ages_iso_times_and_unix_seconds():
    absolute = TimeRange("2027-01-08T13:00:00+03:00", "1799402460.5")
    assert absolute.resolve_seconds() == (1799402400, 1799402460.5)
    before = time.time()
    start, end = TimeRange("1h30m", "90s").resolve_seconds()
    assert end - start == pytest.approx(5310, abs=0.002)
    assert before - 90.001 <= end <= time.time() - 89.999


@settings(max_examples=100, derandomize=True, deadline=None)
@given(USER_TEXT, USER_TEXT, st.integers(0, 10**9))
def test_filters_survive_a_url(text, value, microseconds):
    log_filter = LogFilter(
        text=text, fields=(("a", value), ("b", "1")), min_duration_ms=microseconds / 1000
    )
    trace_filter = TraceFilter(error=True, status="5xx", max_duration_ms=microseconds / 1000)
    for original in (log_filter, trace_filter):
        assert original.from_params(parse_qsl(urlencode(original.to_params()))) == original


@settings(max_examples=100, derandomize=True, deadline=None)
@given(USER_TEXT)
def test_user_text_stays_one_string_literal(text):
    logql = build_logql(LogFilter(route=text)).removeprefix('{service=~".+"} | json | route=')
    traceql = build_traceql(TraceFilter(name=text)).removeprefix("{ name = ").removesuffix(" }")
    assert json.loads(logql) == json.loads(traceql) == text


def test_queries_read_like_the_ones_in_the_lessons():
    log_filter = LogFilter(service="shop", status="502")
    assert build_logql(log_filter) == '{service="shop"} | json | status="502"'
    assert build_count_logql(LogFilter(service="shop"), "level", "1m") == (
        'sum by (level) (count_over_time({service="shop"} [1m]))'
    )
    assert build_traceql(TraceFilter(route="/api/orders", error=True, min_duration_ms=1500)) == (
        '{ span.http.route = "/api/orders" && status = error && duration >= 1500ms }'
    )
