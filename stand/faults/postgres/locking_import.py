"""A price import locks the whole products table for each batch, where row locks would do.

Every read of the catalogue waits for the batch's commit, and holds a pooled connection meanwhile.
A scheduler restarts the job, so terminating its session is no repair. The job changes no data.
"""

import asyncio
from typing import ClassVar

import asyncpg
from pydantic import Field

from stand.faults.fault import FaultContext
from stand.faults.postgres._jobs import JobFault, retry_session, wait_for_onset

BEGIN_BATCH = "BEGIN; LOCK TABLE products IN ACCESS EXCLUSIVE MODE"


class LockingImport(JobFault):
    ROLES: ClassVar = {"pricing": "pg_write_all_data"}

    batch_ms: float = Field(default=2500, ge=50, le=10_000)
    pause_ms: float = Field(default=500, ge=0, le=10_000)  # between batches

    async def start_jobs(self, context: FaultContext, roles: dict[str, str]) -> None:
        has_started = asyncio.Event()

        async def run_batches(connection: asyncpg.Connection) -> None:
            await connection.execute(BEGIN_BATCH)
            has_started.set()
            while True:
                await asyncio.sleep(self.batch_ms / 1000)
                if self.pause_ms:
                    await connection.execute("COMMIT")
                    await asyncio.sleep(self.pause_ms / 1000)
                    await connection.execute(BEGIN_BATCH)
                else:  # in one round trip, so that only the reads that already wait get through
                    await connection.execute(f"COMMIT; {BEGIN_BATCH}")

        context.start_task(retry_session(context, roles["pricing"], "price-import", run_batches))
        await wait_for_onset(has_started.is_set)
