"""A delay in the load generator voids a verdict only if it may have decided it."""

import pytest

from stand.engine.expectation import Expectation
from stand.engine.generator_lag import could_delay_cause_failure, could_delay_cause_pass
from stand.engine.scope import Recording, Scope
from stand.load.visit import RequestResult


def evaluate_expectations(texts):
    """On one response, with a latency of 2 s."""
    recording = Recording(results=[RequestResult("load", "product", 0, 1, 1, 3, 200, "", {}, b"")])
    scope = Scope(recording, {}, 0, 0, 5, 5)
    return [Expectation(text).evaluate(text, scope) for text in texts]


@pytest.mark.parametrize(
    ("texts", "delay", "expected"),
    [
        (["count() == 1"], 9, False),
        (["count() == 2"], 0.4, False),
        (["count() == 2"], 0.5, True),
        (["longest() < 1.95"], 0.09, False),
        (["longest() < 1.8"], 0.3, True),
        (["longest() < 1.6"], 0.3, False),
        (["percentile(50) ~ 1.6"], 0.3, True),
        (["1 < longest() < 1.8"], 0.3, True),
        (["longest() > 2.1"], 0.3, False),
        (["longest() < 1.8", "count() == 2"], 0.3, False),
    ],
)
def test_when_a_delay_can_cause_a_failure(texts, delay, expected):
    assert could_delay_cause_failure(evaluate_expectations(texts), delay) is expected


@pytest.mark.parametrize(
    ("texts", "delay", "expected"),
    [
        (["longest() > 1.5"], 1, True),
        (["longest() > 1.5"], 0.9, False),
        (["longest() > 0.5"], 1, False),
        (["longest() < 3"], 9, False),
        (["count() > 0.5"], 9, False),
    ],
)
def test_when_a_delay_can_cause_a_pass(texts, delay, expected):
    assert could_delay_cause_pass(evaluate_expectations(texts), delay) is expected
