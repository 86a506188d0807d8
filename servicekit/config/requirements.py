"""The conditions under which a knob has an effect.

A requirement is text, so it can name a knob of another service: `breaker_enabled=1`,
`mail_mode!=off`, `shards>=down_shard`, or several comparisons joined by ` or `.
"""

import operator
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

_COMPARISON = re.compile(r"(\w+)(=|!=|>=|>)(\w+)")
_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


def find_unmet_requirements(requirements: Iterable[str], values: Mapping[str, Any]) -> list[str]:
    """Return those that `values` does not satisfy. A knob missing from `values` counts as met."""
    return [
        requirement
        for requirement in requirements
        if not any(
            key not in values or _OPERATORS[sign](values[key], _resolve_operand(operand, values))
            for key, sign, operand in _COMPARISON.findall(requirement)
        )
    ]


def _resolve_operand(operand: str, values: Mapping[str, Any]) -> Any:
    return int(operand) if operand.isdecimal() else values.get(operand, operand)
