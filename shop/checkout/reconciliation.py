"""Reconciliation: settle the pending orders that no request or job is processing any more.

Problem: after a timeout, a crash or a dead letter, only the provider knows if an order was paid.

Rule: void the order first, then decide. After the void no late attempt can charge the order, so
the charges that the provider lists are final: with one the order is `paid`, with none `failed`.

Signals: `shop_orders_unsettled` returns to 0; `shop_orders_settled_total`; a `reconcile` log line
and trace.
"""

from collections import Counter
from collections.abc import Iterable

from servicekit.background import map_concurrently
from shop.checkout.settlement import Settlement
from shop.domain.orders import Order, OrderStatus
from shop.payments.client import PaymentClient
from shop.payments.errors import PaymentError
from shop.storage.database import Database
from shop.storage.orders import find_order
from shop.telemetry.jobs import trace_job


class Reconciler:
    def __init__(self, database: Database, client: PaymentClient, settlement: Settlement) -> None:
        self._database = database
        self._client = client
        self._settlement = settlement

    async def reconcile_orders(self, order_ids: Iterable[int]) -> Counter[OrderStatus]:
        """Return the number of orders by final status. `pending` means that the void failed."""
        statuses = Counter[OrderStatus]()

        async def reconcile_and_count(order_id: int) -> None:
            async with self._database.acquire_connection() as connection:
                order = await find_order(connection, order_id)
            if order:
                status = await self._reconcile_order(order)
                statuses[status] += 1

        await map_concurrently(reconcile_and_count, order_ids)
        return statuses

    async def _reconcile_order(self, order: Order) -> OrderStatus:
        if order.status == "paid":  # since it was listed, or by a manual UPDATE
            await self._settlement.mark_settled(order)
            return "paid"
        try:
            with trace_job("reconcile", order.id):
                if order.status == "failed":
                    await self._settlement.restore_cart(order)
                    return "failed"
                charges = await self._client.void_order(order.id)
                if any(c.amount == order.total and not c.is_refunded for c in charges):
                    await self._settlement.mark_paid(order)
                    return "paid"
                await self._settlement.mark_failed(order)
                return "failed"
        except PaymentError:
            return "pending"
