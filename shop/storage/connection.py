"""One PostgreSQL connection, with a span for each statement. Method names follow asyncpg."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any, TypeAlias

import asyncpg
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from servicekit.telemetry.leaf_spans import LeafSpan, get_span_template

Row: TypeAlias = asyncpg.Record


@cache
def get_statement_span_template(statement: str) -> Span:
    """Name the span after the statement's verb; for WITH, after the verb of its first query."""
    words = statement.split()
    verb = statement.partition("(")[2].split()[0] if words[0] == "WITH" else words[0]
    return get_span_template(verb, db_system="postgresql", db_statement=" ".join(words))


class Connection:
    def __init__(self, driver_connection: asyncpg.Connection) -> None:
        self.driver_connection = driver_connection
        self.is_interrupted = False  # a statement was cancelled, and may still run on the server
        self._is_transaction_empty = False

    async def begin_transaction(self, begin_statement: str) -> None:
        await self.driver_connection.execute(begin_statement)
        self._is_transaction_empty = True

    async def fetch(
        self,
        statement: str,
        *arguments: object,
        fetch_rows: Callable[..., Awaitable[list[Row]]] | None = None,
    ) -> list[Row]:
        """`fetch_rows(connection, statement, *arguments)` replaces the driver's call."""
        can_restart_transaction, self._is_transaction_empty = self._is_transaction_empty, False
        try:
            with LeafSpan(get_statement_span_template(statement)):
                if fetch_rows:
                    return await fetch_rows(self, statement, *arguments)
                rows: list[Row] = await self.driver_connection.fetch(statement, *arguments)
                return rows
        except asyncio.CancelledError:
            self.is_interrupted = True
            raise
        except asyncpg.InvalidCachedStatementError:
            # ALTER TABLE made the prepared statement stale. asyncpg has cleared its statement
            # cache, but it retries only outside a transaction.
            if not can_restart_transaction:
                raise
        await self.driver_connection.execute("ROLLBACK AND CHAIN")
        return await self.fetch(statement, *arguments)

    async def fetchrow(self, statement: str, *arguments: object) -> Row | None:
        rows = await self.fetch(statement, *arguments)
        return rows[0] if rows else None

    async def fetchval(self, statement: str, *arguments: object) -> Any:
        rows = await self.fetch(statement, *arguments)
        return rows[0][0] if rows else None

    async def execute(self, statement: str, *arguments: object) -> None:
        await self.fetch(statement, *arguments)
