"""A batch job locks the buyers and then the products. Checkout locks them in the opposite order.

An order locks its products, and its foreign key then locks the buyer's row. After
`deadlock_timeout`, PostgreSQL aborts one of the two. A scheduler restarts the job, so terminating
its session is no repair. The job changes no data.
"""

import asyncio
from contextlib import suppress
from typing import ClassVar

import asyncpg
from pydantic import Field

from stand.faults.fault import FaultContext
from stand.faults.postgres._jobs import JobFault, retry_session, wait_for_onset

LOCK_BUYERS = "SELECT count(*) FROM (SELECT FROM users ORDER BY id FOR UPDATE) buyers"
LOCK_PRODUCTS = "SELECT sum(price) FROM (SELECT price FROM products ORDER BY id FOR UPDATE) offers"


class DeadlockingBatch(JobFault):
    ROLES: ClassVar = {"loyalty": "pg_read_all_data, pg_write_all_data"}

    # Between the two locks. Below `deadlock_timeout`, so that the order is usually the victim.
    work_seconds: float = Field(default=0.4, ge=0.05, le=10)

    async def start_jobs(self, context: FaultContext, roles: dict[str, str]) -> None:
        has_started = asyncio.Event()

        async def run_batches(connection: asyncpg.Connection) -> None:
            while True:
                with suppress(asyncpg.DeadlockDetectedError):
                    async with connection.transaction():
                        await connection.execute(LOCK_BUYERS)
                        has_started.set()
                        await asyncio.sleep(self.work_seconds)
                        await connection.execute(LOCK_PRODUCTS)

        context.start_task(retry_session(context, roles["loyalty"], "bonus-batch", run_batches))
        await wait_for_onset(has_started.is_set)
