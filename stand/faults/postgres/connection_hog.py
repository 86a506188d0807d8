"""A report job opens a connection for each report and never closes it. Its role has no limit.

It takes every connection but the few that are reserved for superusers, so the shop's pool cannot
grow. It takes a freed connection again, so terminating its sessions is no repair.
"""

import asyncio
from contextlib import suppress
from typing import ClassVar

import asyncpg

from stand.errors import StandError
from stand.faults.fault import FaultContext
from stand.faults.postgres._jobs import RECONNECT_SECONDS, JobFault, wait_for_onset
from stand.faults.servers import POSTGRES_ERRORS
from stand.i18n import _

MAX_CONNECTION_COUNT = 500  # each is a process of the server
SELECT_REPORT = "SELECT status, count(*), sum(total) FROM orders WHERE id > 199990 GROUP BY status"
# Otherwise the outcome would depend on how far earlier traffic had filled the pool.
CLOSE_IDLE_POOL_CONNECTIONS = """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE application_name = 'shop' AND state = 'idle'"""


class ConnectionHog(JobFault):
    ROLES: ClassVar = {"reporting": "pg_read_all_data"}

    async def prepare_undo(self, context: FaultContext) -> dict[str, str]:
        async with context.servers.connect_postgres() as connection:
            max_connections = int(await connection.fetchval("SHOW max_connections"))
        if max_connections > MAX_CONNECTION_COUNT:
            raise StandError(
                _(
                    "this fault needs max_connections of at most {limit}, got {value}",
                    limit=MAX_CONNECTION_COUNT,
                    value=max_connections,
                )
            )
        return await super().prepare_undo(context)

    async def start_jobs(self, context: FaultContext, roles: dict[str, str]) -> None:
        async with context.servers.connect_postgres() as connection:
            await connection.execute(CLOSE_IDLE_POOL_CONNECTIONS)
        is_server_full = asyncio.Event()
        context.start_task(_leak_connections(context, roles["reporting"], is_server_full))
        await wait_for_onset(is_server_full.is_set)


async def _leak_connections(
    context: FaultContext, role: str, is_server_full: asyncio.Event
) -> None:
    connections: set[asyncpg.Connection] = set()
    settings = {"application_name": "sales-report"}
    try:
        while True:
            with suppress(*POSTGRES_ERRORS):
                while len(connections) < MAX_CONNECTION_COUNT:
                    try:
                        connection = await context.servers.open_postgres(role, settings)
                    except asyncpg.TooManyConnectionsError:
                        is_server_full.set()
                        break
                    connections.add(connection)
                    connection.add_termination_listener(connections.discard)
                    await connection.execute(SELECT_REPORT)
            await asyncio.sleep(RECONNECT_SECONDS)
    finally:
        for connection in list(connections):
            connection.terminate()
