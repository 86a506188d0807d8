"""Runs patterns/waiting_room.lua in Redis, so that all workers share one queue."""

import time
from collections.abc import Callable
from importlib.resources import files

from shop.patterns.waiting_room import TICKET_TTL_SECONDS
from shop.storage.redis import RedisClient

QUEUE_KEY = "waiting:line"


class RedisTicketQueue:
    def __init__(self, redis: RedisClient, clock: Callable[[], float] = time.time) -> None:
        self._clock = clock
        source = (files("shop.patterns") / "waiting_room.lua").read_text(encoding="utf-8")
        self._advance_queue = redis.register_script("waitingroom", source)

    async def get_position(self, client_key: str, rate: float) -> int:
        keys = [QUEUE_KEY, f"waiting:{client_key}"]
        return int(await self._advance_queue(keys, self._clock(), rate, TICKET_TTL_SECONDS))

    async def get_length(self, rate: float) -> int:
        return int(await self._advance_queue([QUEUE_KEY], self._clock(), rate, TICKET_TTL_SECONDS))
