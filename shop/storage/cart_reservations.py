"""Cart reservations: after a crash at any point, a buyer has either the order or the cart.

Redis and PostgreSQL cannot commit together. So an order does not delete the cart: it renames the
cart to a reservation, and its transaction writes the reservation's id to the `checkouts` table. If
the shop crashes, the reservation's lease expires, and that table shows whether the order was
committed or the cart must be restored. In Redis keys and SQL a reservation is called a `stash`.
"""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple
from uuid import uuid4

from prometheus_client import Counter

from servicekit.telemetry.logs import log
from shop.domain.errors import CartEmptyError, CommitUnknownError, RedisUnavailableError
from shop.domain.orders import Quantities
from shop.storage.carts import CART_TTL_SECONDS, get_cart_key, parse_quantities
from shop.storage.database import Database
from shop.storage.leases import LEASE_TTL_MS, LeaseManager
from shop.storage.product_cache import ProductCache
from shop.storage.redis import RedisClient

RECOVERY_INTERVAL_SECONDS = 1
RECOVERY_TIMEOUT_SECONDS = 3
INDEX_KEY = "stashes"  # a hash of reservation id to user id

RECOVERED_CARTS = Counter(
    "shop_carts_recovered_total", "Carts restored after an interrupted order."
)

# In these three scripts KEYS is a _ReservationKeys, and ARGV[1] is the reservation id.
RESERVE_CART = """
    local items = redis.call('HGETALL', KEYS[1])
    if #items == 0 then return items end
    redis.call('HSET', KEYS[4], ARGV[1], ARGV[2])
    redis.call('SET', KEYS[3], 1, 'PX', ARGV[3])
    redis.call('RENAME', KEYS[1], KEYS[2])
    redis.call('PERSIST', KEYS[2])
    return items
"""
RESTORE_CART = f"""
    local items = redis.call('HGETALL', KEYS[2])
    for i = 1, #items, 2 do
        if items[i + 1]:match('^[1-9]%d*$') then
            redis.call('HINCRBY', KEYS[1], items[i], items[i + 1])
        end
    end
    redis.call('EXPIRE', KEYS[1], {CART_TTL_SECONDS})
    redis.call('DEL', KEYS[2], KEYS[3])
    return redis.call('HDEL', KEYS[4], ARGV[1])
"""
COMMIT_RESERVATION = """
    redis.call('DEL', KEYS[2], KEYS[3])
    redis.call('HDEL', KEYS[4], ARGV[1])
"""
# Returns {reservation id, user id} for each reservation whose lease has expired.
FIND_ABANDONED = """
    local index, abandoned = redis.call('HGETALL', KEYS[1]), {}
    for i = 1, #index, 2 do
        if redis.call('EXISTS', 'lease:' .. index[i]) == 0 then
            table.insert(abandoned, {index[i], index[i + 1]})
        end
    end
    return abandoned
"""


@dataclass(frozen=True)
class CartReservation:
    id: str
    user_id: int
    quantities: Quantities


class _ReservationKeys(NamedTuple):
    cart: str
    reservation: str
    lease: str
    reservation_index: str = INDEX_KEY


def _get_keys(reservation_id: str, user_id: int) -> _ReservationKeys:
    return _ReservationKeys(
        get_cart_key(user_id), f"stash:{reservation_id}", f"lease:{reservation_id}"
    )


class CartReservations:
    def __init__(
        self,
        redis: RedisClient,
        leases: LeaseManager,
        product_cache: ProductCache,
        maintenance_database: Database,
    ) -> None:
        self._redis = redis
        self._leases = leases
        self._product_cache = product_cache
        self._database = maintenance_database
        self._reserve_cart = redis.register_script("DEL", RESERVE_CART)
        self._restore_cart = redis.register_script("HINCRBY", RESTORE_CART)
        self._delete_reservation = redis.register_script("DEL", COMMIT_RESERVATION)
        self._find_abandoned = redis.register_script("HGETALL", FIND_ABANDONED)

    @asynccontextmanager
    async def reserve_cart(self, user_id: int) -> AsyncIterator[CartReservation]:
        """Wrap the order's transaction. `recover_abandoned` completes what this cannot."""
        reservation_id = str(uuid4())
        keys = _get_keys(reservation_id, user_id)
        fields = await self._reserve_cart(keys, reservation_id, user_id, LEASE_TTL_MS)
        if not fields:
            raise CartEmptyError
        quantities = parse_quantities(zip(fields[::2], fields[1::2], strict=True))
        self._leases.held_keys.add(keys.lease)
        try:
            yield CartReservation(reservation_id, user_id, quantities)
        except CommitUnknownError:
            raise  # the order may exist, so only `recover_abandoned` can decide
        except Exception:
            with suppress(RedisUnavailableError):
                await self._restore_cart(keys, reservation_id)
            raise
        else:
            with suppress(RedisUnavailableError):
                await self._commit_reservation(keys, reservation_id, quantities)
        finally:
            self._leases.held_keys.discard(keys.lease)

    async def recover_abandoned(self) -> None:
        """Commit or restore each reservation whose lease has expired."""
        user_ids = {
            reservation_id.decode(): int(user_id)
            for reservation_id, user_id in await self._find_abandoned([INDEX_KEY])
            if f"lease:{reservation_id.decode()}" not in self._leases.held_keys
        }
        if not user_ids:
            return
        for reservation_id, order_id in (await self._resolve_outcomes(user_ids)).items():
            keys = _get_keys(reservation_id, user_ids[reservation_id])
            if order_id is not None:
                fields = await self._redis.execute_command("HGETALL", keys.reservation)
                quantities = parse_quantities(fields.items())
                await self._commit_reservation(keys, reservation_id, quantities)
            elif await self._restore_cart(keys, reservation_id):
                RECOVERED_CARTS.inc()
                log.info("cart recovered", user_id=user_ids[reservation_id])

    async def _commit_reservation(
        self, keys: _ReservationKeys, reservation_id: str, quantities: Quantities
    ) -> None:
        # The stock changed. Invalidate first, so that recovery repeats it after a crash.
        await self._product_cache.invalidate_cards(quantities)
        await self._delete_reservation(keys, reservation_id)

    async def _resolve_outcomes(self, reservation_ids: Collection[str]) -> dict[str, int | None]:
        """Return the order id of each reservation, or None if it can no longer get an order."""
        async with (
            asyncio.timeout(RECOVERY_TIMEOUT_SECONDS),
            self._database.acquire_connection() as connection,
        ):
            # An order that is only slow has either written its row, and this INSERT waits for its
            # transaction, or it will now fail to write the row.
            await connection.execute(
                "INSERT INTO checkouts SELECT unnest($1::uuid[]) ON CONFLICT DO NOTHING",
                sorted(reservation_ids),
            )
            rows = await connection.fetch(
                "SELECT stash_id::text, order_id FROM checkouts WHERE stash_id = ANY($1::uuid[])",
                list(reservation_ids),
            )
        return {row["stash_id"]: row["order_id"] for row in rows}
