"""The shop's copy of the provider's charges that no paid order accounts for yet."""

from collections.abc import Sequence
from decimal import Decimal

from shop.domain.charges import LedgerCharge
from shop.storage.connection import Connection
from shop.storage.database import Database
from shop.storage.orders import list_uncommitted_order_ids

# Each paid order keeps its first charge of the right amount.
MATCH_CHARGES = """WITH matched AS (
        INSERT INTO order_payments
        SELECT c.order_id, min(c.charge_id) FROM unmatched_charges c
        WHERE NOT c.surplus AND c.amount =
            (SELECT total FROM orders WHERE id = c.order_id AND status = 'paid')
        GROUP BY c.order_id ON CONFLICT DO NOTHING RETURNING charge_id
    )
    DELETE FROM unmatched_charges WHERE charge_id IN (SELECT charge_id FROM matched)"""
# $1: the uncommitted orders. A paid order's charges become surplus only after one is matched, so
# the charge of an order that was paid after MATCH_CHARGES is not marked.
MARK_SURPLUS = """UPDATE unmatched_charges c SET surplus = true
    WHERE NOT surplus AND order_id != ALL($1::bigint[]) AND (
        (SELECT true FROM order_payments WHERE order_id = c.order_id)
        OR coalesce(
            (SELECT status = 'failed' OR total != c.amount FROM orders WHERE id = c.order_id), true
        )
    )"""


def to_columns(charges: Sequence[LedgerCharge]) -> tuple[list[int], list[int], list[Decimal]]:
    """Return the ids, order ids and amounts, as arguments for `unnest`."""
    return (
        [charge.id for charge in charges],
        [charge.order_id for charge in charges],
        [charge.amount for charge in charges],
    )


class UnmatchedChargeRepository:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get_cursor(self) -> int:
        """Return the id of the last charge that was imported."""
        async with self._database.acquire_connection() as connection:
            return int(await connection.fetchval("SELECT last_charge FROM charge_cursor"))

    async def import_page(self, cursor: int, page: Sequence[LedgerCharge]) -> None:
        """Store the page that follows `cursor`, unless another process already has."""
        async with self._database.begin_transaction() as connection:
            if await _lock_cursor(connection) == cursor:
                await connection.execute(
                    """INSERT INTO unmatched_charges
                    SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::numeric[])""",
                    *to_columns([charge for charge in page if not charge.is_refunded]),
                )
                await connection.execute("UPDATE charge_cursor SET last_charge = $1", page[-1].id)

    async def classify_charges(self) -> None:
        """Match charges to paid orders, and mark those that can never be matched as surplus."""
        async with self._database.begin_transaction() as connection:
            if await connection.fetchval(
                "SELECT true FROM unmatched_charges WHERE NOT surplus LIMIT 1"
            ):
                await _lock_cursor(connection)  # no import between the next three statements
                uncommitted_ids = await list_uncommitted_order_ids(connection)
                await connection.execute(MATCH_CHARGES)
                await connection.execute(MARK_SURPLUS, uncommitted_ids)

    async def list_surplus(
        self, *, after_order_id: int, after_charge_id: int, limit: int
    ) -> list[LedgerCharge]:
        async with self._database.acquire_connection() as connection:
            rows = await connection.fetch(
                """SELECT charge_id, order_id, amount FROM unmatched_charges
                WHERE surplus AND order_id > $1 AND charge_id > $2 ORDER BY charge_id LIMIT $3""",
                after_order_id,
                after_charge_id,
                limit,
            )
        return [LedgerCharge(*row) for row in rows]

    async def get_surplus_totals(self) -> tuple[int, Decimal]:
        """Return the number of surplus charges and their total amount."""
        async with self._database.acquire_connection() as connection:
            [(count, amount)] = await connection.fetch(
                "SELECT count(*), coalesce(sum(amount), 0) FROM unmatched_charges WHERE surplus"
            )
        return count, amount

    async def delete_charge(self, charge_id: int) -> None:
        async with self._database.acquire_connection() as connection:
            await connection.execute(
                "DELETE FROM unmatched_charges WHERE charge_id = $1", charge_id
            )


async def _lock_cursor(connection: Connection) -> int:
    return int(await connection.fetchval("SELECT last_charge FROM charge_cursor FOR UPDATE"))
