"""Run a script of SQL or Redis commands, within the console's limits."""

import asyncio
from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING, Literal

from stand.client import StandClient
from stand.console.terminal.redis_session import RedisSession, open_redis_session
from stand.console.terminal.results import StatementError, StatementResult
from stand.console.terminal.scripts import split_redis_script, split_sql_script
from stand.errors import StandError
from stand.faults.control import find_servers
from stand.i18n import _

if TYPE_CHECKING:
    from stand.console.terminal.postgres_session import PostgresSession

Language = Literal["sql", "redis"]

MAX_SCRIPT_LENGTH = 10_000
MAX_STATEMENT_COUNT = 50
# For each language. An SQL script may need three of the server's ten replication connections.
MAX_RUNNING_COUNT = 3
TIMEOUT_SECONDS = 60


class ScriptRunner:
    def __init__(self, client: StandClient, timeout_seconds: float = TIMEOUT_SECONDS) -> None:
        self._client, self._timeout_seconds = client, timeout_seconds
        self._running_counts = {"sql": 0, "redis": 0}
        self._setup_lock = asyncio.Lock()

    async def run_script(
        self, language: Language, script: str, cancel_event: asyncio.Event | None = None
    ) -> list[StatementResult]:
        """Run the statements in one session, up to the first error, which is in the last result.

        Raises StandError if the script is refused as a whole.
        """
        statements = _split_script(language, script)
        if self._running_counts[language] >= MAX_RUNNING_COUNT:
            message = _("{count} scripts are already running: wait for one, or cancel it")
            raise StandError(message.format(count=MAX_RUNNING_COUNT))
        self._running_counts[language] += 1
        results = [StatementResult(statements[0])]
        execution = asyncio.create_task(self._run_statements(language, statements, results))
        cancellation = asyncio.create_task((cancel_event or asyncio.Event()).wait())
        tasks = (execution, cancellation)
        try:
            done, _pending = await asyncio.wait(
                tasks, timeout=self._timeout_seconds, return_when=asyncio.FIRST_COMPLETED
            )
            if execution in done:
                execution.result()
            elif cancellation in done:
                raise StatementError(_("the script was cancelled"))
            else:
                message = _("the script was stopped: it did not finish in {seconds:g} s")
                raise StatementError(message.format(seconds=self._timeout_seconds))
        except StatementError as error:
            results[-1].error = vars(error)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            self._running_counts[language] -= 1
        return results

    async def _run_statements(
        self, language: Language, statements: list[str], results: list[StatementResult]
    ) -> None:
        try:
            async with await self._create_session(language) as session:
                await session.run_statement(results[0])
                for statement in statements[1:]:
                    results.append(StatementResult(statement))
                    await session.run_statement(results[-1])
        except (OSError, EOFError) as error:
            detail = str(error) if isinstance(error, OSError) else ""
            raise StatementError(_("the connection to the server failed"), detail=detail) from None

    async def _create_session(
        self, language: Language
    ) -> "AbstractAsyncContextManager[PostgresSession | RedisSession]":
        if not (servers := await find_servers(self._client)):
            raise StandError(_("PostgreSQL and Redis are reachable only where the stand runs"))
        if language == "redis":
            return open_redis_session(servers.redis_address)
        from stand.console.terminal.postgres_session import open_postgres_session  # loads pg8000

        return open_postgres_session(servers.postgres_address, self._setup_lock)


def _split_script(language: Language, script: str) -> list[str]:
    if len(script) > MAX_SCRIPT_LENGTH:
        message = _("a script has at most {limit} characters, got {count}")
        raise StandError(message.format(limit=MAX_SCRIPT_LENGTH, count=len(script)))
    if any(character == "\0" or "\ud800" <= character <= "\udfff" for character in script):
        raise StandError(_("the script has a NUL character or invalid Unicode"))
    statements = split_sql_script(script) if language == "sql" else split_redis_script(script)
    if not 0 < len(statements) <= MAX_STATEMENT_COUNT:
        message = _("a script has from 1 to {limit} statements, got {count}")
        raise StandError(message.format(limit=MAX_STATEMENT_COUNT, count=len(statements)))
    return statements
