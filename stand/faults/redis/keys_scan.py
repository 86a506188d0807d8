"""Another team's service shares the shop's Redis, and looks up its keys with KEYS.

KEYS reads the whole keyspace, and Redis executes one command at a time, so every other client
waits. The service has its own ACL user, reconnects when it is killed, and reloads lost data.
"""

import time
from functools import partial
from random import randrange
from secrets import token_hex
from typing import Any

from pydantic import Field
from redis.asyncio import Redis

from stand.faults.fault import Fault, FaultContext
from stand.faults.redis._common import (
    read_memory_settings,
    remove_memory_limit,
    run_reconnecting,
    write_settings,
)

SERVICE_NAME = "recommender"
KEYS_PER_SCRIPT = 2000  # few enough to stay out of the slow log
MAX_PIPELINE_LENGTH = 200
# ARGV: the prefix, the first and the last index.
SET_KEYS = "for i = ARGV[2], ARGV[3] do redis.call('SET', ARGV[1] .. ':' .. i, 1) end"
DELETE_KEYS = "for i = ARGV[2], ARGV[3] do redis.call('DEL', ARGV[1] .. ':' .. i) end"


class KeysScan(Fault):
    key_count: int = Field(default=300_000, ge=1000, le=1_000_000)
    # How long one pipeline of lookups blocks Redis. Its length adapts to the machine's speed.
    block_seconds: float = Field(default=0.5, ge=0.01, le=5)

    async def prepare_undo(self, context: FaultContext) -> Any:
        async with context.servers.connect_redis() as redis:
            settings, users = await read_memory_settings(redis), await redis.acl_users()
        suffix = token_hex(3)
        user = f"{SERVICE_NAME}-{suffix}" if SERVICE_NAME in users else SERVICE_NAME
        return {"settings": settings, "user": user, "prefix": f"viewed:{suffix}"}

    async def inject_fault(self, context: FaultContext, undo_data: Any) -> None:
        service = _Service(self, context, undo_data["user"], undo_data["prefix"])
        await service.provision_server()
        context.start_task(run_reconnecting(service.run_lookups))

    async def undo_fault(self, context: FaultContext, undo_data: Any) -> None:
        async with context.servers.connect_redis() as redis:
            await redis.acl_deluser(undo_data["user"])  # also closes its connections
            await _run_in_batches(redis, DELETE_KEYS, undo_data["prefix"], self.key_count)
            await write_settings(redis, undo_data["settings"])


class _Service:
    def __init__(self, fault: KeysScan, context: FaultContext, user: str, prefix: str) -> None:
        self._fault, self._user, self._prefix = fault, user, prefix
        self._connect = partial(context.servers.connect_redis, SERVICE_NAME)
        self._password = token_hex(16)
        self._server_id = ""

    async def provision_server(self) -> None:
        """Once for each start of Redis, as an ACL file would. A student's ACL change stays."""
        async with self._connect() as redis:
            server_id = (await redis.info("server"))["run_id"]
            if server_id != self._server_id:
                await remove_memory_limit(redis)
                await redis.acl_setuser(
                    self._user,
                    enabled=True,
                    passwords=[f"+{self._password}"],
                    commands=["+@all"],
                    keys=[f"{self._prefix}:*"],
                )
                await self._load_missing_keys(redis)
                self._server_id = server_id

    async def run_lookups(self) -> None:
        await self.provision_server()
        lookup_count = 1
        async with self._connect(username=self._user, password=self._password) as redis:
            while True:
                pipeline = redis.pipeline(transaction=False)
                for _ in range(lookup_count):
                    pipeline.keys(f"viewed:*:{randrange(self._fault.key_count)}")
                started_at = time.monotonic()
                results = await pipeline.execute()
                lookup_seconds = (time.monotonic() - started_at) / lookup_count
                fitting_count = round(self._fault.block_seconds / lookup_seconds)
                lookup_count = min(max(1, fitting_count), MAX_PIPELINE_LENGTH)
                if not any(results):
                    await self._load_missing_keys(redis)

    async def _load_missing_keys(self, redis: Redis) -> None:
        await _run_in_batches(redis, SET_KEYS, self._prefix, self._fault.key_count)


async def _run_in_batches(redis: Redis, script: str, prefix: str, key_count: int) -> None:
    for first in range(0, key_count, KEYS_PER_SCRIPT):
        last = min(first + KEYS_PER_SCRIPT, key_count) - 1
        await redis.eval(script, 0, prefix, first, last)
