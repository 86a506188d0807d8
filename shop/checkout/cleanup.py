"""Settle what earlier experiments left behind, so that it does not appear in the next one."""

from shop.checkout.reconciliation import Reconciler
from shop.checkout.refunds import RefundProcessor
from shop.checkout.settlement import Settlement
from shop.payments.client import PaymentClient
from shop.storage.charges import UnmatchedChargeRepository
from shop.storage.database import Database
from shop.storage.jobs import delete_dead_letters
from shop.storage.orders import list_unsettled_order_ids


class OrderCleanup:
    def __init__(self, database: Database, client: PaymentClient, settlement: Settlement) -> None:
        self._database = database
        self._charges = UnmatchedChargeRepository(database)
        self._reconciler = Reconciler(database, client, settlement)
        self._refunds = RefundProcessor(self._charges, client)

    async def settle_orders(self, after_order_id: int) -> dict[str, int]:
        """Reconcile, refund and delete dead letters for later orders, regardless of the knobs."""
        async with self._database.acquire_connection() as connection:
            order_ids = await list_unsettled_order_ids(connection, after_order_id)
        statuses = await self._reconciler.reconcile_orders(order_ids)

        await self._refunds.import_new_charges()
        await self._charges.classify_charges()
        refunds = await self._refunds.refund_surplus(after_order_id=after_order_id)

        async with self._database.acquire_connection() as connection:
            dead_letter_count = await delete_dead_letters(connection, after_order_id)
        return {
            "paid": statuses["paid"],
            "failed": statuses["failed"],
            "refunded": refunds["refunded"],
            "dead_letters": dead_letter_count,
            "unresolved": statuses["pending"] + refunds["failed"],
        }
