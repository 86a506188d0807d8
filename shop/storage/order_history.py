"""Reading a buyer's orders."""

from typing import Any

from shop.domain.errors import OrderNotFoundError
from shop.storage.connection import Row
from shop.storage.database import Database

SELECT_ORDERS = "SELECT id, status, total, created_at FROM orders WHERE user_id = $1"
SELECT_LINES = """SELECT oi.order_id, oi.product_id, p.name, oi.qty, oi.price
    FROM order_items oi JOIN products p ON p.id = oi.product_id"""
SELECT_LINES_OF_ORDER = SELECT_LINES + " WHERE oi.order_id = $1 ORDER BY oi.id"
SELECT_LINES_OF_ORDERS = SELECT_LINES + " WHERE oi.order_id = ANY($1) ORDER BY oi.id"


class OrderHistory:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def list_recent_orders(
        self, user_id: int, *, use_n_plus_one: bool
    ) -> list[dict[str, Any]]:
        async with self._database.acquire_connection() as connection:
            orders = await connection.fetch(
                SELECT_ORDERS + " ORDER BY created_at DESC, id DESC LIMIT 20", user_id
            )
            order_ids = [order["id"] for order in orders]
            if use_n_plus_one:
                # DELIBERATE-FLAW 4: one more round trip for each order. Cure: bug_n_plus_one=0.
                lines = []
                for order_id in order_ids:
                    lines += await connection.fetch(SELECT_LINES_OF_ORDER, order_id)
            else:
                lines = await connection.fetch(SELECT_LINES_OF_ORDERS, order_ids)
        return _attach_lines(orders, lines)

    async def get_order(self, user_id: int, order_id: int) -> dict[str, Any]:
        async with self._database.acquire_connection() as connection:
            orders = await connection.fetch(SELECT_ORDERS + " AND id = $2", user_id, order_id)
            if not orders:
                raise OrderNotFoundError
            lines = await connection.fetch(SELECT_LINES_OF_ORDER, order_id)
        return _attach_lines(orders, lines)[0]


def _attach_lines(orders: list[Row], lines: list[Row]) -> list[dict[str, Any]]:
    orders_by_id: dict[int, dict[str, Any]] = {row["id"]: dict(row, items=[]) for row in orders}
    for line in lines:
        orders_by_id[line["order_id"]]["items"].append(dict(line))
    return list(orders_by_id.values())
