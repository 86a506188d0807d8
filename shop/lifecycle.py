"""Startup and shutdown of the shop's process."""

import asyncio
import os
import signal
from collections.abc import Awaitable, Callable

from servicekit.telemetry.logs import log
from shop.domain.errors import DatabaseError
from shop.patterns.graceful_shutdown import GracefulShutdown
from shop.storage.database import Database
from shop.storage.migrate import ForeignSchemaError, apply_migrations

KILLED_EXIT_CODE = 128 + signal.SIGKILL


async def try_migrate(database: Database) -> bool:
    """Migrate and seed. Return False if PostgreSQL is unavailable: the shop starts without it."""
    try:
        await apply_migrations(database)
    except DatabaseError:
        return False
    except ForeignSchemaError as error:
        log.error("cannot prepare the database at DATABASE_URL", error=str(error))
        os._exit(1)
    database.pool.close_idle_connections()  # the seed's server process keeps its sort memory
    return True


async def drain_on_sigterm(
    shutdown: GracefulShutdown,
    get_grace_seconds: Callable[[], float],
    flush_telemetry: Callable[[], Awaitable[None]],
    end_long_polls: Callable[[], None],
) -> None:
    """Drain before uvicorn receives the signal, because uvicorn closes the port immediately."""
    loop, received = asyncio.get_running_loop(), asyncio.Event()
    uvicorn_handler = signal.signal(
        signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(received.set)
    )
    await received.wait()
    end_long_polls()
    grace_seconds = get_grace_seconds()
    log.info("shutting down", grace_seconds=grace_seconds)
    if interrupted_count := await shutdown.drain_requests(grace_seconds):
        log.error("killed with orders in flight", cut_off=interrupted_count)
        await flush_telemetry()
        os._exit(KILLED_EXIT_CODE)  # like an orchestrator's SIGKILL: no cleanup runs
    signal.signal(signal.SIGTERM, uvicorn_handler)
    signal.raise_signal(signal.SIGTERM)
