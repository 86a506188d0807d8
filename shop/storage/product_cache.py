"""Product cards in Redis. Only this module knows their keys, and only it invalidates them."""

import time
from collections.abc import Callable, Collection

from shop.patterns.stale_on_error import STALE_TTL_SECONDS, StaleCopy
from shop.storage.redis import RedisClient

KEY_PREFIX = "product:"
STALE_KEY_PREFIX = f"stale:{KEY_PREFIX}"
WARMUP_MARKER_KEY = "cache:warm"

DELETE_MATCHING = "for _, key in ipairs(redis.call('KEYS', ARGV[1])) do redis.call('DEL', key) end"


class ProductCache:
    def __init__(self, redis: RedisClient, clock: Callable[[], float] = time.time) -> None:
        self._redis = redis
        self._clock = clock
        self._delete_matching = redis.register_script("DEL", DELETE_MATCHING)

    async def get_card(self, product_id: int) -> bytes | None:
        card: bytes | None = await self._redis.execute_command("GET", f"{KEY_PREFIX}{product_id}")
        return card

    async def set_card(self, product_id: int, card: bytes, ttl_seconds: float) -> None:
        ttl_ms = max(1, round(ttl_seconds * 1000))
        await self._redis.execute_command("SET", f"{KEY_PREFIX}{product_id}", card, "PX", ttl_ms)

    # DELIBERATE-FLAW 5: only a purchase calls this, so any other change of a product is not
    # visible until its card expires. Cure: a shorter cache_ttl.
    async def invalidate_cards(self, product_ids: Collection[int]) -> None:
        """Delete the cards. Stale copies stay, as the fallback for a database failure."""
        if product_ids:
            keys = (f"{KEY_PREFIX}{product_id}" for product_id in product_ids)
            await self._redis.execute_command("DEL", *keys)

    async def invalidate_all_cards(self) -> None:
        await self._delete_matching([], f"{KEY_PREFIX}*")

    async def get_stale_copy(self, product_id: int) -> StaleCopy | None:
        stored = await self._redis.execute_command("GET", f"{STALE_KEY_PREFIX}{product_id}")
        if stored is None:
            return None
        stored_at, card = stored.split(b" ", 1)
        return StaleCopy(card, age_seconds=max(0, self._clock() - float(stored_at)))

    async def set_stale_copy(self, product_id: int, card: bytes) -> None:
        key, stored = f"{STALE_KEY_PREFIX}{product_id}", b"%f %b" % (self._clock(), card)
        await self._redis.execute_command("SET", key, stored, "EX", STALE_TTL_SECONDS)

    async def set_warmup_marker(self) -> bool:
        """Return True if the marker was absent."""
        return bool(await self._redis.execute_command("SET", WARMUP_MARKER_KEY, 1, "NX"))
