"""An export hangs inside a REPEATABLE READ transaction, while a feed keeps updating the products.

VACUUM may not remove a row version that the export's snapshot could still see. The table fills
with dead rows, and each scan reads them. The feed writes the same values, so no data changes.
"""

import asyncio
from typing import ClassVar

import asyncpg
from pydantic import Field

from stand.faults.fault import FaultContext
from stand.faults.postgres._jobs import JobFault, hold_transaction, retry_session

BEGIN_EXPORT = """BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
    SELECT id, email FROM users ORDER BY id LIMIT 500"""
# SKIP LOCKED: the feed neither waits for an order nor deadlocks with one.
UPDATE_PRODUCTS = """UPDATE products SET stock = stock WHERE id IN (
    SELECT id FROM products WHERE id BETWEEN $1 AND $2 FOR NO KEY UPDATE SKIP LOCKED)"""
PRODUCT_COUNT = 10_000
BATCH_SIZE = 100
BATCH_INTERVAL_SECONDS = 2
MAX_BATCH_COUNT = 3000  # bounds the table's growth, and outlasts an incident


class OldSnapshot(JobFault):
    ROLES: ClassVar = {
        "exporter": "pg_read_all_data",
        "warehouse": "pg_read_all_data, pg_write_all_data",
    }

    dead_rows: int = Field(default=200_000, ge=PRODUCT_COUNT, le=1_000_000)

    async def start_jobs(self, context: FaultContext, roles: dict[str, str]) -> None:
        batch_indexes = iter(range(MAX_BATCH_COUNT))

        async def update_products(connection: asyncpg.Connection) -> None:
            for index in batch_indexes:
                first_id = index * BATCH_SIZE % PRODUCT_COUNT + 1
                await connection.execute(UPDATE_PRODUCTS, first_id, first_id + BATCH_SIZE - 1)
                await asyncio.sleep(BATCH_INTERVAL_SECONDS)

        await hold_transaction(context, roles["exporter"], "crm-export", BEGIN_EXPORT)
        async with context.servers.connect_postgres() as connection:  # hours of the feed at once
            await connection.execute("SET synchronous_commit = off; SET jit = off")
            for _pass in range(self.dead_rows // PRODUCT_COUNT):
                await connection.execute(UPDATE_PRODUCTS, 1, PRODUCT_COUNT)
        context.start_task(
            retry_session(context, roles["warehouse"], "stock-feed", update_products)
        )

    async def undo_fault(self, context: FaultContext, undo_data: dict[str, str]) -> None:
        await super().undo_fault(context, undo_data)
        async with context.servers.connect_postgres() as connection:
            await connection.execute("VACUUM FULL products")  # only this shrinks the files
            await connection.execute("VACUUM ANALYZE products")
