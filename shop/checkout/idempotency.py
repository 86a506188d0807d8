"""Idempotent orders.

Problem: a buyer who got no response cannot know whether the order was placed, and sends it again.

Rule: a repeated Idempotency-Key gets 409 while the first request is in progress, and its result
afterwards. A lease in Redis marks the request as in progress. The key's row is written in the
order's transaction under a primary key, so PostgreSQL allows one order for a key even if Redis
loses its data. A failure that left no order is not stored: the buyer may retry with the same key.

Signals: `shop_idempotency_total`; an `Idempotent-Replayed` header; log field `idempotency`.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from prometheus_client import Counter

from servicekit.errors import ServiceError
from servicekit.telemetry.metrics import init_counter
from servicekit.telemetry.request_context import add_response_header, record_event
from shop.domain.errors import DatabaseError, RedisUnavailableError
from shop.domain.orders import Order
from shop.storage import idempotency_keys
from shop.storage.connection import Connection
from shop.storage.database import Database
from shop.storage.leases import LeaseManager
from shop.storage.orders import find_order

OUTCOMES = init_counter(
    Counter("shop_idempotency_total", "Order requests with an idempotency key.", ["result"]),
    ["first", "replayed", "running"],
)


class OrderInProgressError(ServiceError):
    status, detail = 409, "an order with this idempotency key is in progress"


class OrderIdempotency:
    def __init__(self, database: Database, leases: LeaseManager) -> None:
        self._database = database
        self._leases = leases

    async def execute_once(
        self, user_id: int, key: str, place_order: Callable[[], Awaitable[Order]]
    ) -> Order:
        lease_key = f"lease:idempotency:{user_id}:{key}"
        if not await self._leases.try_acquire(lease_key):
            _record_outcome("running")
            raise OrderInProgressError(retry_after=1)
        try:
            if previous_order := await self._find_previous_order(user_id, key):
                _record_outcome("replayed")
                add_response_header("Idempotent-Replayed", "true")
                return previous_order
            _record_outcome("first")
            order = await place_order()
            if order.status == "pending":
                await self._store_pending_response(user_id, key)
            return order
        finally:
            with suppress(RedisUnavailableError):
                await self._leases.release_lease(lease_key)

    async def _find_previous_order(self, user_id: int, key: str) -> Order | None:
        """Return the order as it was first reported. Delete a key that can be used again."""
        async with self._database.acquire_connection() as connection:
            record = await idempotency_keys.find_key(connection, user_id, key)
            if record is None:
                return None
            order = None if record.is_expired else await find_order(connection, record.order_id)
            if order and record.was_pending:
                return replace(order, status="pending")
            if order and order.status != "failed":
                return order
            await idempotency_keys.delete_key(connection, user_id, key, record.order_id)
            return None

    async def _store_pending_response(self, user_id: int, key: str) -> None:
        """Make a repeated request get the same response, even after the order is settled."""
        with suppress(DatabaseError):  # the order exists; a repeat then gets its current status
            async with self._database.acquire_connection() as connection:
                await idempotency_keys.mark_key_pending(connection, user_id, key)


async def record_idempotency_key(
    connection: Connection, order: Order, key: str, ttl_seconds: int
) -> None:
    """Call inside the order's transaction."""
    if not await idempotency_keys.insert_key(connection, order, key, ttl_seconds):
        _record_outcome("running")
        raise OrderInProgressError(retry_after=1)


def _record_outcome(result: Literal["first", "replayed", "running"]) -> None:
    OUTCOMES.labels(result).inc()
    record_event("idempotency key", idempotency=result)
