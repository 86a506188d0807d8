"""Carts. A cart is a Redis hash of product id to quantity, which expires when it is abandoned."""

import re
from collections.abc import Iterable
from itertools import chain

from servicekit.errors import ServiceError
from shop.domain.orders import Order, Quantities
from shop.storage.identity import DatabaseIdentity
from shop.storage.product_cache import ProductCache
from shop.storage.redis import RedisClient

MAX_LINE_COUNT = 500
MAX_QUANTITY = 10_000_000
CART_TTL_SECONDS = 30 * 86_400  # from the last time that an item was added or returned
RETURN_MARKER_TTL_SECONDS = 86_400
POSITIVE_INTEGER = re.compile(rb"[1-9]\d{0,17}")

# ARGV: product id, quantity, maximum line count, maximum quantity. Returns nil above a maximum.
ADD_ITEM = f"""
    local quantity = tonumber(redis.call('HGET', KEYS[1], ARGV[1]))
    if not quantity and redis.call('HLEN', KEYS[1]) >= tonumber(ARGV[3]) then return nil end
    if (quantity or 0) + ARGV[2] > tonumber(ARGV[4]) then return nil end
    quantity = redis.call('HINCRBY', KEYS[1], ARGV[1], ARGV[2])
    redis.call('EXPIRE', KEYS[1], {CART_TTL_SECONDS})
    return quantity
"""
# KEYS: the cart, the order's marker. ARGV: the marker's TTL, then product id and quantity pairs.
RETURN_ITEMS = f"""
    if not redis.call('SET', KEYS[2], 1, 'NX', 'EX', ARGV[1]) then return end
    for i = 2, #ARGV, 2 do redis.call('HINCRBY', KEYS[1], ARGV[i], ARGV[i + 1]) end
    redis.call('EXPIRE', KEYS[1], {CART_TTL_SECONDS})
"""


class CartFullError(ServiceError):
    status = 422
    detail = f"a cart holds at most {MAX_LINE_COUNT} products, and {MAX_QUANTITY} of each"


def get_cart_key(user_id: int) -> str:
    return f"cart:{user_id}"


def parse_quantities(fields: Iterable[tuple[bytes, bytes]]) -> Quantities:
    """Parse a cart's fields. Skip invalid ones, which only a manual HSET can create."""
    return {
        int(product_id): int(quantity)
        for product_id, quantity in fields
        if POSITIVE_INTEGER.fullmatch(product_id) and POSITIVE_INTEGER.fullmatch(quantity)
    }


class CartRepository:
    def __init__(
        self, redis: RedisClient, product_cache: ProductCache, identity: DatabaseIdentity
    ) -> None:
        self._redis = redis
        self._product_cache = product_cache
        self._identity = identity
        self._add_item = redis.register_script("HINCRBY", ADD_ITEM)
        self._return_items = redis.register_script("HINCRBY", RETURN_ITEMS)

    async def get_quantities(self, user_id: int) -> Quantities:
        fields = await self._redis.execute_command("HGETALL", get_cart_key(user_id))
        return parse_quantities(fields.items())

    async def add_item(self, user_id: int, product_id: int, quantity: int) -> int:
        """Return the product's new quantity in the cart."""
        new_quantity: int | None = await self._add_item(
            [get_cart_key(user_id)], product_id, quantity, MAX_LINE_COUNT, MAX_QUANTITY
        )
        if new_quantity is None:
            raise CartFullError
        return new_quantity

    async def remove_item(self, user_id: int, product_id: int) -> None:
        await self._redis.execute_command("HDEL", get_cart_key(user_id), product_id)

    async def delete_carts(self, user_ids: Iterable[int]) -> int:
        """Return the number of carts that existed."""
        return int(await self._redis.execute_command("DEL", *map(get_cart_key, user_ids)))

    async def return_items(self, order: Order) -> None:
        """Add a failed order's items to its buyer's cart. Idempotent."""
        quantities = order.product_quantities
        await self._product_cache.invalidate_cards(quantities)  # their stock was restored
        marker_key = f"returned:{await self._identity.get_id()}:{order.id}"
        await self._return_items(
            [get_cart_key(order.user_id), marker_key],
            RETURN_MARKER_TTL_SECONDS,
            *chain.from_iterable(quantities.items()),
        )
