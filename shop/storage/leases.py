"""Leases. A lease is a Redis key that its holder renews, so it expires when the holder crashes."""

from shop.storage.redis import RedisClient

LEASE_TTL_MS = 4000
RENEWAL_INTERVAL_SECONDS = 1

RENEW_LEASES = "for _, key in ipairs(KEYS) do redis.call('PEXPIRE', key, ARGV[1]) end"


class LeaseManager:
    def __init__(self, redis: RedisClient) -> None:
        self._redis = redis
        self._renew_leases = redis.register_script("PEXPIRE", RENEW_LEASES)
        self.held_keys: set[str] = set()

    async def try_acquire(self, key: str) -> bool:
        if key in self.held_keys:
            return False
        if not await self._redis.execute_command("SET", key, 1, "NX", "PX", LEASE_TTL_MS):
            return False
        self.held_keys.add(key)
        return True

    async def release_lease(self, key: str) -> None:
        try:
            await self._redis.execute_command("DEL", key)
        finally:
            self.held_keys.discard(key)

    async def renew_leases(self) -> None:
        if self.held_keys:
            await self._renew_leases(list(self.held_keys), LEASE_TTL_MS)
