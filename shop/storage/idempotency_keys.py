"""The buyers' idempotency keys, and the order that each one created."""

from dataclasses import dataclass

from shop.domain.orders import Order
from shop.storage.connection import Connection


@dataclass(frozen=True)
class KeyRecord:
    order_id: int
    was_pending: bool  # the first response reported the order as pending
    is_expired: bool


async def insert_key(connection: Connection, order: Order, key: str, ttl_seconds: int) -> bool:
    """Return False if the buyer already has this key."""
    statement = """INSERT INTO idempotency_keys (user_id, key, order_id, expires_at)
        VALUES ($1, $2, $3, now() + $4 * interval '1 second')
        ON CONFLICT DO NOTHING RETURNING true"""
    return bool(await connection.fetchval(statement, order.user_id, key, order.id, ttl_seconds))


async def find_key(connection: Connection, user_id: int, key: str) -> KeyRecord | None:
    statement = """SELECT order_id, answered_pending, expires_at <= now() AS expired
        FROM idempotency_keys WHERE user_id = $1 AND key = $2"""
    row = await connection.fetchrow(statement, user_id, key)
    return KeyRecord(*row) if row else None


async def mark_key_pending(connection: Connection, user_id: int, key: str) -> None:
    statement = (
        "UPDATE idempotency_keys SET answered_pending = true WHERE user_id = $1 AND key = $2"
    )
    await connection.execute(statement, user_id, key)


async def delete_key(connection: Connection, user_id: int, key: str, order_id: int) -> None:
    statement = "DELETE FROM idempotency_keys WHERE user_id = $1 AND key = $2 AND order_id = $3"
    await connection.execute(statement, user_id, key, order_id)


async def delete_expired_keys(connection: Connection) -> None:
    await connection.execute("DELETE FROM idempotency_keys WHERE expires_at <= now()")
