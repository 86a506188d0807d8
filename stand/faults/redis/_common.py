"""What the faults of Redis share."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import cast

from redis import RedisError
from redis.asyncio import Redis

RECONNECT_DELAY_SECONDS = 1
CANCEL_INTERVAL_SECONDS = 0.1


async def read_memory_settings(redis: Redis) -> dict[str, str]:
    return cast(dict[str, str], await redis.config_get("maxmemory", "maxmemory-policy"))


async def write_settings(redis: Redis, settings: dict[str, str]) -> None:
    """One CONFIG SET, which is atomic."""
    await redis.config_set(*(word for pair in settings.items() for word in pair))


async def remove_memory_limit(redis: Redis) -> None:
    """Call this before adding keys: under a student's limit they could evict carts and sessions."""
    await redis.config_set("maxmemory", "0")


async def run_reconnecting(run_job: Callable[[], Awaitable[None]]) -> None:
    """Run a job again whenever Redis rejects or disconnects it, as a supervised client would."""
    task = asyncio.create_task(_repeat_job(run_job))
    try:
        await asyncio.shield(task)
    finally:
        # redis-py sends with `asyncio.wait_for`, which can swallow a cancellation in Python 3.11.
        while task.cancel():
            await asyncio.wait([task], timeout=CANCEL_INTERVAL_SECONDS)


async def _repeat_job(run_job: Callable[[], Awaitable[None]]) -> None:
    while True:
        with suppress(RedisError, OSError):
            await run_job()
        await asyncio.sleep(RECONNECT_DELAY_SECONDS)
