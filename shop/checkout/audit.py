"""Compare the shop's orders with the provider's ledger, row by row, trusting neither's totals."""

from typing import Any

from shop.payments.client import PaymentClient
from shop.storage.audit import AuditWorkspace, open_audit_workspace
from shop.storage.database import Database

PROBLEM_NAMES = (
    "duplicate_charges",
    "money_without_order",
    "orders_without_money",
    "pending_orders",
    "stock_unaccounted",
)


class Auditor:
    def __init__(self, database: Database, client: PaymentClient) -> None:
        self._database = database
        self._client = client

    async def run_audit(self, after_order_id: int) -> dict[str, Any]:
        """Audit the orders and charges after `after_order_id`, and the stock since the seed."""
        async with open_audit_workspace(self._database) as workspace:
            after_order_id = max(after_order_id, workspace.last_seeded_order_id)
            cursor = await self._copy_charges(workspace, after_order_id, 0, is_late=False)
            await workspace.snapshot_orders(after_order_id)
            # An order that was paid during the audit has its charge in the rest of the ledger.
            await self._copy_charges(workspace, after_order_id, cursor, is_late=True)
            findings = await workspace.summarize_findings(after_order_id)
        return {"balanced": not any(findings[name]["count"] for name in PROBLEM_NAMES), **findings}

    async def _copy_charges(
        self, workspace: AuditWorkspace, after_order_id: int, cursor: int, *, is_late: bool
    ) -> int:
        """Copy the ledger after `cursor` one page at a time, and return the new cursor."""
        async for page in self._client.iterate_charge_pages(cursor, after_order_id):
            charges = [c for c in page if c.order_id > after_order_id and not c.is_refunded]
            await workspace.add_charges(charges, is_late=is_late)
            cursor = page[-1].id
        return cursor
