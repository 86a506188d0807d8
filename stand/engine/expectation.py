"""An expectation: a measured value, on the left, compared with a predicted one."""

import ast
import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated

from pydantic import PlainValidator

from stand.engine.expression import Expression, Reference, parse_expression
from stand.engine.functions import DURATION_FUNCTIONS
from stand.engine.scope import Scope, UnmeasurableError
from stand.external_messages import translate_external
from stand.i18n import N_, _

TOLERANCE = 0.1
RANGE_TEMPLATE = N_("{minimum} to {maximum}")


def is_within_tolerance(measured: float, predicted: float) -> bool:
    return abs(measured - predicted) <= TOLERANCE * abs(predicted)


COMPARISONS: dict[type, tuple[str, Callable[[float, float], bool]]] = {
    ast.Is: ("~", is_within_tolerance),
    ast.Lt: ("<", operator.lt),
    ast.LtE: ("<=", operator.le),
    ast.Eq: ("==", lambda left, right: abs(left - right) < 1e-9),
    ast.GtE: (">=", operator.ge),
    ast.Gt: (">", operator.gt),
}


def format_number(number: float) -> str:
    return f"{number:.0f}" if abs(number) >= 999.5 else f"{number:.3g}"


def translate_expected(expected: str) -> str:
    """`ExpectationResult.expected` is a JSON value, so it is stored in English."""
    return translate_external(expected, [RANGE_TEMPLATE])


@dataclass(frozen=True)
class ExpectationResult:
    description: str
    formula: str
    passed: bool
    expected: str
    measured: float | None
    why_not_measured: str = ""
    duration: float | None = None  # `measured`, if it is a time that clients observed
    lower_bound: float = -math.inf
    upper_bound: float = math.inf

    @property
    def expected_text(self) -> str:
        return translate_expected(self.expected)

    @property
    def measured_text(self) -> str:
        return self.why_not_measured if self.measured is None else format_number(self.measured)


class Expectation:
    """`measured ~ predicted`, `measured < bound`, or `low < measured < high`."""

    def __init__(self, text: str) -> None:
        node = parse_expression(text)
        if not isinstance(node, ast.Compare) or any(type(op) not in COMPARISONS for op in node.ops):
            raise ValueError(_("must compare two numbers with one of ~ < <= == >= >"))
        self.text = " ".join(text.split())
        self._signs = [COMPARISONS[type(op)][0] for op in node.ops]
        self._comparisons = [COMPARISONS[type(op)][1] for op in node.ops]
        if len(node.ops) > 1 and [sign[0] for sign in self._signs] != ["<", "<"]:
            raise ValueError(_("a range must have the form `low < measured < high`"))
        self._terms = [Expression(term) for term in (node.left, *node.comparators)]
        self._measured_term = self._terms[-2]

    @property
    def is_prediction(self) -> bool:
        return self._signs[0] == "~"

    def iter_references(self) -> Iterator[Reference]:
        for term in self._terms:
            yield from term.iter_references()

    def format_expected(self, scope: Scope) -> str:
        return translate_expected(self._format_bounds(self._evaluate_bounds(scope)))

    def evaluate(self, description: str, scope: Scope) -> ExpectationResult:
        expected = "?"
        try:
            bounds = self._evaluate_bounds(scope)
            expected = self._format_bounds(bounds)
            measured = self._measured_term.evaluate(scope)
        except UnmeasurableError as error:
            return ExpectationResult(description, self.text, False, expected, None, str(error))
        values = [*bounds[:-1], measured, bounds[-1]]
        passed = all(compare(*values[i : i + 2]) for i, compare in enumerate(self._comparisons))
        references = set(self._measured_term.iter_references())
        is_duration = any(("function", name) in references for name in DURATION_FUNCTIONS)
        lower_bound, upper_bound = self._get_accepted_range(bounds)
        return ExpectationResult(
            description,
            self.text,
            passed,
            expected,
            measured,
            duration=measured if is_duration else None,
            lower_bound=lower_bound,
            upper_bound=upper_bound,
        )

    def _format_bounds(self, bounds: list[float]) -> str:
        numbers = [format_number(bound) for bound in bounds]
        if len(numbers) > 1:
            return RANGE_TEMPLATE.format(minimum=numbers[0], maximum=numbers[1])
        return f"{self._signs[0]} {numbers[0]}"

    def _evaluate_bounds(self, scope: Scope) -> list[float]:
        return [term.evaluate(scope) for term in self._terms if term is not self._measured_term]

    def _get_accepted_range(self, bounds: list[float]) -> tuple[float, float]:
        if len(bounds) == 2:
            return bounds[0], bounds[1]
        sign, bound = self._signs[0], bounds[0]
        margin = TOLERANCE * abs(bound) if sign == "~" else 0
        return (
            -math.inf if sign.startswith("<") else bound - margin,
            math.inf if sign.startswith(">") else bound + margin,
        )


ExpectationField = Annotated[Expectation, PlainValidator(lambda text: Expectation(text))]
