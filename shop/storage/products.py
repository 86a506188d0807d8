"""Categories and products in PostgreSQL."""

import re
from collections.abc import Collection
from decimal import Decimal
from typing import Any, Literal

from prometheus_client import Counter

from servicekit.telemetry.metrics import init_counter
from shop.domain.errors import ProductNotFoundError
from shop.storage.connection import Connection, Row
from shop.storage.database import Database
from shop.storage.read_delay import ReadDelay

# Lessons count the calls of this statement by its first words, so no other may start the same way.
SELECT_PRODUCT = "SELECT id, name, price, category_id, stock FROM products WHERE id = $1::bigint"
FIELDS = ("id", "name", "price", "category_id", "stock")
COLUMNS = ", ".join(f"p.{field}" for field in FIELDS)
SELECT_BY_IDS = f"SELECT {COLUMNS} FROM products p WHERE p.id = ANY($1::bigint[]) ORDER BY p.id"

READS = init_counter(
    Counter("shop_db_statements_total", "Catalogue reads that reached PostgreSQL.", ["kind"]),
    ["card", "list", "other"],
)


class ProductRepository:
    def __init__(self, database: Database, read_delay: ReadDelay) -> None:
        self._database = database
        self._read_delay = read_delay

    async def list_categories(self) -> list[dict[str, Any]]:
        async with self._database.acquire_connection() as connection:
            statement = "SELECT id, name FROM categories ORDER BY id"
            rows = await self._read_rows(connection, "other", statement)
        return [dict(row) for row in rows]

    async def get_product(self, product_id: int) -> dict[str, Any]:
        async with self._database.acquire_connection() as connection:
            rows = await self._read_rows(connection, "card", SELECT_PRODUCT, product_id)
        if not rows:
            raise ProductNotFoundError
        return dict(rows[0])

    async def search_products(
        self, category_id: int | None, name_substring: str, page: int, page_size: int
    ) -> tuple[list[dict[str, Any]], int]:
        """Return one page of products, and the total number of matches."""
        conditions: list[str] = []
        arguments: list[object] = []
        if category_id is not None:
            arguments.append(category_id)
            conditions.append(f"p.category_id = ${len(arguments)}::bigint")
        if name_substring:
            # DELIBERATE-FLAW 4: a leading % cannot use an index, so a search reads every product.
            # Cure: a pg_trgm index on products.name.
            arguments.append("%" + re.sub(r"([\\%_])", r"\\\1", name_substring) + "%")
            conditions.append(f"p.name ILIKE ${len(arguments)}")
        where = " WHERE " + " AND ".join(conditions) if conditions else ""
        select_count = "SELECT count(*) FROM products p" + where
        select_page = f"""SELECT {COLUMNS}, ({select_count}) AS total FROM products p{where}
            ORDER BY p.id LIMIT ${len(arguments) + 1} OFFSET ${len(arguments) + 2}"""
        async with self._database.acquire_connection() as connection:
            rows = await self._read_rows(
                connection, "list", select_page, *arguments, page_size, (page - 1) * page_size
            )
            # A page after the last one has no row that contains the total.
            total = (
                rows[0]["total"] if rows else await connection.fetchval(select_count, *arguments)
            )
        return [dict(zip(FIELDS, row, strict=False)) for row in rows], total

    async def find_products(self, product_ids: Collection[int]) -> list[Row]:
        """Return those of `product_ids` that exist, ordered by id."""
        if not product_ids:
            return []
        async with self._database.acquire_connection() as connection:
            return await connection.fetch(SELECT_BY_IDS, list(product_ids))

    async def _read_rows(
        self,
        connection: Connection,
        kind: Literal["card", "list", "other"],
        statement: str,
        *arguments: object,
    ) -> list[Row]:
        READS.labels(kind).inc()
        return await connection.fetch(statement, *arguments, fetch_rows=self._read_delay.fetch_rows)


async def get_price(connection: Connection, product_id: int) -> Decimal:
    price: Decimal | None = await connection.fetchval(
        "SELECT price FROM products WHERE id = $1::bigint", product_id
    )
    if price is None:
        raise ProductNotFoundError
    return price


async def set_price(connection: Connection, product_id: int, price: Decimal) -> Decimal:
    """Return the previous price."""
    old_price: Decimal | None = await connection.fetchval(
        """UPDATE products SET price = $2 FROM products previous
        WHERE products.id = $1::bigint AND previous.id = products.id RETURNING previous.price""",
        product_id,
        price,
    )
    if old_price is None:
        raise ProductNotFoundError
    return old_price
