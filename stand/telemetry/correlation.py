"""Searches that cross from logs to traces."""

from stand.telemetry.errors import QueryError, TraceNotFoundError
from stand.telemetry.filters import MAX_LOG_LIMIT, MAX_TRACE_LIMIT, LogFilter, validate_limit
from stand.telemetry.models import TraceOrder, TraceSummary
from stand.telemetry.protocols import LogBackend, TraceBackend
from stand.telemetry.results import sort_summaries, summarize_trace


async def search_traces_by_logs(
    logs: LogBackend, traces: TraceBackend, log_filter: LogFilter, limit: int, order: TraceOrder
) -> list[TraceSummary]:
    """Find the traces of the newest `MAX_LOG_LIMIT` matching log records.

    This serves the filters that spans do not have, such as `request_id`. A summary's `duration_ms`
    is the record's.
    """
    validate_limit(limit, MAX_TRACE_LIMIT)
    durations: dict[str, float] = {}
    for record in await logs.search_logs(log_filter, MAX_LOG_LIMIT):
        if record.trace_id:
            durations[record.trace_id] = max(
                record.duration_ms or 0, durations.get(record.trace_id, 0)
            )
    trace_ids = list(durations)
    if order == "slowest":
        trace_ids.sort(key=lambda trace_id: -durations[trace_id])
    summaries = []
    for trace_id in trace_ids[:limit]:
        try:
            summaries.append(summarize_trace(await traces.get_trace(trace_id), durations[trace_id]))
        except (TraceNotFoundError, QueryError):
            continue  # the spans have not arrived yet, or the field is not a trace id
    return sort_summaries(summaries, order)
