"""PostgreSQL's own statistics. No statement here waits for a lock on a table."""

from dataclasses import dataclass

import asyncpg

from shop.storage.connection import Row
from shop.storage.database import UNTRACKED_SETTINGS

# Anybody can choose an application_name or create a table, and each row becomes a time series.
MAX_ROW_COUNT = 40
SETTINGS = UNTRACKED_SETTINGS | {
    "application_name": "worker-metrics",
    "lock_timeout": "200ms",
    "plan_cache_mode": "force_generic_plan",
    "jit": "off",
}

SELECT_SERVER = """SELECT current_setting('max_connections')::integer AS max_connections,
    pg_is_in_recovery() OR current_setting('default_transaction_read_only')::bool AS is_read_only,
    pg_stat_get_db_deadlocks(oid) AS deadlock_count,
    (SELECT string_agg(s::text, ',' ORDER BY s::text) FROM pg_db_role_setting s) AS login_settings
    FROM pg_database WHERE datname = current_database()"""
SELECT_SESSIONS = f"""SELECT coalesce(nullif(application_name, ''), 'unnamed') AS application,
        coalesce(state, 'starting') AS state, count(*) AS connection_count,
        count(*) FILTER (WHERE wait_event_type = 'Lock') AS waiter_count,
        coalesce(extract(epoch FROM max(clock_timestamp() - xact_start)), 0)::float AS age_seconds
    FROM pg_stat_get_activity(NULL) WHERE backend_type = 'client backend'
    GROUP BY 1, 2 ORDER BY connection_count DESC, age_seconds DESC LIMIT {MAX_ROW_COUNT}"""
SELECT_LOCK_WAITS = f"""SELECT coalesce(relation::regclass::text, locktype) AS object, mode,
        count(*) AS waiter_count
    FROM pg_locks WHERE NOT granted GROUP BY 1, 2 ORDER BY 3 DESC LIMIT {MAX_ROW_COUNT}"""
SELECT_TABLES = f"""SELECT relname AS name, pg_stat_get_dead_tuples(oid) AS dead_row_count,
        pg_stat_get_numscans(oid) AS scan_count, pg_stat_get_tuples_returned(oid) AS row_count,
        pg_stat_get_blocks_fetched(oid) AS page_count
    FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind = 'r'
    ORDER BY oid LIMIT {MAX_ROW_COUNT}"""
SELECT_SEQUENCES = f"""SELECT seqrelid::regclass::text AS name,
        coalesce(pg_sequence_last_value(seqrelid), 0)::float / seqmax AS used_ratio
    FROM pg_sequence WHERE seqmax > 0 AND seqincrement > 0 AND pg_table_is_visible(seqrelid)
    ORDER BY seqrelid LIMIT {MAX_ROW_COUNT}"""


@dataclass(frozen=True)
class ServerStatistics:
    server: Row
    sessions: list[Row]
    lock_waits: list[Row]
    tables: list[Row]
    sequences: list[Row]


class StatisticsReader:
    """It keeps a connection of its own, so it still works when the server has no free one."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._connection: asyncpg.Connection | None = None
        self._login_settings: str | None = None

    async def read_statistics(self) -> ServerStatistics:
        """Raises one of POSTGRES_ERRORS. Call `close_connection` after an error."""
        if is_new := self._connection is None or self._connection.is_closed():
            self._connection = await asyncpg.connect(self._url, server_settings=SETTINGS)
        assert self._connection
        fetch = self._connection.fetch
        [server], sessions = await fetch(SELECT_SERVER), await fetch(SELECT_SESSIONS)
        # Reading pg_locks briefly blocks the lock manager.
        has_waiters = any(row["waiter_count"] for row in sessions)
        lock_waits = await fetch(SELECT_LOCK_WAITS) if has_waiters else []
        tables = await fetch(SELECT_TABLES)
        try:
            sequences = await fetch(SELECT_SEQUENCES)
        except asyncpg.LockNotAvailableError:  # an uncommitted ALTER SEQUENCE
            sequences = []
        if not is_new and server["login_settings"] != self._login_settings:
            self.close_connection()  # ALTER DATABASE ... SET applies only to a new session
        self._login_settings = server["login_settings"]
        return ServerStatistics(server, sessions, lock_waits, tables, sequences)

    def close_connection(self) -> None:
        if self._connection:
            self._connection.terminate()
