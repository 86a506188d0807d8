"""/readyz. It does not use the request pool: an exhausted pool means busy, not unavailable."""

import asyncio
from collections.abc import Awaitable

from fastapi import APIRouter, Response

from servicekit.http.responses import JSONResponse
from shop.domain.errors import DatabaseError, StorageError
from shop.patterns.graceful_shutdown import GracefulShutdown, ShuttingDownError
from shop.storage.health import StorageHealth
from shop.storage.request_database import RequestDatabase

CHECK_TIMEOUT_SECONDS = 1


def create_readiness_router(
    request_database: RequestDatabase, health: StorageHealth, shutdown: GracefulShutdown
) -> APIRouter:
    router = APIRouter(tags=["health"])

    async def check_postgres() -> None:
        if not request_database.is_migrated:
            raise DatabaseError
        await health.check_postgres()

    @router.get("/readyz")
    async def get_readiness() -> Response:
        if shutdown.is_draining:
            raise ShuttingDownError
        checks = {"postgres": check_postgres(), "redis": health.check_redis()}
        results = await asyncio.gather(*map(_is_successful, checks.values()))
        if unavailable := [name for name, is_up in zip(checks, results, strict=True) if not is_up]:
            return JSONResponse({"detail": {"unavailable": unavailable}}, 503)
        return JSONResponse({"status": "ready"})

    return router


async def _is_successful(check: Awaitable[None]) -> bool:
    try:
        async with asyncio.timeout(CHECK_TIMEOUT_SECONDS):
            await check
    except (StorageError, TimeoutError):
        return False
    return True
