"""The middleware that gives each request its id, metrics and log line.

It runs inside the server span, which opentelemetry-instrumentation-fastapi creates.
"""

import re
import time
from collections.abc import Callable
from http import HTTPMethod
from random import getrandbits

from opentelemetry.trace import StatusCode, get_current_span
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from structlog.contextvars import bind_contextvars, clear_contextvars

from servicekit.activity import ActivityMonitor
from servicekit.telemetry.request_context import start_request_context
from servicekit.telemetry.request_log import RequestLog
from servicekit.telemetry.traces import get_trace_id

_METHODS = frozenset(HTTPMethod.__members__)
_REQUEST_ID = re.compile(rb"[ -~]{1,200}")


class RequestMetrics:
    """A service's own request metrics. This base class records none."""

    def record_start(self) -> None:
        pass

    def record_finish(
        self, method: str, route: str, status: int, seconds: float, trace_id: str | None
    ) -> None:
        pass


class TelemetryMiddleware:
    def __init__(
        self,
        app: ASGIApp,
        *,
        metrics: RequestMetrics,
        request_log: RequestLog,
        activity: ActivityMonitor,
        on_request: Callable[[], None],
        untraced_paths: re.Pattern[str],
    ) -> None:
        self._app = app
        self._metrics = metrics
        self._request_log = request_log
        self._activity = activity
        self._on_request = on_request
        self._untraced_paths = untraced_paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        started_at = time.perf_counter()
        self._on_request()
        is_traced = not self._untraced_paths.fullmatch(scope["path"])
        # Label values come from closed sets only, or a client could create time series at will.
        method = scope["method"] if scope["method"] in _METHODS else "other"
        span = get_current_span()
        request_id, trace_id = _get_request_id(scope), get_trace_id(span)
        ids = {"request_id": request_id} | ({"trace_id": trace_id} if trace_id else {})
        clear_contextvars()
        bind_contextvars(**ids)
        context = start_request_context()
        context.fields["client"] = scope["client"][0] if scope.get("client") else None
        context.headers.append((b"x-request-id", request_id.encode()))
        status = 0

        async def send_response(message: Message) -> None:
            nonlocal status
            if message["type"] != "http.response.start":
                return await send(message)
            status = message["status"]
            message["headers"] = [*message["headers"], *context.headers]
            await send(message)
            # The span ends with the body, so this is the last moment to change it.
            if status >= 500:
                span.set_status(StatusCode.ERROR, context.fields.get("error"))
            if "route" not in scope:
                span.update_name(f"{method} other")

        is_activity = is_traced or method != "GET"  # not a probe, a scrape or a poll
        if is_activity:
            self._activity.record_request_start()
        if is_traced:
            self._metrics.record_start()
        try:
            await self._app(scope, receive, send_response)
        except Exception as error:
            context.fields.update(error="internal error", exc_info=error)
            if not status:
                await JSONResponse({"detail": "internal error"}, 500)(scope, receive, send_response)
        finally:
            if is_activity:
                self._activity.record_request_finish()
            seconds, status = time.perf_counter() - started_at, status or 500
            route = getattr(scope.get("route"), "path", "other")
            if is_traced:
                self._metrics.record_finish(method, route, status, seconds, trace_id)
            standard_fields = {
                "method": method,
                "route": route,
                "path": scope["path"][:200],
                "status": status,
                "duration_ms": round(seconds * 1000, 2),
                **ids,
            }
            self._request_log.write_line(standard_fields, context.fields, is_traced=is_traced)


def _get_request_id(scope: Scope) -> str:
    """Return the client's X-Request-ID if it is valid, or else a new id."""
    value: bytes = dict(scope["headers"]).get(b"x-request-id", b"")
    return value.decode() if _REQUEST_ID.fullmatch(value) else f"{getrandbits(128):032x}"
