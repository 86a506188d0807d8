"""Errors of telemetry queries. The command line prints them and exits with 2."""

from stand.errors import StandError
from stand.i18n import _


class QueryError(StandError):
    """A filter or a query is invalid. The message names it."""


class BackendUnavailableError(StandError):
    """A back end is not running, timed out, or sent an unexpected response."""


class TraceNotFoundError(StandError):
    """No span of the trace is stored."""

    def __init__(self, trace_id: str) -> None:
        super().__init__(
            _(
                "trace {trace_id} was not found: it has not arrived yet, was not sampled, or is "
                "older than the retention period",
                trace_id=trace_id,
            )
        )
