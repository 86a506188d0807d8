"""The audit's stock check: each product's stock is the seed's, less the units sold."""

from shop.storage.connection import Connection

# Units by product, in the orders after $1 and up to $2.
SELECT_SALES = """
    SELECT product_id, sum(qty) AS qty FROM order_items JOIN orders ON orders.id = order_id
    WHERE order_id > $1 AND orders.id > $1 AND order_id <= $2 AND status != 'failed'
    GROUP BY product_id"""
# $3: whether to add the checkpoint. The seed is the only stock level that is known.
SELECT_UNACCOUNTED_STOCK = f"""
    SELECT p.id, seed.stock - p.stock - coalesce(sold.qty, 0) AS missing
    FROM seed, products p LEFT JOIN (
        SELECT product_id, sum(qty) AS qty FROM (
            {SELECT_SALES} UNION ALL SELECT product_id, qty FROM sales_checkpoint WHERE $3
        ) sales GROUP BY product_id
    ) sold ON sold.product_id = p.id
    WHERE p.id <= seed.last_product AND seed.stock - p.stock != coalesce(sold.qty, 0)"""
MAX_ORDER_ID = 2**63 - 1


async def advance_checkpoint(connection: Connection, through_order_id: int) -> int:
    """Add the settled orders up to `through_order_id`, and return the checkpoint's last order.

    The checkpoint stays locked until the transaction ends.
    """
    cursor: int = await connection.fetchval(
        "SELECT last_order FROM sales_checkpoint_cursor FOR UPDATE"
    )
    # A pending order may still fail, and then its units return to the stock.
    target: int = await connection.fetchval(
        """SELECT least($1, (SELECT max(id) FROM orders), min(order_id) - 1)
        FROM unsettled_orders""",
        through_order_id,
    )
    if target <= cursor:
        return cursor
    await connection.execute(
        f"""WITH moved AS (UPDATE sales_checkpoint_cursor SET last_order = $2)
        INSERT INTO sales_checkpoint {SELECT_SALES}
        ON CONFLICT (product_id) DO UPDATE SET qty = sales_checkpoint.qty + excluded.qty""",
        cursor,
        target,
    )
    return target


async def reset_checkpoint(connection: Connection) -> None:
    await connection.execute(
        """WITH deleted AS (DELETE FROM sales_checkpoint)
        UPDATE sales_checkpoint_cursor SET last_order = (SELECT last_order FROM seed)"""
    )
