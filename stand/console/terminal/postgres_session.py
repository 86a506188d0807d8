"""One SQL script: a session of the restricted role, watched by a superuser's session."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress

from stand.console.terminal.owner_statements import MAX_INDEX_COUNT, parse_owner_statement
from stand.console.terminal.postgres_connection import PostgresConnection
from stand.console.terminal.postgres_role import (
    connect_as_role,
    connect_as_superuser,
    grant_table_privileges,
)
from stand.console.terminal.psql_commands import expand_psql_command
from stand.console.terminal.results import StatementError, StatementResult
from stand.i18n import _

INSUFFICIENT_PRIVILEGE = "42501"
TERMINATE_TIMEOUT_SECONDS = 5
# What an owner's statement inherits from the user's session.
INHERITED_SETTINGS = ("lock_timeout", "statement_timeout", "default_transaction_read_only")
MAX_MEMORY_MEGABYTES = 256
MEMORY_CHECK_SECONDS = 0.05
# PostgreSQL has no limit on a session's memory. The result is null on a server without /proc.
SELECT_MEMORY_KILOBYTES = r"""SELECT sum(substring(
        pg_read_file('/proc/' || pid || '/status', true) FROM 'RssAnon:\s*(\d+)')::bigint)
    FROM pg_stat_get_activity(NULL) WHERE {pid} IN (pid, leader_pid)"""


class PostgresSession:
    def __init__(
        self, address: str, superuser: PostgresConnection, user: PostgresConnection
    ) -> None:
        self._address, self._superuser, self._user = address, superuser, user
        self._connections = [user]  # those that run the user's statements
        self._has_all_grants = False
        self._last_result = StatementResult("")

    async def run_statement(self, result: StatementResult) -> None:
        self._last_result = result
        if owner_statement := parse_owner_statement(result.statement):
            statement, permission_query = owner_statement
            if await self._superuser.fetch_values(permission_query):
                await self._run_as_owner(statement, result)
                return
        try:
            await self._run_as_role(expand_psql_command(result.statement), result)
        except StatementError as error:
            if error.code == INSUFFICIENT_PRIVILEGE:
                error.hint = _describe_privileges()
            raise

    async def close(self) -> None:
        if self._user.is_in_transaction:
            notice = _("The script ended inside a transaction, which was rolled back.")
            self._last_result.notices.append(notice)
        for connection in self._connections:
            connection.close()
        # A backend does not notice a closed socket while it computes or waits for a lock.
        if pids := [each.backend_pid for each in self._connections if each.is_busy]:
            self._superuser.close()  # it may be in the middle of a query
            with suppress(OSError, EOFError, StatementError):
                async with asyncio.timeout(TERMINATE_TIMEOUT_SECONDS):
                    with closing(await connect_as_superuser(self._address)) as superuser:
                        await superuser.fetch_values(
                            f"SELECT pg_terminate_backend(unnest(ARRAY{pids}))"
                        )

    async def _run_as_role(self, query: str, result: StatementResult) -> None:
        self._has_all_grants = self._has_all_grants or await grant_table_privileges(self._superuser)
        try:
            await self._execute_with_memory_limit(query, result)
        except StatementError as error:
            can_retry = not (self._has_all_grants or self._user.is_in_transaction)
            if error.code != INSUFFICIENT_PRIVILEGE or not can_retry:
                raise
            # The query may have waited for the lock that prevented the GRANT.
            self._has_all_grants = await grant_table_privileges(self._superuser)
            await self._execute_with_memory_limit(query, result)

    async def _execute_with_memory_limit(self, query: str, result: StatementResult) -> None:
        execution = asyncio.create_task(self._user.execute_query(query, result))
        try:
            while not execution.done():
                await asyncio.wait([execution], timeout=MEMORY_CHECK_SECONDS)
                await self._check_memory()
            await execution
        finally:
            execution.cancel()
            await asyncio.gather(execution, return_exceptions=True)

    async def _check_memory(self) -> None:
        query = SELECT_MEMORY_KILOBYTES.format(pid=self._user.backend_pid)
        try:
            kilobytes = sum(map(int, await self._superuser.fetch_values(query)))
        except StatementError:  # a parallel worker exited while its file was open
            return
        if kilobytes > MAX_MEMORY_MEGABYTES * 1024:
            message = _("the script was stopped: it uses over {limit} MiB of the server's memory")
            raise StatementError(message.format(limit=MAX_MEMORY_MEGABYTES))

    async def _run_as_owner(self, statement: str, result: StatementResult) -> None:
        if self._user.is_in_transaction:
            raise StatementError(_("in the console, this statement cannot run in a transaction"))
        settings = {
            name: (await self._user.fetch_values(f"SHOW {name}"))[0] for name in INHERITED_SETTINGS
        }
        owner = await connect_as_superuser(self._address, track_activities="on", **settings)
        self._connections.append(owner)
        await owner.execute_query(statement, result)
        self._connections.pop().close()


@asynccontextmanager
async def open_postgres_session(
    address: str, setup_lock: asyncio.Lock
) -> AsyncIterator[PostgresSession]:
    with closing(await connect_as_superuser(address)) as superuser:
        async with setup_lock:  # concurrent updates of one catalogue row fail
            session = PostgresSession(address, superuser, await connect_as_role(address, superuser))
        try:
            yield session
        finally:
            await session.close()


def _describe_privileges() -> str:
    return _(
        "The console's role can read the shop's tables and the statistics, VACUUM, ANALYZE, "
        "REINDEX, terminate sessions other than a superuser's, reschedule or delete rows of "
        "pgqueuer, and ALTER SYSTEM for default_transaction_read_only. It can also CREATE INDEX on "
        "plain columns (up to {limit} indexes a table), DROP INDEX unless it is unique, change a "
        "sequence's MAXVALUE, CYCLE or RESTART, and a role's LOGIN or CONNECTION LIMIT.",
        limit=MAX_INDEX_COUNT,
    )
