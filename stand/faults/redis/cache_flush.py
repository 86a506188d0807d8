"""A price import deletes every cached card after each of its batches, not only the changed ones.

All readers of a popular card then miss together. Unlike FLUSHALL, this keeps carts and sessions.
"""

import asyncio
from functools import partial
from typing import Any

from pydantic import Field

from stand.faults.fault import Fault, FaultContext
from stand.faults.redis._common import run_reconnecting

# As in shop/storage/product_cache.py. A flush also deletes the marker of the warm-up.
CARD_PATTERN = "product:*"
WARMUP_MARKER_KEY = "cache:warm"


class CacheFlush(Fault):
    interval_seconds: float = Field(default=5, ge=0.5, le=600)

    async def inject_fault(self, context: FaultContext, undo_data: Any) -> None:
        context.start_task(run_reconnecting(partial(self._flush_periodically, context)))

    async def _flush_periodically(self, context: FaultContext) -> None:
        async with context.servers.connect_redis("price-import") as redis:
            while True:
                keys = [key async for key in redis.scan_iter(CARD_PATTERN, count=1000)]
                await redis.unlink(WARMUP_MARKER_KEY, *keys)
                await asyncio.sleep(self.interval_seconds)
