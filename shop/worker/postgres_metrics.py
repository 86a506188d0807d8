"""PostgreSQL's statistics as metrics. The local runner has no postgres-exporter."""

import asyncio

from prometheus_client import Counter, Gauge

from shop.storage.errors import POSTGRES_ERRORS
from shop.storage.server_statistics import ServerStatistics, StatisticsReader

REFRESH_INTERVAL_SECONDS = 2
TIMEOUT_SECONDS = 10

UP = Gauge("shop_postgres_up", "Whether the worker could read PostgreSQL's statistics.")
MAX_CONNECTIONS = Gauge("shop_postgres_max_connections", "The setting max_connections.")
READ_ONLY = Gauge("shop_postgres_read_only", "Whether a new transaction is read-only.")
CONNECTIONS = Gauge("shop_postgres_connections", "Client connections.", ["application", "state"])
TRANSACTION_AGE = Gauge(
    "shop_postgres_transaction_age_seconds",
    "Age of the oldest open transaction.",
    ["application", "state"],
)
BLOCKED_SESSIONS = Gauge(
    "shop_postgres_blocked_sessions", "Sessions that wait for a lock.", ["application", "state"]
)
LOCK_WAITS = Gauge(
    "shop_postgres_lock_waits",
    "Lock requests that are not granted. The object `transactionid` is a row lock.",
    ["object", "mode"],
)
DEAD_ROWS = Gauge("shop_postgres_dead_rows", "Row versions that VACUUM has to remove.", ["table"])
SEQUENCE_USAGE = Gauge(
    "shop_postgres_sequence_used_ratio", "A sequence's last value over its maximum.", ["sequence"]
)
DEADLOCKS = Counter("shop_postgres_deadlocks_total", "Transactions aborted in a deadlock.")
SCANS = Counter("shop_postgres_sequential_scans_total", "Scans that used no index.", ["table"])
SCANNED_ROWS = Counter(
    "shop_postgres_scanned_rows_total", "Rows read by sequential scans.", ["table"]
)
PAGE_READS = Counter(
    "shop_postgres_page_reads_total", "Table pages read, from memory or from disk.", ["table"]
)
LABELLED_GAUGES = (
    CONNECTIONS,
    TRANSACTION_AGE,
    BLOCKED_SESSIONS,
    LOCK_WAITS,
    DEAD_ROWS,
    SEQUENCE_USAGE,
)
# By column of ServerStatistics.tables.
TABLE_COUNTERS = {"scan_count": SCANS, "row_count": SCANNED_ROWS, "page_count": PAGE_READS}


class PostgresMetrics:
    def __init__(self, url: str) -> None:
        self._reader = StatisticsReader(url)
        self._previous: ServerStatistics | None = None

    async def refresh_metrics(self) -> None:
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                statistics = await self._reader.read_statistics()
        except POSTGRES_ERRORS:
            self._reader.close_connection()
            statistics = None
        UP.set(statistics is not None)
        for gauge in LABELLED_GAUGES:
            gauge.clear()
        if statistics:
            _set_gauges(statistics)
            _increase_counters(self._previous or statistics, statistics)
            self._previous = statistics

    async def aclose(self) -> None:
        self._reader.close_connection()


def _set_gauges(statistics: ServerStatistics) -> None:
    MAX_CONNECTIONS.set(statistics.server["max_connections"])
    READ_ONLY.set(statistics.server["is_read_only"])
    for row in statistics.sessions:
        labels = row["application"], row["state"]
        CONNECTIONS.labels(*labels).set(row["connection_count"])
        TRANSACTION_AGE.labels(*labels).set(row["age_seconds"])
        BLOCKED_SESSIONS.labels(*labels).set(row["waiter_count"])
    LOCK_WAITS.labels("transactionid", "ShareLock")  # so that a healthy server shows 0
    for row in statistics.lock_waits:
        LOCK_WAITS.labels(row["object"], row["mode"]).set(row["waiter_count"])
    for row in statistics.tables:
        DEAD_ROWS.labels(row["name"]).set(row["dead_row_count"])
    for row in statistics.sequences:
        SEQUENCE_USAGE.labels(row["name"]).set(row["used_ratio"])


def _increase_counters(previous: ServerStatistics, current: ServerStatistics) -> None:
    DEADLOCKS.inc(
        _get_increase(previous.server["deadlock_count"], current.server["deadlock_count"])
    )
    previous_tables = {row["name"]: row for row in previous.tables}
    for row in current.tables:
        previous_row = previous_tables.pop(row["name"], row)
        for column, counter in TABLE_COUNTERS.items():
            counter.labels(row["name"]).inc(_get_increase(previous_row[column], row[column]))
    for dropped_table in previous_tables:
        for counter in TABLE_COUNTERS.values():
            counter.remove(dropped_table)


def _get_increase(previous: int, current: int) -> int:
    """A crash of the server and pg_stat_reset() start its counters from 0."""
    return current - previous if current >= previous else current
