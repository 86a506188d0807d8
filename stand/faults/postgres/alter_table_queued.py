"""A migration without `lock_timeout` runs while somebody has left a transaction open.

ALTER TABLE waits for that transaction's lock, and every later statement on the table waits behind
ALTER TABLE. The pipeline retries a cancelled migration, so the repair is to end the transaction.
"""

from typing import ClassVar, Literal

import asyncpg

from stand.faults.fault import FaultContext
from stand.faults.postgres._jobs import JobFault, hold_transaction, retry_session, wait_for_onset

IS_WAITING = "SELECT true FROM pg_stat_activity WHERE usename = $1 AND wait_event_type = 'Lock'"


class AlterTableQueued(JobFault):
    ROLES: ClassVar = {"analyst": "pg_read_all_data", "migrator": "shop"}

    table: Literal["products", "orders", "users"] = "products"

    async def start_jobs(self, context: FaultContext, roles: dict[str, str]) -> None:
        async def run_migration(connection: asyncpg.Connection) -> None:
            # Never committed, so the schema does not change, and undoing needs no lock.
            await connection.execute("BEGIN; SET LOCAL lock_timeout = 0")
            await connection.execute(f"ALTER TABLE {self.table} ADD COLUMN external_ref text")

        query = f"BEGIN; SELECT * FROM {self.table} ORDER BY id DESC LIMIT 200"
        await hold_transaction(context, roles["analyst"], "DBeaver", query)
        context.start_task(retry_session(context, roles["migrator"], "flyway", run_migration))
        async with context.servers.connect_postgres() as connection:
            await wait_for_onset(lambda: connection.fetchval(IS_WAITING, roles["migrator"]))
