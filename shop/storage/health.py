"""Checks that each server can do the shop's work, which a successful connection does not prove."""

from shop.storage.database import Database
from shop.storage.redis import RedisClient

# Reads no row, but fails on a read-only server, a missing table or column and a missing
# privilege, and blocks while one of the tables is locked.
CHECK_TABLES = """SELECT c.name, p.name, p.price, p.category_id, p.stock, u.email, u.password_hash,
        o.user_id, o.status, o.total, o.created_at, i.order_id, i.product_id, i.qty, i.price,
        k.stash_id
    FROM categories c, products p, users u, orders o, order_items i, checkouts k
    WHERE false FOR UPDATE"""
# XX makes it write nothing, but it fails like any write: at maxmemory, on a replica, and after a
# failed save. PING succeeds in those states.
CHECK_WRITE = "redis.call('SET', KEYS[1], 1, 'XX')"


class StorageHealth:
    """Each check raises StorageError if its server is not usable."""

    def __init__(self, database: Database, redis: RedisClient) -> None:
        self._database = database
        self._check_write = redis.register_script("SET", CHECK_WRITE)

    async def check_postgres(self) -> None:
        async with self._database.acquire_connection() as connection:
            await connection.execute(CHECK_TABLES)

    async def check_redis(self) -> None:
        await self._check_write(["readiness"])
