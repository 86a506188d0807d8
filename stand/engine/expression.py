"""Arithmetic over measurements. Python parses the text; only the allowed nodes are evaluated."""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import PlainValidator, ValidationError

from stand.engine.functions import ARITHMETIC, MEASURES, SPECIAL_FORMS, get_measure
from stand.engine.scope import Recording, Scope, UnmeasurableError
from stand.external_messages import translate_external
from stand.i18n import _
from stand.knobs import format_suggestion
from stand.load.stream import format_validation_error
from stand.metrics import UnknownMetricError

ReferenceKind = Literal["function", "phase", "stream", "variable", "text"]
Reference = tuple[ReferenceKind, Any]

MAX_TEXT_LENGTH = 600
OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}


def parse_expression(text: object) -> ast.expr:
    if not isinstance(text, str) or len(text) > MAX_TEXT_LENGTH:
        raise ValueError(
            _(
                "must be an expression of at most {max_text_length} characters",
                max_text_length=MAX_TEXT_LENGTH,
            )
        )
    # Python has no binary `~`, so outside quotes it is parsed as `is`.
    source = re.sub(r"""("[^"]*"|'[^']*')|~""", lambda match: match[1] or " is ", text)
    try:
        return ast.parse(" ".join(source.split()), mode="eval").body
    except SyntaxError as error:
        raise ValueError(
            _("is not an expression: {msg}", msg=translate_external(error.msg))
        ) from None


class Expression:
    """A numeric expression. The constructor raises ValueError for a node that is not allowed."""

    def __init__(self, node: ast.expr) -> None:
        _validate_node(node)
        self._node = node
        self._references = list(_find_references(node))

    def evaluate(self, scope: Scope) -> float:
        try:
            return _evaluate_node(self._node, scope)
        except ZeroDivisionError:
            raise UnmeasurableError(_("division by zero")) from None
        except ValidationError as error:
            message = format_validation_error(error.errors()[0])
            raise UnmeasurableError(_("an argument {message}", message=message)) from None
        except (OverflowError, ValueError):
            raise UnmeasurableError(_("the result is not a finite number")) from None

    def iter_references(self) -> Iterator[Reference]:
        """The names that can be validated only against the whole file or the running stand."""
        return iter(self._references)


ExpressionField = Annotated[
    Expression, PlainValidator(lambda text: Expression(parse_expression(text)))
]


def _find_references(root: ast.expr) -> Iterator[Reference]:
    calls = [node for node in ast.walk(root) if isinstance(node, ast.Call)]
    for call in calls:
        yield "function", _get_function_name(call)
        if _get_function_name(call) == "phase":
            yield "phase", ast.literal_eval(call.args[0])
        for keyword in call.keywords:
            if keyword.arg == "stream" and _is_literal(keyword.value):
                yield "stream", ast.literal_eval(keyword.value)
    for node in ast.walk(root):
        if isinstance(node, ast.Name) and all(node is not call.func for call in calls):
            yield "variable", node.id
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield "text", node.value


def _validate_node(node: ast.expr) -> None:
    match node:
        case ast.Name() | ast.Constant(value=int() | float()):
            pass
        case ast.UnaryOp(op=ast.USub()):
            _validate_node(node.operand)
        case ast.BinOp() if type(node.op) in OPERATORS:
            _validate_node(node.left)
            _validate_node(node.right)
        case ast.Call(func=ast.Name(id=name)) if name in MEASURES:
            _validate_measure_call(name, node)
        case ast.Call(func=ast.Name(id=name)) if name in ARITHMETIC or name in SPECIAL_FORMS:
            _validate_builtin_call(name, node)
        case ast.Call(func=ast.Name(id=name)):
            hint = format_suggestion(name, [*MEASURES, *ARITHMETIC, *SPECIAL_FORMS])
            raise ValueError(_("{name} is not a function{hint}", name=name, hint=hint))
        case _:
            raise ValueError(
                _("`{node}` is not allowed where a number is expected", node=ast.unparse(node))
            )


