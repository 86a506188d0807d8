"""What log and trace queries return, whichever back end runs them."""

import re
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Literal

import msgspec

from stand.telemetry.time_range import NS_PER_MS, NS_PER_SECOND

SpanStatus = Literal["unset", "ok", "error"]
TraceOrder = Literal["newest", "slowest"]

STREAM_LABELS = ("service", "level")
ROUTE_ATTRIBUTE = "http.route"
# The services use the first name; Traefik follows the newer semantic conventions.
HTTP_STATUS_ATTRIBUTES = ("http.status_code", "http.response.status_code")

_FIELDS_DECODER = msgspec.json.Decoder(dict[str, Any])


def parse_log_fields(line: str) -> dict[str, Any]:
    """Return the fields of a JSON object, or `{}` for any other line."""
    try:
        return _FIELDS_DECODER.decode(line)
    except (msgspec.DecodeError, RecursionError):
        return {}


def format_field_value(value: object) -> str:
    """Format a field as filters and counts see it. Null, arrays and objects have no value."""
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(value) if isinstance(value, str | int | float) else ""


@dataclass(frozen=True)
class LogRecord:
    """One log line. Every string in it may come from a client: show it as text, never as markup."""

    time_ns: int
    service: str
    level: str
    line: str

    @property
    def time_seconds(self) -> float:
        return self.time_ns / NS_PER_SECOND

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The line's JSON fields. A line that is not a JSON object becomes `msg`."""
        return parse_log_fields(self.line) or {"msg": self.line}

    @property
    def trace_id(self) -> str:
        return format_field_value(self.fields.get("trace_id"))

    @property
    def duration_ms(self) -> float | None:
        value = self.fields.get("duration_ms")
        return value if isinstance(value, int | float) else None

    def to_json(self) -> dict[str, Any]:
        return self.fields | {"service": self.service, "level": self.level}


@dataclass(frozen=True)
class HistogramBucket:
    start_seconds: int
    counts: dict[str, int]  # by level; a level without records is absent

    @property
    def total_count(self) -> int:
        return sum(self.counts.values())


@dataclass(frozen=True)
class Histogram:
    """Consecutive buckets, empty ones included, aligned to multiples of `step_seconds`."""

    step_seconds: int
    buckets: list[HistogramBucket]
    is_estimate: bool = False  # computed from a sample; views must say so

    @property
    def total_count(self) -> int:
        return sum(bucket.total_count for bucket in self.buckets)


@dataclass(frozen=True)
class FieldCounts:
    """The most frequent values of a field, in descending order of count."""

    field: str
    counts: list[tuple[str, int]]  # a value can be used as is in `LogFilter.fields`
    is_estimate: bool = False  # computed from a sample; views must say so


@dataclass(frozen=True)
class SpanEvent:
    time_ns: int
    name: str
    attributes: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class SpanLink:
    """A reference to a span of another trace."""

    trace_id: str
    span_id: str


@dataclass(frozen=True, kw_only=True)
class Span:
    trace_id: str
    span_id: str
    parent_span_id: str | None
    name: str
    service: str
    kind: str = "internal"  # server, client, producer, consumer, internal or unspecified
    start_ns: int
    end_ns: int
    status: SpanStatus = "unset"
    status_message: str = ""
    attributes: dict[str, Any] = field(default_factory=dict)
    events: tuple[SpanEvent, ...] = ()
    links: tuple[SpanLink, ...] = ()  # what caused this span: from the worker to the order
    linked_from: tuple[SpanLink, ...] = ()  # what this span caused: from the order to the worker

    @property
    def duration_ms(self) -> float:
        return (self.end_ns - self.start_ns) / NS_PER_MS

    @property
    def is_error(self) -> bool:
        return self.status == "error"

    @property
    def route(self) -> str:
        return format_field_value(self.attributes.get(ROUTE_ATTRIBUTE))

    @property
    def url(self) -> str:
        """The URL that a client span called."""
        return format_field_value(
            self.attributes.get("http.url") or self.attributes.get("url.full")
        )

    @property
    def url_path(self) -> str:
        return re.sub(r"^\w+://[^/]*", "", self.url)

    @property
    def http_status(self) -> int | None:
        values = (self.attributes.get(key) for key in HTTP_STATUS_ATTRIBUTES)
        return next((value for value in values if type(value) is int), None)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"duration_ms": self.duration_ms}


@dataclass(frozen=True, kw_only=True)
class TraceSummary:
    """One result of a trace search. `name`, `service` and `http_status` are the root span's."""

    trace_id: str
    start_ns: int
    name: str
    service: str
    http_status: int | None
    duration_ms: float  # of the longest span that matches the filter; `slowest` sorts by it
    trace_duration_ms: float  # from the first start to the last end
    span_count: int
    error_count: int

    @property
    def start_seconds(self) -> float:
        return self.start_ns / NS_PER_SECOND
