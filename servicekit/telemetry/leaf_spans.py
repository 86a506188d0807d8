"""Cheap spans for single operations: a statement, a Redis command, a wait for the pool.

They are most of the spans, and an SDK span costs more CPU than the operation that it measures. A
leaf span has no children, events or sampling decision, so it needs only two timestamps.
"""

from functools import lru_cache
from random import randbytes
from time import time_ns
from types import TracebackType
from typing import Self

from opentelemetry.proto.trace.v1.trace_pb2 import ScopeSpans, Span, Status
from opentelemetry.trace import get_current_span

from servicekit.telemetry.exporter import BatchExporter

CLIENT, INTERNAL, PRODUCER = Span.SPAN_KIND_CLIENT, Span.SPAN_KIND_INTERNAL, Span.SPAN_KIND_PRODUCER


@lru_cache(maxsize=1024)
def get_span_template(name: str, kind: Span.SpanKind.ValueType = CLIENT, **attributes: str) -> Span:
    """Return what all spans of one operation share. The key `db_system` becomes `db.system`."""
    template = Span(name=name, kind=kind)
    for key, value in attributes.items():
        template.attributes.add(key=key.replace("_", ".")).value.string_value = value
    return template


class LeafSpan:
    """`with LeafSpan(get_span_template("SELECT")): ...` Records nothing outside a sampled trace."""

    __slots__ = ("_ended_at", "_error", "_parent", "_started_at", "_template")
    exporter: "BatchExporter[LeafSpan]"

    def __init__(self, template: Span) -> None:
        self._template = template

    def __enter__(self) -> Self:
        self._started_at = time_ns()
        return self

    def __exit__(
        self, error_type: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if (parent := get_current_span()).is_recording():
            self._ended_at = time_ns()
            self._parent = parent.get_span_context()
            self._error = error and f"{type(error).__name__}: {error}"
            self.exporter.add_item(self)

    def write_to(self, scope_spans: ScopeSpans) -> None:
        span = scope_spans.spans.add(
            trace_id=self._parent.trace_id.to_bytes(16),
            parent_span_id=self._parent.span_id.to_bytes(8),
            span_id=randbytes(8),
            start_time_unix_nano=self._started_at,
            end_time_unix_nano=self._ended_at,
        )
        span.MergeFrom(self._template)
        if self._error:
            span.status.code, span.status.message = Status.STATUS_CODE_ERROR, self._error
