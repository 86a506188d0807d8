"""Trace queries against Tempo's HTTP API."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from stand.telemetry.endpoint import Endpoint, QueryParams
from stand.telemetry.errors import TraceNotFoundError
from stand.telemetry.filters import MAX_TRACE_LIMIT, TraceFilter, parse_trace_id, validate_limit
from stand.telemetry.models import Span, TraceOrder, TraceSummary
from stand.telemetry.otlp import decode_traces_data
from stand.telemetry.query_languages import build_traceql
from stand.telemetry.results import assemble_trace, summarize_matches
from stand.telemetry.time_range import NS_PER_MS, NS_PER_SECOND, TimeRange

PAGE_SIZE = 1000
MAX_SPANS_PER_TRACE = 100  # Tempo's `max_spans_per_span_set`
FETCH_CONCURRENCY = 4  # `max_concurrent_queries` in tempo.yml


class TempoBackend:
    name = "tempo"

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint

    async def search_traces(
        self, trace_filter: TraceFilter, limit: int = 20, order: TraceOrder = "newest"
    ) -> list[TraceSummary]:
        validate_limit(limit, MAX_TRACE_LIMIT)
        interval_ns = trace_filter.time_range.resolve_ns()
        find_ids = self._find_slowest_ids if order == "slowest" else self._find_newest_ids
        traces = await self._fetch_traces(await find_ids(trace_filter, interval_ns, limit))
        return summarize_matches(map(assemble_trace, traces), trace_filter, interval_ns, order)

    async def get_trace(self, trace_id: str) -> list[Span]:
        trace_id = parse_trace_id(trace_id)
        [spans] = await self._fetch_traces([trace_id])
        if not spans:
            raise TraceNotFoundError(trace_id)
        start_ns = min(span.start_ns for span in spans)
        interval_ns = start_ns, max(start_ns, TimeRange().resolve_ns()[1])
        # Tempo compares a link's trace id as text without its leading zeros.
        query = f'{{ link:traceID = "{trace_id.lstrip("0")}" }}'
        linking = await self._search(query, interval_ns)
        traces = await self._fetch_traces(item["traceID"] for item in linking)
        return assemble_trace(spans, (span for trace in traces for span in trace))

    async def _find_newest_ids(
        self, trace_filter: TraceFilter, interval_ns: tuple[int, int], limit: int
    ) -> list[str]:
        query = f"{build_traceql(trace_filter)} with (most_recent=true)"
        matches = _get_matching_spans(await self._search(query, interval_ns), interval_ns)
        starts = {trace_id: max(start for start, _ in spans) for trace_id, spans in matches.items()}
        return sorted(starts, key=lambda trace_id: -starts[trace_id])[:limit]

    async def _find_slowest_ids(
        self, trace_filter: TraceFilter, interval_ns: tuple[int, int], limit: int
    ) -> list[str]:
        """Tempo cannot sort, so raise the minimum duration until all matches fit in one page."""
        durations: dict[str, int] = {}
        while True:
            page = await self._search(build_traceql(trace_filter), interval_ns)
            for trace_id, spans in _get_matching_spans(page, interval_ns).items():
                durations[trace_id] = max(duration for _, duration in spans)
            slowest = sorted(durations, key=lambda trace_id: -durations[trace_id])[:limit]
            threshold_ms = durations[slowest[-1]] / NS_PER_MS if slowest else 0
            if len(page) < PAGE_SIZE or threshold_ms <= (trace_filter.min_duration_ms or 0):
                return slowest
            trace_filter = replace(trace_filter, min_duration_ms=threshold_ms)

    async def _search(self, query: str, interval_ns: tuple[int, int]) -> list[dict[str, Any]]:
        params: QueryParams = [
            ("q", query),
            ("start", interval_ns[0] // NS_PER_SECOND),
            ("end", interval_ns[1] // NS_PER_SECOND + 1),
            ("limit", PAGE_SIZE),
            ("spss", MAX_SPANS_PER_TRACE),
        ]
        return list((await self._endpoint.get_json("/api/search", params)).get("traces", ()))

    async def _fetch_traces(self, trace_ids: Iterable[str]) -> list[list[Span]]:
        semaphore = asyncio.Semaphore(FETCH_CONCURRENCY)

        async def fetch_trace(trace_id: str) -> list[Span]:
            async with semaphore:
                response = await self._endpoint.get_response(
                    f"/api/traces/{trace_id}", accept="application/protobuf"
                )
            return decode_traces_data(response.content) if response.status_code == 200 else []

        return await asyncio.gather(*map(fetch_trace, trace_ids))


def _get_matching_spans(
    page: list[dict[str, Any]], interval_ns: tuple[int, int]
) -> dict[str, list[tuple[int, int]]]:
    """Map trace ids to the (start, duration) of their matching spans, in nanoseconds.

    Tempo takes whole seconds and returns traces that overlap them; this applies the exact interval.
    """
    matches: dict[str, list[tuple[int, int]]] = {}
    for item in page:
        for span in (span for span_set in item["spanSets"] for span in span_set["spans"]):
            start_ns = int(span["startTimeUnixNano"])
            if interval_ns[0] <= start_ns < interval_ns[1]:
                duration_ns = int(span.get("durationNanos", 0))
                matches.setdefault(item["traceID"], []).append((start_ns, duration_ns))
    return matches
