"""An export has left large keys without a TTL, and Redis has reached `maxmemory`.

The policy is `noeviction`, so Redis serves reads and rejects every write with OOM.
"""

from secrets import token_hex
from typing import Any

from pydantic import Field

from stand.faults.fault import Fault, FaultContext
from stand.faults.redis._common import read_memory_settings, remove_memory_limit, write_settings

MEGABYTE = 2**20
# The limit is this far below the usage, so that closed connections and expired keys do not end it.
EXCESS_MEGABYTES = 8


class MaxMemory(Fault):
    megabytes: int = Field(default=32, ge=2 * EXCESS_MEGABYTES, le=256)  # of the export

    async def prepare_undo(self, context: FaultContext) -> Any:
        async with context.servers.connect_redis() as redis:
            settings = await read_memory_settings(redis)
        return {"settings": settings, "prefix": f"export:{token_hex(4)}:part"}

    async def inject_fault(self, context: FaultContext, undo_data: Any) -> None:
        async with context.servers.connect_redis("order-export") as redis:
            await remove_memory_limit(redis)
            for key in self._list_keys(undo_data["prefix"]):
                await redis.setrange(key, MEGABYTE - 64, "\n")  # with its header, 1 MB
            used_megabytes = (await redis.info("memory"))["used_memory"] // MEGABYTE
            limit = f"{used_megabytes - EXCESS_MEGABYTES}mb"
            await write_settings(redis, {"maxmemory-policy": "noeviction", "maxmemory": limit})

    async def undo_fault(self, context: FaultContext, undo_data: Any) -> None:
        async with context.servers.connect_redis() as redis:
            await redis.delete(*self._list_keys(undo_data["prefix"]))
            await write_settings(redis, undo_data["settings"])

    def _list_keys(self, prefix: str) -> list[str]:
        return [f"{prefix}:{index}" for index in range(self.megabytes)]
