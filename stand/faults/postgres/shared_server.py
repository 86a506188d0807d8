"""The server is shared: other services keep pools of a fixed size, within their roles' limits.

It is no outage by itself. It leaves the shop a budget of connections, which an enlarged pool
exceeds.
"""

import asyncio
from typing import ClassVar

import asyncpg
from pydantic import Field

from stand.errors import StandError
from stand.faults.fault import FaultContext
from stand.faults.postgres._jobs import (
    RECONNECT_SECONDS,
    JobFault,
    run_session,
    wait_for_onset,
    wait_until_closed,
)
from stand.faults.postgres.connection_hog import CLOSE_IDLE_POOL_CONNECTIONS, MAX_CONNECTION_COUNT
from stand.i18n import _

COUNT_FREE_CONNECTIONS = """SELECT current_setting('max_connections')::int - count(*)
    FROM pg_stat_activity
    WHERE backend_type = 'client backend' AND application_name != 'shop'"""


class SharedServer(JobFault):
    ROLES: ClassVar = dict.fromkeys(("billing", "crm", "warehouse"), "pg_read_all_data")

    budget: int = Field(default=20, ge=10, le=200)  # connections left for the shop's request pools

    async def start_jobs(self, context: FaultContext, roles: dict[str, str]) -> None:
        async with context.servers.connect_postgres() as connection:
            free_count = await connection.fetchval(COUNT_FREE_CONNECTIONS)
            pool_size = (free_count - self.budget) // len(roles)
            if not 0 < pool_size * len(roles) <= MAX_CONNECTION_COUNT:
                message = _(
                    "this fault needs more than {budget} and at most {limit} free connections, "
                    "got {count}",
                    budget=self.budget,
                    limit=MAX_CONNECTION_COUNT,
                    count=free_count,
                )
                raise StandError(message)
            for role in roles.values():
                await connection.execute(f"ALTER ROLE {role} CONNECTION LIMIT {pool_size}")
            await connection.execute(CLOSE_IDLE_POOL_CONNECTIONS)
        for service, role in roles.items():
            await _fill_pool(context, role, f"{service}-api", pool_size)


async def _fill_pool(context: FaultContext, role: str, application: str, size: int) -> None:
    open_count = 0

    async def stay_idle(connection: asyncpg.Connection) -> None:
        nonlocal open_count
        open_count += 1
        await wait_until_closed(connection)

    async def keep_connection() -> None:
        while True:
            await run_session(context, role, application, stay_idle)
            await asyncio.sleep(RECONNECT_SECONDS)

    for _index in range(size):
        context.start_task(keep_connection())
    await wait_for_onset(lambda: open_count >= size)
