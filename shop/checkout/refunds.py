"""Compensation: find the charges that no paid order accounts for, and refund them.

Problem: a timeout or a crash can leave a charge with no order, or two charges for one order.

Rule: read the provider's charges by cursor, so that the work is proportional to the new charges.
A paid order keeps one charge. Any other charge is surplus once its order can no longer become
paid: it is not pending, and its transaction has ended. Void the order, then refund the charge, and
retry until both succeed.

Signals: `shop_money_without_order` rises, and with `refund_enabled` returns to 0;
`shop_refunds_total`; a `refund` log line and trace.
"""

from collections import Counter
from collections.abc import Callable
from typing import Literal

from servicekit.background import map_concurrently
from servicekit.telemetry.request_context import bind_log_fields
from shop.domain.charges import LedgerCharge
from shop.payments.client import PaymentClient
from shop.payments.errors import PaymentError
from shop.storage.charges import UnmatchedChargeRepository
from shop.telemetry.jobs import trace_job

BATCH_SIZE = 500

RefundResult = Literal["refunded", "failed"]


class RefundProcessor:
    def __init__(
        self,
        charges: UnmatchedChargeRepository,
        client: PaymentClient,
        on_refund: Callable[[RefundResult], None] = lambda result: None,
    ) -> None:
        self._charges = charges
        self._client = client
        self._on_refund = on_refund

    async def import_new_charges(self) -> None:
        """Copy the charges made since the last import. Raise PaymentError on failure."""
        while True:
            cursor = await self._charges.get_cursor()
            if page := await self._client.list_charges(cursor):
                await self._charges.import_page(cursor, page)
            if len(page) < BATCH_SIZE:
                return

    async def refund_surplus(
        self, *, after_order_id: int = 0, should_continue: Callable[[], bool] = lambda: True
    ) -> Counter[RefundResult]:
        """Try once to refund each surplus charge. `should_continue` is checked for each batch."""
        results = Counter[RefundResult]()

        async def refund_and_count(charge: LedgerCharge) -> None:
            result = await self._refund_charge(charge)
            results[result] += 1

        cursor = 0
        while should_continue() and (
            batch := await self._charges.list_surplus(
                after_order_id=after_order_id, after_charge_id=cursor, limit=BATCH_SIZE
            )
        ):
            await map_concurrently(refund_and_count, batch)
            cursor = batch[-1].id
        return results

    async def _refund_charge(self, charge: LedgerCharge) -> RefundResult:
        """Safe to repeat, because the provider refunds a charge only once."""
        try:
            with trace_job("refund", charge.order_id):
                bind_log_fields(amount=float(charge.amount))
                await self._client.void_order(charge.order_id)
                await self._client.refund_charge(charge.id)
        except PaymentError:
            self._on_refund("failed")
            return "failed"
        self._on_refund("refunded")
        await self._charges.delete_charge(charge.id)
        return "refunded"
