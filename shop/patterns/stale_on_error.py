"""Degradation: stale on error.

Problem: while the database is unavailable, a card that expired a second ago becomes an error.

Rule: keep a second copy of each card for a day. When the database fails, or does not respond
within a second, serve that copy and mark it as stale. A slow read continues in the background, and
refreshes the cache if it completes.

Signals: cards return 200 with `"stale": true` and an `Age` header while the product list fails;
`shop_cache_stale_age_seconds`; log field `stale_age_s`.
"""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from shop.domain.errors import DatabaseError

STALE_TTL_SECONDS = 86_400
FRESH_TIMEOUT_SECONDS = 1


@dataclass(frozen=True)
class StaleCopy:
    value: bytes
    age_seconds: float


class StaleOnError:
    def __init__(self) -> None:
        # The event loop keeps only weak references to tasks.
        self._tasks: set[asyncio.Task[bytes]] = set()

    async def load_with_fallback(
        self,
        load_fresh: Callable[[], Coroutine[Any, Any, bytes]],
        load_stale: Callable[[], Awaitable[StaleCopy | None]],
    ) -> bytes | StaleCopy:
        """Return the fresh value, or the stale copy if `load_fresh` fails or is slow."""
        task = asyncio.create_task(load_fresh())
        self._tasks.add(task)
        task.add_done_callback(self._on_task_done)
        await asyncio.wait([task], timeout=FRESH_TIMEOUT_SECONDS)
        needs_fallback = not task.done() or isinstance(task.exception(), DatabaseError)
        if needs_fallback and (stale_copy := await load_stale()):
            return stale_copy
        return await task

    def _on_task_done(self, task: asyncio.Task[bytes]) -> None:
        self._tasks.remove(task)
        if not task.cancelled():
            task.exception()  # marks the error as retrieved, in case the stale copy was served
