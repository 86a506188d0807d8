"""The client of the embedded store, which serves both logs and traces."""

from typing import TypeVar

import msgspec

from stand.telemetry.endpoint import Endpoint, QueryParams
from stand.telemetry.errors import TraceNotFoundError
from stand.telemetry.filters import LogFilter, TraceFilter, parse_trace_id
from stand.telemetry.models import (
    FieldCounts,
    Histogram,
    LogRecord,
    Span,
    TraceOrder,
    TraceSummary,
)

Result = TypeVar("Result")


class EmbeddedBackend:
    name = "embedded"

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint

    async def search_logs(self, log_filter: LogFilter, limit: int = 100) -> list[LogRecord]:
        return await self._run_query(
            list[LogRecord], "logs", [*log_filter.to_params(), ("limit", limit)]
        )

    async def get_histogram(self, log_filter: LogFilter) -> Histogram:
        return await self._run_query(Histogram, "logs/histogram", log_filter.to_params())

    async def count_by_field(
        self, log_filter: LogFilter, field: str, limit: int = 10, *, exact: bool = False
    ) -> FieldCounts:
        options: QueryParams = [("by", field), ("limit", limit), ("exact", int(exact))]
        params = [*log_filter.to_params(), *options]
        return await self._run_query(FieldCounts, "logs/counts", params)

    async def search_traces(
        self, trace_filter: TraceFilter, limit: int = 20, order: TraceOrder = "newest"
    ) -> list[TraceSummary]:
        options: QueryParams = [("limit", limit), ("order", order)]
        return await self._run_query(
            list[TraceSummary], "traces", [*trace_filter.to_params(), *options]
        )

    async def get_trace(self, trace_id: str) -> list[Span]:
        trace_id = parse_trace_id(trace_id)
        if spans := await self._run_query(list[Span], f"traces/{trace_id}", ()):
            return spans
        raise TraceNotFoundError(trace_id)

    async def _run_query(self, result_type: type[Result], path: str, params: QueryParams) -> Result:
        return msgspec.convert(await self._endpoint.get_json(f"/admin/{path}", params), result_type)
