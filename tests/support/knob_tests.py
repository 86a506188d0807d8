"""The mark `@pytest.mark.proves("knob")`: the test must fail if that knob is never set.

It is the counterpart of a drill's `proves`. tests/conftest.py adds the negative control: a variant
of the test in which the stand ignores every change of the knob.
"""

import ast
from functools import cache

import pytest

from tests.support.sampling import choose_sample
from tests.support.stand import ROOT

SAMPLE_SIZE = 4


@cache
def list_proved_knobs():
    """Return the knobs in all `proves` marks. It reads the files: pytest may collect only some."""
    return {
        ast.literal_eval(argument)
        for path in (ROOT / "tests").rglob("test_*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        for decorator in node.decorator_list
        if isinstance(decorator, ast.Call) and ast.unparse(decorator.func) == "pytest.mark.proves"
        for argument in decorator.args
    }


def generate_variants(knobs):
    """Yield the values of the fixture `ignored_knob` for a test that proves `knobs`."""
    yield pytest.param(None, id=pytest.HIDDEN_PARAM)
    sample = choose_sample(list_proved_knobs(), SAMPLE_SIZE)
    for knob in knobs:
        must_fail = pytest.mark.xfail(
            reason=f"the test must fail without {knob}", raises=AssertionError, strict=True
        )
        yield pytest.param(knob, id=f"without-{knob}", marks=[must_fail, pytest.mark.long])
        if knob in sample:
            marks = [must_fail, pytest.mark.slow]
            yield pytest.param(knob, id=f"sample-without-{knob}", marks=marks)
