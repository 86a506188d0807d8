"""The FastAPI application that every service of the stand starts from."""

from typing import Any

from fastapi import APIRouter, FastAPI, Response

from servicekit.http.limits import MAX_BODY_BYTES, BodyLimitMiddleware
from servicekit.http.responses import JSONResponse, register_error_handlers


def create_base_app(
    *routers: APIRouter, max_body_bytes: int = MAX_BODY_BYTES, **options: Any
) -> FastAPI:
    """Return an app with `routers`, the body limit, JSON errors and the health routes.

    Routes are matched in order, so pass the busiest router first. `options` are FastAPI's.
    """
    # FastAPI's own telemetry would duplicate the server span and the request metrics.
    app = FastAPI(telemetry={"tracing": False, "metrics": False, "logs": False}, **options)
    app.add_middleware(BodyLimitMiddleware, max_bytes=max_body_bytes)
    register_error_handlers(app)
    # Not `include_router`: a flat list is cheaper to match, and each request is matched twice.
    app.router.routes[:0] = [route for router in routers for route in router.routes]
    for path in ("/healthz", "/health"):
        app.get(path, tags=["health"])(check_health)
        app.head(path, include_in_schema=False)(check_health)
    return app


async def check_health() -> Response:
    """The process is running. It says nothing about its dependencies."""
    return JSONResponse({"status": "ok"})
