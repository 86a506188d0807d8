"""The audit's SQL. It works in temporary tables, so the shop's memory use is constant."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from shop.domain.charges import LedgerCharge
from shop.storage import stock_audit
from shop.storage.charges import to_columns
from shop.storage.connection import Connection
from shop.storage.database import Database
from shop.storage.orders import list_uncommitted_order_ids

BEGIN_AUDIT = """BEGIN;
    SET LOCAL jit = off;
    CREATE TEMPORARY TABLE IF NOT EXISTS audit_charges (
        id bigint, order_id bigint, amount numeric, is_late boolean
    ) ON COMMIT DELETE ROWS;
    CREATE TEMPORARY TABLE IF NOT EXISTS audit_orders (
        id bigint, status text, total numeric
    ) ON COMMIT DELETE ROWS"""

HAS_ORDER = "EXISTS (SELECT FROM audit_orders o WHERE o.id = c.order_id)"
# Each query returns (id, amount) rows.
FINDING_QUERIES = {
    "paid_orders": "SELECT id, total FROM audit_orders WHERE status = 'paid'",
    "net_charges": "SELECT order_id, amount FROM audit_charges WHERE NOT is_late",
    "duplicate_charges": f"""SELECT order_id, amount FROM (
            SELECT *, row_number() OVER (PARTITION BY order_id ORDER BY id) AS charge_number
            FROM audit_charges WHERE NOT is_late
        ) c WHERE charge_number > 1 AND {HAS_ORDER}""",
    "money_without_order": f"""SELECT order_id, amount FROM audit_charges c
        WHERE NOT is_late AND NOT {HAS_ORDER}""",
    "orders_without_money": """SELECT id, total FROM audit_orders o WHERE status = 'paid'
        AND NOT EXISTS (SELECT FROM audit_charges WHERE order_id = o.id AND amount = o.total)""",
    "pending_orders": "SELECT id, total FROM audit_orders WHERE status = 'pending'",
}
EXAMPLE_COUNT = 5


class AuditWorkspace:
    def __init__(self, connection: Connection, last_seeded_order_id: int) -> None:
        self._connection = connection
        self.last_seeded_order_id = last_seeded_order_id

    async def add_charges(self, charges: Sequence[LedgerCharge], *, is_late: bool) -> None:
        """A late charge can pay for an order, but is not counted itself."""
        await self._connection.execute(
            """INSERT INTO audit_charges
            SELECT *, $4::boolean FROM unnest($1::bigint[], $2::bigint[], $3::numeric[])""",
            *to_columns(charges),
            is_late,
        )

    async def snapshot_orders(self, after_order_id: int) -> None:
        """Copy the orders that can account for a charge: paid, pending or uncommitted."""
        uncommitted_ids = await list_uncommitted_order_ids(self._connection)
        await self._connection.execute(
            """INSERT INTO audit_orders
            SELECT id, status, total FROM orders WHERE id > $1 AND status != 'failed'
            UNION ALL SELECT unnest($2::bigint[]), 'uncommitted', NULL""",
            after_order_id,
            uncommitted_ids,
        )

    async def summarize_findings(self, after_order_id: int) -> dict[str, dict[str, Any]]:
        """Return the count, the total amount and a few example ids of each kind of finding."""
        await self._connection.execute("ANALYZE audit_charges, audit_orders")
        summaries = {
            name: await self._summarize_query(query) for name, query in FINDING_QUERIES.items()
        }
        stock = await self._check_stock(after_order_id)
        return summaries | {"stock_unaccounted": stock | {"amount": int(stock["amount"])}}

    async def _check_stock(self, after_order_id: int) -> dict[str, Any]:
        """An audit of recent orders uses the checkpoint, but never reports a finding from it."""

        async def summarize_stock(cursor: int, use_checkpoint: bool) -> dict[str, Any]:
            query = f"SELECT id, abs(missing) FROM ({stock_audit.SELECT_UNACCOUNTED_STOCK}) stock"
            return await self._summarize_query(
                query, cursor, stock_audit.MAX_ORDER_ID, use_checkpoint
            )

        if after_order_id > self.last_seeded_order_id:
            cursor = await stock_audit.advance_checkpoint(self._connection, after_order_id)
            if not (summary := await summarize_stock(cursor, use_checkpoint=True))["count"]:
                return summary
            # An earlier order may have been edited by hand, or committed late.
            await stock_audit.reset_checkpoint(self._connection)
        return await summarize_stock(self.last_seeded_order_id, use_checkpoint=False)

    async def _summarize_query(self, query: str, *arguments: object) -> dict[str, Any]:
        [(count, amount, examples)] = await self._connection.fetch(
            f"""WITH findings (id, amount) AS ({query})
            SELECT count(*), sum(amount),
                ARRAY(SELECT DISTINCT id FROM findings ORDER BY id LIMIT {EXAMPLE_COUNT})
            FROM findings""",
            *arguments,
        )
        return {"count": count, "amount": amount or 0, "examples": examples}


@asynccontextmanager
async def open_audit_workspace(database: Database) -> AsyncIterator[AuditWorkspace]:
    async with database.begin_transaction(BEGIN_AUDIT) as connection:
        yield AuditWorkspace(connection, await connection.fetchval("SELECT last_order FROM seed"))
