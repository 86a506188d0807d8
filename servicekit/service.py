"""Assemble a service: its app with logs, metrics, traces, live knobs and admin routes."""

import asyncio
import gc
import os
import re
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response

from servicekit.activity import ActivityMonitor
from servicekit.background import run_background_tasks
from servicekit.config.common import ProcessSettings, TelemetrySettings
from servicekit.config.live_knobs import POLL_SECONDS, LiveKnobs
from servicekit.http.admin import create_admin_router
from servicekit.http.app import create_base_app
from servicekit.http.client import create_http_client
from servicekit.http.responses import JSONResponse
from servicekit.telemetry.logs import configure_logging, log, set_log_level
from servicekit.telemetry.metrics import MetricsEndpoint
from servicekit.telemetry.middleware import RequestMetrics, TelemetryMiddleware
from servicekit.telemetry.request_log import RequestLog
from servicekit.telemetry.traces import configure_tracing, instrument_app, set_tracing_enabled

UNTRACED_PATHS = ("/healthz", "/health", "/readyz", "/metrics", "/admin", "/admin/.*")
EXPORT_TIMEOUT_SECONDS = 5
FINAL_FLUSH_SECONDS = 0.3


def apply_telemetry_settings(settings: TelemetrySettings) -> None:
    set_log_level(settings.log_level)
    set_tracing_enabled(settings.tracing_enabled)


class Service:
    def __init__(
        self, name: str, settings: ProcessSettings, knobs: LiveKnobs[Any], version: str = ""
    ) -> None:
        """A `version` is added to each log line and to each server span."""
        self.name = name
        self.admin_router = create_admin_router(settings.admin_token)
        # One of several worker processes cannot tell that the others are idle too.
        self.activity = ActivityMonitor(can_idle="PROMETHEUS_MULTIPROC_DIR" not in os.environ)
        self._knobs = knobs
        self._exporters = (
            configure_logging(name, settings, version),
            configure_tracing(name, settings, version),
        )
        self._export_client = create_http_client(timeout=EXPORT_TIMEOUT_SECONDS)

    async def flush_telemetry(self) -> None:
        """Make one short attempt to export what is left, before the process ends."""
        flushes = [
            flush(self._export_client)
            for exporter in self._exporters
            for flush in (exporter.flush_to_primary, exporter.flush_to_fallback)
        ]
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*flushes), FINAL_FLUSH_SECONDS)

    def create_app(
        self,
        *routers: APIRouter,
        lifespan: Callable[[], AbstractAsyncContextManager[object]],
        metrics_endpoint: MetricsEndpoint,
        request_metrics: RequestMetrics | None = None,
        extra_untraced_paths: tuple[str, ...] = (),
    ) -> FastAPI:
        """`lifespan` wraps the time in which the app serves requests."""
        request_log = RequestLog()

        @self.admin_router.get("/failures")
        async def list_recent_failures() -> Response:
            """This worker process's latest responses of 5xx or 429, newest first."""
            return JSONResponse(list(request_log.recent_failures))

        @asynccontextmanager
        async def manage_lifespan(_: FastAPI) -> AsyncIterator[None]:
            async with self._export_client:
                async with self._run_background_tasks(metrics_endpoint), lifespan():
                    # gc.freeze() excludes start-up objects from collection. A generation-0
                    # threshold of 20,000 avoids collections triggered by short-lived spans.
                    gc.freeze()
                    gc.set_threshold(20_000)
                    log.info("worker process started", pid=os.getpid())
                    yield
                await self.flush_telemetry()

        app = create_base_app(
            *routers, self.admin_router, title=self.name, lifespan=manage_lifespan
        )

        @app.get("/metrics", tags=["health"], response_class=Response)
        async def get_metrics(request: Request) -> Response:
            body, content_type = metrics_endpoint.render_metrics(request.headers.get("accept", ""))
            return Response(body, headers={"Content-Type": content_type})

        untraced_paths = re.compile("|".join(UNTRACED_PATHS + extra_untraced_paths))
        app.add_middleware(
            TelemetryMiddleware,
            metrics=request_metrics or RequestMetrics(),
            request_log=request_log,
            activity=self.activity,
            on_request=self._take_knob_snapshot,
            untraced_paths=untraced_paths,
        )
        instrument_app(app, untraced_paths)
        return app

    def _take_knob_snapshot(self) -> None:
        if self.activity.is_idle:  # another instance may have changed them since the last poll
            self._knobs.reload_file()
        self._knobs.take_snapshot()

    def _run_background_tasks(self, endpoint: MetricsEndpoint) -> AbstractAsyncContextManager[None]:
        return run_background_tasks(
            *(exporter.run_forever(self._export_client) for exporter in self._exporters),
            self.activity.run_periodically(POLL_SECONDS, self._knobs.reload_file),
            self.activity.run_periodically(1, endpoint.sample_process),
        )
