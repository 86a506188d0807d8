"""Log and trace filters: validation, and conversion to and from URL query parameters.

A filter is immutable and always valid; `dataclasses.replace` validates the copy. An empty string
or None means that the condition is not set. All conditions must hold.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from stand.i18n import _
from stand.telemetry.errors import QueryError
from stand.telemetry.models import Span
from stand.telemetry.time_range import (
    DEFAULT_SINCE,
    MAX_DURATION_MS,
    TimeRange,
    format_duration_literal,
    parse_duration_ms,
)

Params = Mapping[str, str] | Iterable[tuple[str, str]]

LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR")
MAX_VALUE_LENGTH = 500
MAX_FIELD_COUNT = 10
MAX_LOG_LIMIT = 5000  # Loki's `max_entries_limit_per_query`
MAX_TRACE_LIMIT = 500
MAX_VALUE_COUNT = 400  # in counts by field; below Loki's `max_query_series`

_BOOLEANS = {"1": True, "true": True, "0": False, "false": False}


def parse_trace_id(text: str) -> str:
    """Return 32 lowercase hexadecimal digits. Tempo omits leading zeros, so they are optional."""
    if not re.fullmatch(r"[0-9a-fA-F]{16,32}", text):
        raise QueryError(_("trace_id must be 32 hexadecimal digits, got {text!r:.60}", text=text))
    return text.lower().zfill(32)


def validate_field_name(name: str) -> str:
    # LogQL reserves the names that start with two underscores.
    if not re.fullmatch(r"(?!__)[A-Za-z_][A-Za-z0-9_]{0,99}", name):
        raise QueryError(
            _(
                "field name must be letters, digits and underscores, such as user_id, got "
                "{name!r:.60}",
                name=name,
            )
        )
    return name


def validate_limit(limit: int, maximum: int) -> int:
    if not 1 <= limit <= maximum:
        raise QueryError(
            _("limit must be from 1 to {maximum}, got {limit}", maximum=maximum, limit=limit)
        )
    return limit


def _validate_text(name: str, value: str) -> None:
    if len(value) > MAX_VALUE_LENGTH:
        raise QueryError(
            _(
                "{name} must be at most {max_value_length} characters, got {length}",
                name=name,
                max_value_length=MAX_VALUE_LENGTH,
                length=len(value),
            )
        )
    if re.search("[\0\ud800-\udfff]", value):
        raise QueryError(
            _("{name} must be UTF-8 text without NUL, got {value!r:.60}", name=name, value=value)
        )


@dataclass(frozen=True, kw_only=True)
class _Filter:
    """The conditions that apply to both signals."""

    time_range: TimeRange = field(default_factory=TimeRange)
    service: str = ""
    status: str = ""  # an HTTP status (`502`) or a class of statuses (`5xx`)
    route: str = ""  # a route template, such as `/api/products/{id}`
    min_duration_ms: float | None = None
    max_duration_ms: float | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, str):
                _validate_text(name, value)
        object.__setattr__(self, "status", self.status.lower())
        if not re.fullmatch(r"([1-5]([0-9][0-9]|xx))?", self.status):
            raise QueryError(
                _(
                    "status must be an HTTP status such as 502 or a class such as 5xx, got "
                    "{status!r:.60}",
                    status=self.status,
                )
            )
        low, high = self.min_duration_ms, self.max_duration_ms
        for name, bound in (("min_duration", low), ("max_duration", high)):
            if bound is not None and not 0 <= bound <= MAX_DURATION_MS:
                raise QueryError(
                    _(
                        "{name} must be from 0 to {max_duration_ms} ms, got {bound}",
                        name=name,
                        max_duration_ms=MAX_DURATION_MS,
                        bound=bound,
                    )
                )
        if low is not None and high is not None and low > high:
            raise QueryError(
                _(
                    "min_duration ({low:g} ms) exceeds max_duration ({high:g} ms)",
                    low=low,
                    high=high,
                )
            )

    @property
    def status_range(self) -> tuple[int, int] | None:
        """The lowest and the highest status that match."""
        if not self.status:
            return None
        return int(self.status.replace("x", "0")), int(self.status.replace("x", "9"))

    @classmethod
    def get_param_names(cls) -> list[str]:
        renamed = {
            "time_range": ["since", "until"],
            "min_duration_ms": ["min_duration"],
            "max_duration_ms": ["max_duration"],
            "fields": ["field"],
        }
        return [param for name in cls.__dataclass_fields__ for param in renamed.get(name, [name])]

    @classmethod
    def from_params(cls, params: Params) -> Self:
        """Parse URL query parameters. Empty values are ignored; an unknown name is an error.

        Only `field` may repeat, so pass pairs (`request.query_params.multi_items()`) to keep all.
        """
        values: dict[str, Any] = {}
        for name, text in params.items() if isinstance(params, Mapping) else params:
            if name not in (known := cls.get_param_names()):
                raise QueryError(
                    _(
                        "unknown filter {name!r:.60}; the filters are {known}",
                        name=name,
                        known=", ".join(known),
                    )
                )
            text = text if name in ("text", "field") else text.strip()
            if not text:
                continue
            if name == "field":
                values["fields"] = (*values.get("fields", ()), _parse_field_condition(text))
                continue
            key, value = _parse_param(name, text)
            if values.setdefault(key, value) != value:
                raise QueryError(_("filter {name} is given more than once", name=name))
        time_range = TimeRange(values.pop("since", DEFAULT_SINCE), values.pop("until", "now"))
        return cls(time_range=time_range, **values)

    def to_params(self) -> list[tuple[str, str]]:
        """Return the conditions that are set, for `urlencode` or `from_params`."""
        params = self.time_range.to_params()
        for name, value in vars(self).items():
            if name == "fields":
                params += [("field", "=".join(condition)) for condition in value]
            elif name.endswith("_ms") and value is not None:
                params.append((name.removesuffix("_ms"), format_duration_literal(value)))
            elif value is True:
                params.append((name, "1"))
            elif isinstance(value, str) and value:
                params.append((name, value))
        return params


def _parse_param(name: str, text: str) -> tuple[str, object]:
    if name.endswith("_duration"):
        return f"{name}_ms", parse_duration_ms(name, text)
    if name == "error":
        if text.lower() not in _BOOLEANS:
            raise QueryError(_("error must be 0 or 1, got {text!r:.60}", text=text))
        return name, _BOOLEANS[text.lower()]
    return name, text


def _parse_field_condition(text: str) -> tuple[str, str]:
    name, separator, value = text.partition("=")
    if not separator:
        raise QueryError(
            _("field must be NAME=VALUE, such as user_id=42, got {text!r:.60}", text=text)
        )
    return name.strip(), value


@dataclass(frozen=True, kw_only=True)
class LogFilter(_Filter):
    """Selects log records."""

    level: str = ""  # exactly this level
    request_id: str = ""
    trace_id: str = ""
    text: str = ""  # a case-sensitive substring of the raw line
    fields: tuple[tuple[str, str], ...] = ()  # (name, value): the field equals the value

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.level and self.level.upper() not in LEVELS:
            raise QueryError(
                _(
                    "level must be one of {levels}, got {level!r:.60}",
                    levels=", ".join(LEVELS),
                    level=self.level,
                )
            )
        object.__setattr__(self, "level", self.level.upper())
        object.__setattr__(self, "trace_id", self.trace_id and parse_trace_id(self.trace_id))
        if len(self.fields) > MAX_FIELD_COUNT:
            raise QueryError(
                _(
                    "field may be given at most {max_field_count} times, got {field_count}",
                    max_field_count=MAX_FIELD_COUNT,
                    field_count=len(self.fields),
                )
            )
        for name, value in self.fields:
            _validate_text(_("field {name}", name=validate_field_name(name)), value)
            if not value:
                raise QueryError(_("field {name} must have a value, such as {name}=42", name=name))

    @property
    def field_conditions(self) -> list[tuple[str, str]]:
        """`request_id`, `trace_id` and `fields`, as (name, value)."""
        ids = [("request_id", self.request_id), ("trace_id", self.trace_id)]
        return [(name, value) for name, value in (*ids, *self.fields) if value]

    @property
    def text_variants(self) -> list[str]:
        """`text` as typed and, if it differs, with the `\\uXXXX` escapes that a JSON line has."""
        code_units = memoryview(self.text.encode("utf-16")).cast("H")[1:]  # without the BOM
        escaped = "".join(chr(unit) if unit < 128 else f"\\u{unit:04x}" for unit in code_units)
        return list(dict.fromkeys([self.text, escaped])) if self.text else []


@dataclass(frozen=True, kw_only=True)
class TraceFilter(_Filter):
    """Selects traces in which one span meets all the conditions, as `{ ... }` does in TraceQL."""

    name: str = ""  # the span's name, such as `db.pool.getconn`
    error: bool = False  # the span's status is `error`

    def matches_span(self, span: Span) -> bool:
        """Check every condition except the time range."""
        statuses = self.status_range
        return (
            self.service in ("", span.service)
            and self.name in ("", span.name)
            and self.route in ("", span.route)
            and (not statuses or statuses[0] <= (span.http_status or 0) <= statuses[1])
            and (not self.error or span.is_error)
            and (self.min_duration_ms is None or span.duration_ms >= self.min_duration_ms)
            and (self.max_duration_ms is None or span.duration_ms <= self.max_duration_ms)
        )
