"""The log line of each request, and the latest failures among those lines."""

import time
from collections import deque
from typing import Any

from servicekit.telemetry.logs import log
from servicekit.telemetry.request_context import bind_log_fields

SLOW_REQUEST_MS = 1000
RECENT_FAILURE_COUNT = 30
_OMIT_FIELD = "_omit"


def omit_log_line() -> None:
    """Do not log this request if it succeeds, because the line would reveal an incident's fault."""
    bind_log_fields(**{_OMIT_FIELD: True})


def _is_routine(fields: dict[str, Any]) -> bool:
    """Reads, and an experiment's own requests, which would distract from an incident's signals."""
    return bool(fields["method"] in ("GET", "HEAD") or fields["path"].startswith("/admin/lab/"))


class RequestLog:
    def __init__(self) -> None:
        self.recent_failures: deque[dict[str, Any]] = deque(maxlen=RECENT_FAILURE_COUNT)

    def write_line(
        self, standard_fields: dict[str, Any], extra_fields: dict[str, Any], *, is_traced: bool
    ) -> None:
        """`is_traced` is False for health, metrics and admin routes."""
        status = standard_fields["status"]
        if extra_fields.pop(_OMIT_FIELD, False) and status < 400:
            return
        if is_traced and (status >= 500 or status == 429):
            failure = standard_fields | {"time": time.time(), "error": extra_fields.get("error")}
            self.recent_failures.appendleft(failure)
        if status >= 500:
            write = log.error
        elif not is_traced and status < 400 and _is_routine(standard_fields):
            write = log.debug
        else:
            write = log.warning if standard_fields["duration_ms"] > SLOW_REQUEST_MS else log.info
        write("request", **standard_fields, **extra_fields)
