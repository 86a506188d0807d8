"""Writing orders and stock, and tracking the orders that are not settled yet."""

from contextlib import AbstractAsyncContextManager

from shop.domain.errors import CartEmptyError, DatabaseError, InsufficientStockError
from shop.domain.orders import (
    Order,
    OrderLine,
    OrderStatus,
    Quantities,
    build_lines,
    calculate_total,
)
from shop.storage.cart_reservations import CartReservation
from shop.storage.connection import Connection, Row
from shop.storage.database import Database
from shop.storage.jobs import IS_UNFINISHED
from shop.storage.order_history import SELECT_LINES_OF_ORDER

# The provider learns an order's id before the order commits. `nextval` is durable only after a
# commit has flushed its WAL record, so a crash of PostgreSQL could issue that id a second time.
# Therefore the id is allocated in a short transaction of its own, in the same round trip as the
# order's BEGIN. One WAL record covers 32 ids: the lock makes the other 31 wait for its flush.
BEGIN_WITH_ORDER_ID = """BEGIN;
    SET LOCAL synchronous_commit = on;
    SELECT pg_advisory_xact_lock(0, 1);
    SELECT nextval('orders_id_seq');
    COMMIT AND CHAIN"""
# Writes the order, its lines and the reservation that it used in one round trip. The advisory
# lock lasts until the transaction ends, which `list_uncommitted_order_ids` relies on.
INSERT_ORDER = """WITH new_order AS (
        INSERT INTO orders (id, user_id, status, total)
        VALUES (currval('orders_id_seq'), $1, $2, $3)
        RETURNING id, pg_advisory_xact_lock(id)
    ), lines AS (
        INSERT INTO order_items (order_id, product_id, qty, price)
        SELECT id, line.* FROM new_order, unnest($5::integer[], $6::integer[], $7::numeric[]) line
    )
    INSERT INTO checkouts SELECT $4, id FROM new_order ON CONFLICT DO NOTHING RETURNING order_id"""
# Failed orders whose cart is not restored yet; with $1, also pending orders that nothing processes.
SELECT_ABANDONED = f"""SELECT order_id FROM unsettled_orders u
    WHERE (SELECT status FROM orders WHERE id = u.order_id) = 'failed' OR $1 AND (
        due_at <= now() OR due_at IS NULL AND NOT EXISTS (
            SELECT FROM pgqueuer WHERE dedupe_key = 'pay:' || u.order_id AND {IS_UNFINISHED}
        )
    )"""


def begin_order_transaction(database: Database) -> AbstractAsyncContextManager[Connection]:
    """Allocate a durable order id, and begin the transaction for `insert_order`."""
    return database.begin_transaction(BEGIN_WITH_ORDER_ID)


async def insert_order(
    connection: Connection, reservation: CartReservation, status: OrderStatus
) -> Order:
    """Create the order at the database's prices, and decrease the stock."""
    quantities = reservation.quantities
    products = await _lock_products(connection, quantities)
    if not products:
        raise CartEmptyError
    if any(product["stock"] < quantities[product["id"]] for product in products):
        raise InsufficientStockError
    lines = build_lines(products, quantities)
    total = calculate_total(lines)
    order_id = await connection.fetchval(
        INSERT_ORDER,
        reservation.user_id,
        status,
        total,
        reservation.id,
        [line["product_id"] for line in lines],
        [line["qty"] for line in lines],
        [line["price"] for line in lines],
    )
    if order_id is None:
        raise DatabaseError  # the reservation's lease expired, and recovery restored the cart
    await _adjust_stock(connection, quantities, sign=-1)
    return Order(order_id, reservation.user_id, status, total, lines)


async def restore_stock(connection: Connection, order: Order) -> None:
    await _lock_products(connection, order.product_quantities)
    await _adjust_stock(connection, order.product_quantities, sign=+1)


async def find_order(connection: Connection, order_id: int) -> Order | None:
    row = await connection.fetchrow(
        "SELECT user_id, status, total FROM orders WHERE id = $1", order_id
    )
    if row is None:
        return None
    lines = [
        OrderLine(
            product_id=line["product_id"], name=line["name"], price=line["price"], qty=line["qty"]
        )
        for line in await connection.fetch(SELECT_LINES_OF_ORDER, order_id)
    ]
    return Order(order_id, row["user_id"], row["status"], row["total"], lines)


async def get_last_order_id(connection: Connection) -> int:
    return int(await connection.fetchval("SELECT last_value FROM orders_id_seq"))


async def list_uncommitted_order_ids(connection: Connection) -> list[int]:
    """Call before reading orders: the transaction of every other order has then ended."""
    rows = await connection.fetch(
        """SELECT classid::bigint << 32 | objid::bigint FROM pg_locks
        WHERE locktype = 'advisory' AND objsubid = 1"""
    )
    return [order_id for (order_id,) in rows]


async def update_pending_status(connection: Connection, order_id: int, status: OrderStatus) -> bool:
    """Set `status`. Return False, and change nothing, if the order is no longer pending."""
    statement = "UPDATE orders SET status = $2 WHERE id = $1 AND status = 'pending' RETURNING true"
    return bool(await connection.fetchval(statement, order_id, status))


async def add_unsettled(
    connection: Connection, order_id: int, reconcile_after_seconds: float | None
) -> None:
    """Register a pending order. With None, it is reconciled once it has no unfinished job."""
    await connection.execute(
        "INSERT INTO unsettled_orders VALUES ($1, now() + $2 * interval '1 second')",
        order_id,
        reconcile_after_seconds,
    )


async def mark_unsettled_due(connection: Connection, order_id: int) -> None:
    await connection.execute(
        "UPDATE unsettled_orders SET due_at = now() WHERE order_id = $1", order_id
    )


async def remove_unsettled(connection: Connection, order_id: int) -> None:
    await connection.execute("DELETE FROM unsettled_orders WHERE order_id = $1", order_id)


async def count_unsettled(connection: Connection) -> int:
    return int(await connection.fetchval("SELECT count(*) FROM unsettled_orders"))


async def list_abandoned_order_ids(connection: Connection, *, include_pending: bool) -> list[int]:
    return [order_id for (order_id,) in await connection.fetch(SELECT_ABANDONED, include_pending)]


async def list_unsettled_order_ids(connection: Connection, after_order_id: int) -> list[int]:
    """Return every unsettled or pending order after `after_order_id`, abandoned or not."""
    rows = await connection.fetch(
        """SELECT order_id FROM unsettled_orders WHERE order_id > $1
        UNION SELECT id FROM orders WHERE id > $1 AND status = 'pending'""",
        after_order_id,
    )
    return [order_id for (order_id,) in rows]


async def _lock_products(connection: Connection, quantities: Quantities) -> list[Row]:
    """Lock in id order, so that two orders cannot deadlock."""
    return await connection.fetch(
        """SELECT p.id, p.name, p.price, p.stock FROM products p
        WHERE p.id = ANY($1) ORDER BY p.id FOR UPDATE""",
        list(quantities),
    )


async def _adjust_stock(connection: Connection, quantities: Quantities, sign: int) -> None:
    await connection.execute(
        """UPDATE products SET stock = stock + $3 * moved.qty
        FROM unnest($1::integer[], $2::integer[]) AS moved (id, qty)
        WHERE products.id = moved.id""",
        list(quantities),
        list(quantities.values()),
        sign,
    )
