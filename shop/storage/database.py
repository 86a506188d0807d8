"""Pooled connections and transactions. Every driver error leaves here as a DatabaseError."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from types import TracebackType

import asyncpg

from shop.domain.errors import CommitUnknownError, DatabaseError, PoolTimeoutError
from shop.storage.connection import Connection
from shop.storage.errors import POSTGRES_ERRORS, report_postgres_error
from shop.storage.pool import ConnectionPool

ACQUIRE_TIMEOUT_SECONDS = 10
CLEANUP_TIMEOUT_SECONDS = 2  # for a ROLLBACK, and for cancelling a statement
# Keeps the stand's own statements out of the statistics that students read.
UNTRACKED_SETTINGS = {"pg_stat_statements.track": "none", "application_name": "shop-background"}


async def open_connection(url: str, settings: dict[str, str] | None = None) -> asyncpg.Connection:
    try:
        return await asyncpg.connect(url, server_settings=settings)
    except POSTGRES_ERRORS as error:
        report_postgres_error(error)
        raise DatabaseError from error


class Database:
    """A pool without metrics, for background and admin work. Requests use RequestDatabase."""

    def __init__(self, url: str, max_size: int, settings: dict[str, str] | None = None) -> None:
        self.pool = ConnectionPool[asyncpg.Connection](
            lambda: open_connection(url, settings), max_size, self._on_pool_changed
        )
        # Called after an error that suggests the other open connections are outdated too.
        self.on_connections_outdated: Callable[[], None] = lambda: None
        self._closing_tasks: set[asyncio.Task[None]] = set()

    def acquire_connection(self) -> "_ConnectionContext":
        """Use as `async with database.acquire_connection() as connection`."""
        return _ConnectionContext(self)

    @asynccontextmanager
    async def begin_transaction(self, begin_statement: str = "BEGIN") -> AsyncIterator[Connection]:
        """Commit when the block ends, or roll back if it raises."""
        async with self.acquire_connection() as connection:
            await connection.begin_transaction(begin_statement)
            try:
                yield connection
            except Exception:
                # Without a ROLLBACK the connection is closed, which also rolls back.
                if not connection.is_interrupted:
                    with suppress(*POSTGRES_ERRORS):
                        async with asyncio.timeout(CLEANUP_TIMEOUT_SECONDS):
                            await connection.driver_connection.execute("ROLLBACK")
                raise
            try:
                await connection.driver_connection.execute("COMMIT")
            except POSTGRES_ERRORS as error:
                report_postgres_error(error)
                raise CommitUnknownError from error

    def _on_pool_changed(self) -> None:
        pass

    async def _check_out(self) -> asyncpg.Connection:
        try:
            return await self.pool.acquire_connection(ACQUIRE_TIMEOUT_SECONDS)
        except TimeoutError:
            raise PoolTimeoutError from None

    def _check_in(self, connection: Connection, error: BaseException | None) -> None:
        """Return the connection to the pool, unless `error` leaves it in an unknown state."""
        driver_connection = connection.driver_connection
        if error is None and not connection.is_interrupted:
            self.pool.release_connection(driver_connection)
            return

        # A connection keeps its prepared statements and the settings that it was opened with,
        # such as read-only mode, so it can keep failing after the server is repaired.
        is_driver_error = isinstance(error, POSTGRES_ERRORS)
        is_cancelled = connection.is_interrupted or isinstance(error, asyncio.CancelledError)
        is_reusable = not (
            is_driver_error
            or is_cancelled
            or driver_connection.is_closed()
            or driver_connection.is_in_transaction()
        )
        if not is_reusable:
            task = asyncio.create_task(_close_connection(driver_connection))
            self._closing_tasks.add(task)
            task.add_done_callback(self._closing_tasks.discard)
        self.pool.release_connection(driver_connection, is_reusable=is_reusable)

        if error and is_driver_error:
            if report_postgres_error(error) in ("failover", "credentials", "schema"):
                self.pool.close_idle_connections()
                self.on_connections_outdated()
            raise DatabaseError from error


async def _close_connection(connection: asyncpg.Connection) -> None:
    """Close gracefully: terminate() alone would leave a cancelled statement running."""
    try:
        with suppress(*POSTGRES_ERRORS):
            async with asyncio.timeout(CLEANUP_TIMEOUT_SECONDS):
                await connection.close()
    finally:
        connection.terminate()


class _ConnectionContext:
    """A class, because @asynccontextmanager would add a generator to every request."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def __aenter__(self) -> Connection:
        self._connection = Connection(await self._database._check_out())
        return self._connection

    async def __aexit__(
        self,
        error_type: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._database._check_in(self._connection, error)
