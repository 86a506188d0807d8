"""Log queries against Loki's HTTP API."""

import asyncio

from stand.telemetry.endpoint import Endpoint, QueryParams
from stand.telemetry.filters import MAX_LOG_LIMIT, MAX_VALUE_COUNT, LogFilter, validate_limit
from stand.telemetry.models import FieldCounts, Histogram, LogRecord
from stand.telemetry.prometheus import Series, parse_series
from stand.telemetry.query_languages import build_count_logql, build_logql
from stand.telemetry.results import build_histogram, plan_buckets
from stand.telemetry.time_range import NS_PER_MS, NS_PER_SECOND


class LokiBackend:
    name = "loki"

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint

    async def search_logs(self, log_filter: LogFilter, limit: int = 100) -> list[LogRecord]:
        start_ns, end_ns = log_filter.time_range.resolve_ns()
        params: QueryParams = [
            ("query", build_logql(log_filter)),
            ("start", start_ns),
            ("end", end_ns),
            ("limit", validate_limit(limit, MAX_LOG_LIMIT)),
            ("direction", "backward"),
        ]
        body = await self._endpoint.get_json("/loki/api/v1/query_range", params)
        records = [
            LogRecord(
                int(time_ns), item["stream"]["service"], item["stream"].get("level", ""), line
            )
            for item in body["data"]["result"]
            for time_ns, line, *_ in item["values"]
        ]
        return sorted(records, key=lambda record: -record.time_ns)

    async def get_histogram(self, log_filter: LogFilter) -> Histogram:
        start_ns, end_ns = log_filter.time_range.resolve_ns()
        buckets = plan_buckets(start_ns, end_ns)

        # The range covers its first and last bucket only in part, so each has its own query.
        async def count_edge_bucket(start: int) -> dict[tuple[int, str], float]:
            first_ns = max(start_ns, start * NS_PER_SECOND)
            last_ns = min(end_ns, (start + buckets.step) * NS_PER_SECOND)
            result = await self._count_in_interval(log_filter, "level", first_ns, last_ns)
            return {(start, item.labels.get("level", "")): item.points[0][1] for item in result}

        parts = await asyncio.gather(
            self._count_whole_buckets(log_filter, buckets[1:-1]),
            *map(count_edge_bucket, {buckets[0], buckets[-1]}),
        )
        return build_histogram(buckets, {key: part[key] for part in parts for key in part})

    async def count_by_field(
        self, log_filter: LogFilter, field: str, limit: int = 10, *, exact: bool = False
    ) -> FieldCounts:
        validate_limit(limit, MAX_VALUE_COUNT)
        start_ns, end_ns = log_filter.time_range.resolve_ns()
        result = await self._count_in_interval(log_filter, field, start_ns, end_ns)
        counts = [(item.labels[field], round(item.points[0][1])) for item in result if item.labels]
        return FieldCounts(field, sorted(counts, key=lambda pair: (-pair[1], pair[0]))[:limit])

    async def _count_in_interval(
        self, log_filter: LogFilter, field: str, start_ns: int, end_ns: int
    ) -> list[Series]:
        query = build_count_logql(log_filter, field, f"{(end_ns - start_ns) // NS_PER_MS}ms")
        # One more series holds the records that do not have the field. `or vector(0)` stops Loki
        # from splitting a range of over an hour into parts, each above its limit of 500 series.
        query = f"topk({MAX_VALUE_COUNT + 1}, {query} or vector(0))"
        params: QueryParams = [("query", query), ("time", end_ns)]
        body = await self._endpoint.get_json("/loki/api/v1/query", params)
        return parse_series(body["data"]["result"])

    async def _count_whole_buckets(
        self, log_filter: LogFilter, buckets: range
    ) -> dict[tuple[int, str], float]:
        if not buckets:
            return {}
        # A point counts the records of the step that ends at its time.
        params: QueryParams = [
            ("query", build_count_logql(log_filter, "level", f"{buckets.step}s")),
            ("start", (buckets[0] + buckets.step) * NS_PER_SECOND),
            ("end", (buckets[-1] + buckets.step) * NS_PER_SECOND),
            ("step", buckets.step),
        ]
        body = await self._endpoint.get_json("/loki/api/v1/query_range", params)
        return {
            (start, series.labels.get("level", "")): count
            for series in parse_series(body["data"]["result"])
            for end, count in series.points
            if (start := round(end) - buckets.step) in buckets
        }