def _validate_builtin_call(name: str, call: ast.Call) -> None:
    minimum, maximum = ARITHMETIC[name][1:] if name in ARITHMETIC else (SPECIAL_FORMS[name],) * 2
    if call.keywords or not minimum <= len(call.args) <= maximum:
        expected = (
            _("{minimum} to {maximum}", minimum=minimum, maximum=maximum)
            if maximum > minimum
            else minimum
        )
        raise ValueError(
            _(
                "{name} takes {expected} positional arguments, got {arg_count}",
                name=name,
                expected=expected,
                arg_count=len(call.args),
            )
        )
    if name == "phase" and not isinstance(call.args[0], ast.Constant):
        raise ValueError(_("phase takes a phase's name in quotes, then an expression"))
    for argument in call.args[1:] if name == "phase" else call.args:
        _validate_node(argument)


def _validate_measure_call(name: str, call: ast.Call) -> None:
    """Call the measure on an empty recording, with 1 for each computed argument."""

    def get_sample_value(node: ast.expr) -> Any:
        if _is_literal(node):
            return ast.literal_eval(node)
        _validate_node(node)
        return 1

    if any(keyword.arg in (None, "scope") for keyword in call.keywords):
        raise ValueError(_("{name}: `**` and `scope=` are not allowed as arguments", name=name))
    arguments = [get_sample_value(argument) for argument in call.args]
    keywords = {str(keyword.arg): get_sample_value(keyword.value) for keyword in call.keywords}
    try:
        with suppress(UnmeasurableError, UnknownMetricError):
            get_measure(name)(Scope(Recording(), {}), *arguments, **keywords)
    except ValidationError as error:
        # Of a union's errors, the one that lists the allowed values is the most useful.
        best = max(error.errors(), key=lambda item: item["type"] == "literal_error")
        location = best["loc"][0]
        parameter = (
            _("argument {location}", location=location) if isinstance(location, int) else location
        )
        raise ValueError(f"{name}: {parameter} {format_validation_error(best)}") from None


def _is_literal(node: ast.expr) -> bool:
    items = node.elts if isinstance(node, ast.List) else [node]
    return all(isinstance(item, ast.Constant) for item in items)


def _get_function_name(call: ast.Call) -> str:
    return ast.unparse(call.func)


def _evaluate_node(node: ast.expr, scope: Scope) -> float:
    match node:
        case ast.Name():
            return float(scope.variables[node.id])
        case ast.UnaryOp():
            return -_evaluate_node(node.operand, scope)
        case ast.BinOp():
            left, right = _evaluate_node(node.left, scope), _evaluate_node(node.right, scope)
            return OPERATORS[type(node.op)](left, right)
        case ast.Call():
            return float(_evaluate_call(node, scope))
        case _:
            return float(ast.literal_eval(node))


def _evaluate_call(call: ast.Call, scope: Scope) -> float:
    def evaluate_argument(node: ast.expr) -> Any:
        return ast.literal_eval(node) if _is_literal(node) else _evaluate_node(node, scope)

    match name := _get_function_name(call):
        case "phase":
            # The current phase is not in the recording until it ends.
            phase_scope = scope.recording.phases.get(evaluate_argument(call.args[0]), scope)
            return _evaluate_node(call.args[1], phase_scope)
        case "overall":
            return _evaluate_node(call.args[0], scope.get_overall_scope())
        case "otherwise":
            try:
                return _evaluate_node(call.args[0], scope)
            except (UnmeasurableError, ZeroDivisionError):
                return _evaluate_node(call.args[1], scope)
        case _ if name in ARITHMETIC:
            return ARITHMETIC[name][0](*map(evaluate_argument, call.args))
        case _:
            keywords = {str(item.arg): evaluate_argument(item.value) for item in call.keywords}
            return get_measure(name)(scope, *map(evaluate_argument, call.args), **keywords)
