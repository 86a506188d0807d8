"""The query interface. Every method may raise `QueryError` or `BackendUnavailableError`."""

from typing import Protocol

from stand.telemetry.filters import LogFilter, TraceFilter
from stand.telemetry.models import (
    FieldCounts,
    Histogram,
    LogRecord,
    Span,
    TraceOrder,
    TraceSummary,
)


class LogBackend(Protocol):
    name: str  # "embedded" or "loki"

    async def search_logs(self, log_filter: LogFilter, limit: int = 100) -> list[LogRecord]:
        """Return the newest `limit` matching records, newest first."""

    async def get_histogram(self, log_filter: LogFilter) -> Histogram:
        """Count the matching records by time and level."""

    async def count_by_field(
        self, log_filter: LogFilter, field: str, limit: int = 10, *, exact: bool = False
    ) -> FieldCounts:
        """Count the matching records that have `field`, by its value.

        Without `exact`, a back end may estimate the counts of a large result from a sample.
        """


class TraceBackend(Protocol):
    name: str  # "embedded" or "tempo"

    async def search_traces(
        self, trace_filter: TraceFilter, limit: int = 20, order: TraceOrder = "newest"
    ) -> list[TraceSummary]:
        """Return the newest or the slowest `limit` matching traces, in that order."""

    async def get_trace(self, trace_id: str) -> list[Span]:
        """Return the spans by start time, with `linked_from`, or raise `TraceNotFoundError`."""
