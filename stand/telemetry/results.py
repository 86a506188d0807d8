"""Assembly of query results, shared by the back ends so that they agree."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from stand.telemetry.filters import TraceFilter
from stand.telemetry.models import (
    Histogram,
    HistogramBucket,
    Span,
    SpanLink,
    TraceOrder,
    TraceSummary,
)
from stand.telemetry.time_range import NS_PER_MS, NS_PER_SECOND

MAX_BUCKET_COUNT = 90
_STEPS_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 10_800, 21_600)
_DAY_SECONDS = 86_400


def plan_buckets(start_ns: int, end_ns: int) -> range:
    """Return the start, in Unix seconds, of each histogram bucket that overlaps the interval."""
    start, end = start_ns // NS_PER_SECOND, -(-end_ns // NS_PER_SECOND)
    min_step = (end - start) / MAX_BUCKET_COUNT
    whole_days = _DAY_SECONDS * (int(min_step // _DAY_SECONDS) + 1)
    step = next((step for step in _STEPS_SECONDS if step >= min_step), whole_days)
    return range(start - start % step, end, step)


def build_histogram(
    buckets: range, counts: Mapping[tuple[int, str], float], *, is_estimate: bool = False
) -> Histogram:
    """`counts` is keyed by (bucket start, level)."""
    by_start: dict[int, dict[str, int]] = defaultdict(dict)
    for (start, level), count in sorted(counts.items()):
        if count:
            by_start[start][level] = round(count)
    filled = [HistogramBucket(start, by_start[start]) for start in buckets]
    return Histogram(buckets.step, filled, is_estimate)


def assemble_trace(spans: Iterable[Span], linking_spans: Iterable[Span] = ()) -> list[Span]:
    """Sort the spans, drop those delivered twice, and fill in `linked_from`."""
    sources: dict[SpanLink, dict[SpanLink, None]] = defaultdict(dict)
    for source in sorted(linking_spans, key=lambda span: span.start_ns):
        for target in source.links:
            sources[target][SpanLink(source.trace_id, source.span_id)] = None
    unique = {SpanLink(span.trace_id, span.span_id): span for span in spans}
    linked = (
        replace(span, linked_from=tuple(sources[key])) if key in sources else span
        for key, span in unique.items()
    )
    return sorted(linked, key=lambda span: (span.start_ns, -span.end_ns, span.span_id))


def summarize_trace(spans: Sequence[Span], duration_ms: float) -> TraceSummary:
    """`spans` is a non-empty result of `assemble_trace`."""
    span_ids = {span.span_id for span in spans}
    root = next((span for span in spans if span.parent_span_id not in span_ids), spans[0])
    return TraceSummary(
        trace_id=root.trace_id,
        start_ns=spans[0].start_ns,
        name=root.name,
        service=root.service,
        http_status=root.http_status,
        duration_ms=duration_ms,
        trace_duration_ms=(max(span.end_ns for span in spans) - spans[0].start_ns) / NS_PER_MS,
        span_count=len(spans),
        error_count=sum(span.is_error for span in spans),
    )


def summarize_matches(
    traces: Iterable[Sequence[Span]],
    trace_filter: TraceFilter,
    interval_ns: tuple[int, int],
    order: TraceOrder,
) -> list[TraceSummary]:
    """Summarize and sort the traces that have a matching span that starts in the interval."""
    summaries = []
    for spans in traces:
        durations = [
            span.duration_ms
            for span in spans
            if interval_ns[0] <= span.start_ns < interval_ns[1] and trace_filter.matches_span(span)
        ]
        if durations:
            summaries.append(summarize_trace(spans, max(durations)))
    return sort_summaries(summaries, order)


def sort_summaries(summaries: Iterable[TraceSummary], order: TraceOrder) -> list[TraceSummary]:
    newest = sorted(summaries, key=lambda summary: (-summary.start_ns, summary.trace_id))
    return newest if order == "newest" else sorted(newest, key=lambda item: -item.duration_ms)
