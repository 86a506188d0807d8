"""Settling a pending order. Each step is idempotent; of concurrent callers, the first one wins."""

from contextlib import suppress
from dataclasses import replace

from prometheus_client import Counter

from servicekit.telemetry.metrics import init_counter
from servicekit.telemetry.request_context import record_event
from shop.checkout.mail import Mailer
from shop.domain.errors import StorageError
from shop.domain.orders import Order, OrderStatus
from shop.storage import orders
from shop.storage.carts import CartRepository
from shop.storage.database import Database

PAID_ORDERS = Counter("shop_orders_created_total", "Paid orders.")
SETTLED_ORDERS = init_counter(
    Counter("shop_orders_settled_total", "Pending orders that were settled.", ["status"]),
    ["paid", "failed"],
)


class Settlement:
    def __init__(self, database: Database, carts: CartRepository, mailer: Mailer) -> None:
        self._database = database
        self._carts = carts
        self._mailer = mailer

    async def mark_paid(self, order: Order) -> Order:
        async with self._database.begin_transaction() as connection:
            if was_pending := await orders.update_pending_status(connection, order.id, "paid"):
                await orders.remove_unsettled(connection, order.id)
                await self._mailer.enqueue_if_queued(connection, order.id)
        if was_pending:
            _record_settlement("paid")
            await self.on_order_paid(order)
        return replace(order, status="paid")

    async def on_order_paid(self, order: Order) -> None:
        """Call after a paid order is committed, in every checkout mode."""
        PAID_ORDERS.inc()
        await self._mailer.send_if_inline(order.id)

    async def mark_failed(self, order: Order) -> Order:
        """Restore the stock and the cart. Return `order` unchanged if it was already settled."""
        async with self._database.begin_transaction() as connection:
            if not await orders.update_pending_status(connection, order.id, "failed"):
                return order
            await orders.restore_stock(connection, order)
        _record_settlement("failed")
        with suppress(StorageError):  # the worker retries it
            await self.restore_cart(order)
        return replace(order, status="failed")

    async def restore_cart(self, order: Order) -> None:
        """The order stays unsettled until this ends, so the worker completes it after a crash."""
        await self._carts.return_items(order)
        await self.mark_settled(order)

    async def mark_settled(self, order: Order) -> None:
        async with self._database.acquire_connection() as connection:
            await orders.remove_unsettled(connection, order.id)

    async def schedule_reconciliation(self, order: Order) -> None:
        """No request is processing the order any more, so reconciliation need not wait."""
        async with self._database.acquire_connection() as connection:
            await orders.mark_unsettled_due(connection, order.id)


def _record_settlement(status: OrderStatus) -> None:
    SETTLED_ORDERS.labels(status).inc()
    record_event("settled", settled=status)
