"""Trace queries over all segments: search, and a trace by id."""

import heapq
import math
import sqlite3

from opentelemetry.proto.trace.v1 import trace_pb2

from stand.telemetry.filters import MAX_TRACE_LIMIT, TraceFilter, parse_trace_id, validate_limit
from stand.telemetry.models import Span, TraceOrder, TraceSummary
from stand.telemetry.otlp import decode_span
from stand.telemetry.results import assemble_trace, summarize_matches
from stand.telemetry.store.segment import Snapshot

# A client chooses its trace id (`traceparent`), so one trace can grow without bound.
MAX_SPAN_COUNT = 5000

_IN_TRACE = "spans.trace_id = :trace_id"
_LINKS_TO_TRACE = "spans.id IN (SELECT source_id FROM span_links WHERE target_trace_id = :trace_id)"
_SORT_COLUMNS = {"newest": "time_ns", "slowest": "duration_ms"}


def get_trace(snapshot: Snapshot, trace_id: str) -> list[Span]:
    """Return the trace's spans, or an empty list."""
    key = bytes.fromhex(parse_trace_id(trace_id))
    spans = _read_spans(snapshot, _IN_TRACE, key)
    return assemble_trace(spans, _read_spans(snapshot, _LINKS_TO_TRACE, key))


def search_traces(
    snapshot: Snapshot, trace_filter: TraceFilter, limit: int, order: TraceOrder
) -> list[TraceSummary]:
    validate_limit(limit, MAX_TRACE_LIMIT)
    interval_ns = snapshot.clamp_interval(trace_filter.time_range.resolve_ns())
    column = _SORT_COLUMNS[order]
    # `time_ns` and `duration_ms` are lower bounds. The sort column's rises as traces are found.
    bounds = {
        "time_ns": interval_ns[0],
        "end_ns": interval_ns[1],
        "duration_ms": trace_filter.min_duration_ms or 0,
        "max_ms": math.inf
        if trace_filter.max_duration_ms is None
        else trace_filter.max_duration_ms,
    }
    best: dict[bytes, float] = {}  # trace id: the highest value of the sort column
    for connection in snapshot.connections:
        for series_id in _select_series(connection, trace_filter):
            for trace_id, value in _select_top_spans(connection, series_id, bounds, column, limit):
                best[trace_id] = max(value, best.get(trace_id, value))
            if len(best) >= limit:
                best = dict(heapq.nlargest(limit, best.items(), key=lambda item: item[1]))
                bounds[column] = min(best.values())
    traces = (assemble_trace(_read_spans(snapshot, _IN_TRACE, trace_id)) for trace_id in best)
    return summarize_matches(traces, trace_filter, interval_ns, order)


def _select_series(connection: sqlite3.Connection, trace_filter: TraceFilter) -> list[int]:
    low, high = trace_filter.status_range or (-math.inf, math.inf)
    rows = connection.execute(
        """SELECT id FROM span_series
        WHERE ? IN ('', service) AND ? IN ('', name) AND ? IN ('', route)
        AND http_status BETWEEN ? AND ? AND is_error >= ?""",
        (
            trace_filter.service,
            trace_filter.name,
            trace_filter.route,
            low,
            high,
            trace_filter.error,
        ),
    )
    return [series_id for [series_id] in rows]


def _select_top_spans(
    connection: sqlite3.Connection,
    series_id: int,
    bounds: dict[str, float],
    column: str,
    trace_count: int,
) -> list[tuple[bytes, float]]:
    """Return (trace id, `column`) of the series' top spans, covering `trace_count` traces."""
    row_limit = trace_count * 2
    while True:
        # The inner query reads only the covering index.
        rows = connection.execute(
            f"""SELECT trace_id, {column} FROM spans WHERE id IN (
                SELECT id FROM spans WHERE series_id = :series_id
                AND time_ns >= :time_ns AND time_ns < :end_ns
                AND duration_ms >= :duration_ms AND duration_ms <= :max_ms
                ORDER BY {column} DESC LIMIT :row_limit)""",
            {**bounds, "series_id": series_id, "row_limit": row_limit},
        ).fetchall()
        if len(rows) < row_limit or len({trace_id for trace_id, _ in rows}) >= trace_count:
            return rows
        row_limit *= 8


def _read_spans(snapshot: Snapshot, condition: str, trace_id: bytes) -> list[Span]:
    spans: list[Span] = []
    for connection in snapshot.connections:
        rows = connection.execute(
            f"""SELECT otlp, service FROM spans
            CROSS JOIN span_series ON span_series.id = spans.series_id
            WHERE {condition} AND time_ns >= :cutoff_ns ORDER BY spans.id DESC LIMIT :limit""",
            {
                "trace_id": trace_id,
                "cutoff_ns": snapshot.cutoff_ns,
                "limit": MAX_SPAN_COUNT - len(spans),
            },
        )
        spans += [decode_span(trace_pb2.Span.FromString(otlp), service) for otlp, service in rows]
    return spans
