"""The embedded store's HTTP routes: ingest, queries, health and metrics."""

import asyncio
import sqlite3
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TypeVar

from fastapi import APIRouter, FastAPI, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from servicekit.http.admin import create_admin_router, require_access
from servicekit.http.app import create_base_app
from servicekit.http.responses import JSONResponse
from stand.errors import StandError
from stand.telemetry.errors import QueryError
from stand.telemetry.filters import LogFilter, TraceFilter
from stand.telemetry.models import TraceOrder
from stand.telemetry.store import log_queries, trace_queries
from stand.telemetry.store.metrics import StoreMetrics
from stand.telemetry.store.payloads import JSON_TYPE, MAX_BODY_BYTES
from stand.telemetry.store.segment import Signal, Snapshot
from stand.telemetry.store.service import StoreService
from stand.telemetry.store.settings import StoreSettings
from stand.telemetry.store.writer import StoreWriter

AnyFilter = TypeVar("AnyFilter", LogFilter, TraceFilter)


def create_app() -> FastAPI:
    settings, metrics = StoreSettings.from_environment(), StoreMetrics()
    try:
        writer = StoreWriter(
            Path(settings.data_dir, "segments"),
            metrics,
            retention_seconds=settings.telemetry_retention_seconds,
            max_size_bytes=settings.telemetry_max_size_mb * 1024 * 1024,
        )
    except (OSError, sqlite3.Error) as error:
        sys.exit(f"cannot open the store in DATA_DIR={settings.data_dir}: {error}")
    service = StoreService(writer)

    @asynccontextmanager
    async def run_store(_: FastAPI) -> AsyncIterator[None]:
        retention_task = asyncio.create_task(service.enforce_limits_periodically())
        yield
        retention_task.cancel()
        service.close()

    app = create_base_app(
        _create_ingest_router(service, metrics),
        _create_query_router(service, settings.admin_token),
        max_body_bytes=MAX_BODY_BYTES,
        title="telemetry",
        lifespan=run_store,
        openapi_url=None,
    )

    @app.exception_handler(StandError)
    async def handle_query_error(_: Request, error: StandError) -> Response:
        return JSONResponse({"detail": str(error)}, 400 if isinstance(error, QueryError) else 503)

    @app.get("/metrics")
    async def get_metrics() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return app


def _create_ingest_router(service: StoreService, metrics: StoreMetrics) -> APIRouter:
    # Services send without a token, as they do to Loki and Tempo. Foreign pages are still rejected.
    router = APIRouter(dependencies=[require_access(admin_token="")])

    async def ingest_request(signal: Signal, request: Request) -> str:
        """Return the request's media type."""
        content_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        encoding = request.headers.get("content-encoding", "").lower()
        try:
            await service.ingest_body(signal, request.stream(), content_type, encoding)
        except HTTPException as error:
            metrics.rejected.labels(signal, error.status_code).inc()
            raise
        except ClientDisconnect:
            metrics.rejected.labels(signal, 400).inc()
            raise HTTPException(400, "the client disconnected before the body ended") from None
        return content_type

    @router.post("/loki/api/v1/push", status_code=204)
    async def push_logs(request: Request) -> None:
        await ingest_request("logs", request)

    @router.post("/v1/traces")
    async def export_spans(request: Request) -> Response:
        content_type = await ingest_request("spans", request)
        # An empty `ExportTraceServiceResponse`, in the request's encoding.
        return Response(b"{}" if content_type == JSON_TYPE else b"", media_type=content_type)

    return router


def _parse_filter(filter_type: type[AnyFilter], request: Request, *options: str) -> AnyFilter:
    """Parse the query parameters other than the route's own `options`."""
    pairs = request.query_params.multi_items()
    return filter_type.from_params(pair for pair in pairs if pair[0] not in options)


def _create_query_router(service: StoreService, admin_token: str) -> APIRouter:
    router = create_admin_router(admin_token)

    async def run_query(query: Callable[[Snapshot], object]) -> Response:
        return Response(await service.run_query(query), media_type=JSON_TYPE)

    @router.get("/logs")
    async def search_logs(request: Request, limit: int = 100) -> Response:
        log_filter = _parse_filter(LogFilter, request, "limit")
        return await run_query(lambda data: log_queries.search_logs(data, log_filter, limit))

    @router.get("/logs/histogram")
    async def get_histogram(request: Request) -> Response:
        log_filter = _parse_filter(LogFilter, request)
        return await run_query(lambda data: log_queries.get_histogram(data, log_filter))

    @router.get("/logs/counts")
    async def count_by_field(
        request: Request, by: str, limit: int = 10, exact: bool = False
    ) -> Response:
        log_filter = _parse_filter(LogFilter, request, "by", "limit", "exact")
        return await run_query(
            lambda data: log_queries.count_by_field(data, log_filter, by, limit, exact=exact)
        )

    @router.get("/traces")
    async def search_traces(
        request: Request, limit: int = 20, order: TraceOrder = "newest"
    ) -> Response:
        trace_filter = _parse_filter(TraceFilter, request, "limit", "order")
        return await run_query(
            lambda data: trace_queries.search_traces(data, trace_filter, limit, order)
        )

    @router.get("/traces/{trace_id}")
    async def get_trace(trace_id: str) -> Response:
        return await run_query(lambda data: trace_queries.get_trace(data, trace_id))

    return router
