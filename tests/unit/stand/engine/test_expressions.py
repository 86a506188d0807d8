"""The functions of drill files, on recordings with known values."""

import json
import re

import pytest

from stand.engine.expectation import Expectation
from stand.engine.expression import Expression, parse_expression
from stand.engine.functions import ARITHMETIC, MEASURES, SPECIAL_FORMS
from stand.engine.scope import Recording, Scope
from stand.load.visit import RequestResult
from stand.metrics import UnknownMetricError
from tests.support import ROOT


def make_result(
    received_at, seconds, route="product", status=200, buyer=0, detail="", headers=(), **body
):
    content = json.dumps(body).encode()
    return RequestResult(
        "load",
        route,
        buyer,
        1,
        received_at - seconds,
        received_at,
        status,
        detail,
        dict(headers),
        content,
    )


def format_scrape(cpu, ok, waiting, fast, slow):
    return f"""# TYPE process_cpu_seconds_total counter
process_cpu_seconds_total {cpu}
calls_total{{status="200"}} {ok}
calls_total{{status="503"}} 1
waiting {waiting}
wait_bucket{{le="1.0"}} {fast}
wait_bucket{{le="2.0"}} {fast + slow}
wait_bucket{{le="+Inf"}} {fast + slow}
"""


@pytest.fixture
def scope():
    """An earlier phase, then ten seconds from 100 with two of drain. The shop restarts at 105."""
    recording = Recording()
    recording.results += [
        make_result(95, 0.5),
        make_result(101, 0.1, price=137),
        make_result(101.2, 0.2, price=137, stale=True),
        make_result(101.4, 0.3, price=200),
        make_result(105, 1, "order", 503, 902, "circuit open", {"retry-after": "3"}),
        make_result(108, 2, "order", 201, 1, id=7),
        make_result(111, 4, "order", 201, 5, id=7),
    ]
    for moment, *values in [
        (90, 1, 0, 9, 0, 0),
        (100, 5, 2, 9, 0, 0),
        (102, 6, 4, 0, 1, 0),
        (106, 1, 7, 6, 2, 2),
        (110, 2, 9, 3, 2, 2),
        (112, 3, 10, 1, 2, 2),
    ]:
        recording.history.add_scrape("shop", moment, format_scrape(*values))
    recording.ledgers += [(90, {"charges": 50}), (100, {"charges": 51}), (112, {"charges": 55})]
    recording.phases["before"] = Scope(recording, {"retries": 1}, 90, 90, 100, 100)
    return Scope(recording, {"retries": 3, "shards": 4}, 100, 100, 110, 112)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("count()", 6),
        ('count(["order", "cart"], status="ok")', 2),
        ('count(status=[503, "none"], detail="circuit open", buyer_class="vip")', 1),
        ("count(shard=1)", 2),
        ("count(since=2, until=-1)", 2),
        ("count(sent_since=5)", 2),
        ('count(has="body.stale")', 1),
        ('count(has="body.price", equals=137)', 2),
        ("count(slower_than=retries)", 1),
        ('share("order", status="5xx")', 1 / 3),
        ('rate("order")', 0.2),
        ('goodput("order", since=6)', 0.25),
        ("percentile(50)", 0.3),
        ("longest()", 4),
        ("busiest(0.3)", 2),
        ('first(status="failed")', 5),
        ('last("order")', 11),
        ('highest("header.retry-after")', 3),
        ('lowest("body.price")', 137),
        ('average("body.price")', 158),
        ('distinct("body.id", "order")', 1),
        ('metric("calls_total", status=200)', 12),
        ('metric("calls_total", status="4xx|5xx", job="shop")', 1),
        ('metric("calls_total", status=404)', 0),
        ('metric_rate("calls_total", status=200)', 1.1),
        ('metric_busiest(4, "calls_total", status=200)', 7),
        ('metric_rose("calls_total", 5, status=200)', 6),
        ('peak("waiting")', 6),
        ('low("waiting", since=3)', 1),
        ('mean("waiting")', 3),
        ('gauge("waiting")', 1),
        ('crossed("waiting", above=5)', 6),
        ('quantile(0.8, "wait")', 1.5),
        ('ledger("charges")', 4),
        ('overall(ledger("charges"))', 5),
        ('overall(first(status="failed")) - began()', 5),
        ('phase("before", count() + retries)', 2),
        ("otherwise(last(status=429), -elapsed())", -10),
        ("min(2 ** 3, ceil(8.5))", 8),
    ],
)
def test_a_function_returns_the_documented_value(scope, text, expected):
    assert Expression(parse_expression(text)).evaluate(scope) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "passed"),
    [
        ("count() ~ 6.6", True),
        ("count() ~ 6.7", False),
        ("count() ~ 5.4", False),
        ("5 < count() <= 6", True),
        ("6 < count() < 9", False),
        ('count(detail="a ~ b") == 0', True),
        ('percentile(95, "cart") < 1', False),
        ('count() / count("cart") > 0', False),
        ("9 ** 9 ** 9 ** 9 > 0", False),
        ('audit("balanced") == 1', False),
    ],
)
def test_an_expectation_passes_only_if_it_was_measured_and_is_true(scope, text, passed):
    assert Expectation(text).evaluate("", scope).passed is passed


@pytest.mark.parametrize("text", ['metric("call_total")', 'metric("calls_total", state=200)'])
def test_a_misspelt_metric_or_label_is_an_error_not_a_zero(scope, text):
    with pytest.raises(UnknownMetricError, match="calls_total"):
        Expression(parse_expression(text)).evaluate(scope)


@pytest.mark.parametrize(
    "text",
    [
        '__import__("os")',
        "count().real",
        "count.__globals__",
        "[x for x in [1]]",
        "(lambda: 1)()",
        '"a" * 3',
        "count(**retries)",
        "count(*retries)",
        "count(scope=1)",
        'min("a", "b")',
        'f"{retries}"',
        "(x := 1)",
    ],
)
def test_nothing_but_arithmetic_is_accepted(text):
    with pytest.raises(ValueError, match=r"not allowed|not a function"):
        Expression(parse_expression(text))


def test_the_docs_have_every_function():
    documented = set(re.findall(r"`(\w+)\(", (ROOT / "docs/drills.md").read_text()))
    assert documented == {*MEASURES, *ARITHMETIC, *SPECIAL_FORMS}
