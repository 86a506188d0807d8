"""Writes batches to the newest segment, and deletes the oldest segments by age and size."""

import logging
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from stand.telemetry.store.metrics import StoreMetrics
from stand.telemetry.store.payloads import LogRow, SpanRow, decode_logs, decode_spans
from stand.telemetry.store.segment import SIGNALS, Segment, Signal
from stand.telemetry.time_range import NS_PER_SECOND

Row = TypeVar("Row", LogRow, SpanRow)

# A segment holds at most this fraction of each limit, so one deletion removes no more than that.
SEGMENTS_PER_LIMIT = 16
# These two are Loki's defaults.
MAX_ROW_BYTES = 256 * 1024
MAX_CLOCK_SKEW_NS = 600 * NS_PER_SECOND
ROWS_PER_INSERT = 512  # bounds the memory that a large request takes

logger = logging.getLogger(__name__)


class StoreWriter:
    """Call its methods from one thread. Any thread may read `segments` and `cutoff_ns`."""

    def __init__(
        self,
        directory: Path,
        metrics: StoreMetrics,
        *,
        retention_seconds: float,
        max_size_bytes: int,
        clock_ns: Callable[[], int] = time.time_ns,
    ) -> None:
        self._directory = directory
        self._metrics = metrics
        self._retention_ns = round(retention_seconds * NS_PER_SECOND)
        self._max_size_bytes = max_size_bytes
        self._clock_ns = clock_ns
        self._connection: sqlite3.Connection | None = None  # to the newest segment
        self._newest_time_ns: dict[Segment, int] = {}
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.segments: tuple[Segment, ...] = tuple(Segment.find_all(directory))
        self._load_segments()
        if self.segments:
            self._connection = self.segments[-1].connect_writer()
        self.enforce_limits()

    @property
    def cutoff_ns(self) -> int:
        return self._clock_ns() - self._retention_ns

    def write_batch(self, signal: Signal, body: bytes, content_type: str) -> None:
        """Commit a request's rows, or raise and write none of them."""
        digest = blake2b(body, digest_size=12).digest()
        if signal == "logs":
            self._write_rows(signal, digest, decode_logs(body, content_type), _insert_logs)
        else:
            self._write_rows(signal, digest, decode_spans(body, content_type), _insert_spans)
        self.enforce_limits()

    def enforce_limits(self) -> None:
        for segment in self.segments:
            if self._newest_time_ns[segment] < self.cutoff_ns:
                self._expire_segment(segment, "age_limit")
        sizes = [segment.get_size_bytes() for segment in self.segments]
        while sum(sizes) > self._max_size_bytes and len(sizes) > 1:
            self._expire_segment(self.segments[0], "size_limit")
            sizes.pop(0)
        self._metrics.size_bytes.set(sum(sizes))

    def delete_corrupt_segments(self) -> None:
        """Check every page of every segment. Call it after SQLite reports corruption."""
        for segment in self.segments:
            try:
                with closing(segment.connect_reader()) as connection:
                    [result] = connection.execute("PRAGMA quick_check(1)").fetchone()
            except sqlite3.DatabaseError as error:
                if not is_corruption(error):
                    raise
                result = str(error)
            if result != "ok":
                self._delete_corrupt_segment(segment, result)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _load_segments(self) -> None:
        for segment in self.segments:
            try:
                # Only a writer can recover the write-ahead log that a killed process left.
                with closing(segment.connect_writer()) as connection:
                    [newest] = connection.execute("SELECT max(max_time_ns) FROM batches").fetchone()
                self._newest_time_ns[segment] = newest or 0
            except sqlite3.DatabaseError as error:
                # SQLITE_ERROR is "no such table": the process was killed while creating the file.
                is_incomplete = (
                    error.sqlite_errorname == "SQLITE_ERROR" or not segment.path.exists()
                )
                if not is_corruption(error) and not is_incomplete:
                    raise
                self._delete_corrupt_segment(segment, str(error))

    def _write_rows(
        self,
        signal: Signal,
        digest: bytes,
        rows: Iterable[Row],
        insert_rows: Callable[[sqlite3.Connection, int, Sequence[Row]], None],
    ) -> None:
        connection = self._get_connection()
        if connection.execute("SELECT 1 FROM batches WHERE digest = ?", [digest]).fetchone():
            self._metrics.dropped.labels(signal, "duplicate").inc(sum(1 for _ in rows))
            return
        drop_counts = Counter[str]()
        accepted = self._filter_rows(rows, drop_counts)
        times: list[int] = []
        with connection:
            [first_id] = connection.execute(
                f"SELECT ifnull(max(id), 0) + 1 FROM {signal}"
            ).fetchone()
            while chunk := list(islice(accepted, ROWS_PER_INSERT)):
                insert_rows(connection, first_id + len(times), chunk)
                times += [row.time_ns for row in chunk]
            if times:
                connection.execute(
                    "INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?)",
                    (digest, signal, first_id, first_id + len(times) - 1, min(times), max(times)),
                )
        segment = self.segments[-1]
        self._newest_time_ns[segment] = max([self._newest_time_ns[segment], *times])
        self._metrics.stored.labels(signal).inc(len(times))
        for reason, count in drop_counts.items():
            self._metrics.dropped.labels(signal, reason).inc(count)

    def _filter_rows(self, rows: Iterable[Row], drop_counts: Counter[str]) -> Iterable[Row]:
        cutoff_ns, latest_ns = self.cutoff_ns, self._clock_ns() + MAX_CLOCK_SKEW_NS
        for row in rows:
            if row.time_ns < cutoff_ns:
                drop_counts["too_old"] += 1
            elif row.time_ns > latest_ns:
                drop_counts["in_future"] += 1
            elif row.size_bytes > MAX_ROW_BYTES:
                drop_counts["too_large"] += 1
            else:
                yield row

    def _get_connection(self) -> sqlite3.Connection:
        """Return the connection to the newest segment, starting a new segment if that is full."""
        if self._connection and not self._is_full(self._connection):
            return self._connection
        self.close()
        # Names must increase even if the wall clock steps back.
        created_ns = max([self._clock_ns(), *(item.created_ns + 1 for item in self.segments)])
        segment = Segment(created_ns, self._directory)
        try:
            segment.create_file()
            self._connection = segment.connect_writer()
        except sqlite3.Error:
            segment.delete_files()
            raise
        self._newest_time_ns[segment] = self._clock_ns()
        self.segments += (segment,)
        return self._connection

    def _is_full(self, connection: sqlite3.Connection) -> bool:
        [size_bytes] = connection.execute(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        ).fetchone()
        age_ns = self._clock_ns() - self.segments[-1].created_ns
        fullness: float = max(size_bytes / self._max_size_bytes, age_ns / self._retention_ns)
        return fullness >= 1 / SEGMENTS_PER_LIMIT

    def _expire_segment(self, segment: Segment, reason: str) -> None:
        with closing(segment.connect_reader()) as connection:
            for signal in SIGNALS:
                [row_count] = connection.execute(f"SELECT max(id) FROM {signal}").fetchone()
                self._metrics.dropped.labels(signal, reason).inc(row_count or 0)
        self._delete_segment(segment)

    def _delete_corrupt_segment(self, segment: Segment, problem: str) -> None:
        logger.warning("deleting the unreadable segment %s: %s", segment.path, problem)
        self._metrics.corrupt_segments.inc()
        self._delete_segment(segment)

    def _delete_segment(self, segment: Segment) -> None:
        if segment == self.segments[-1]:
            self.close()
        self.segments = tuple(other for other in self.segments if other != segment)
        self._newest_time_ns.pop(segment, None)
        segment.delete_files()


def is_corruption(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def _resolve_series_ids(
    connection: sqlite3.Connection, table: str, columns: str, rows: Sequence[Row]
) -> dict[tuple[Any, ...], int]:
    """Return the id of each distinct series of `rows`, inserting those that are new."""
    ids: dict[tuple[Any, ...], int] = {}
    for series in {row.series for row in rows}:
        values = ", ".join("?" * len(series))
        connection.execute(f"INSERT OR IGNORE INTO {table} ({columns}) VALUES ({values})", series)
        select = f"SELECT id FROM {table} WHERE ({columns}) = ({values})"
        [ids[series]] = connection.execute(select, series).fetchone()
    return ids


def _insert_logs(connection: sqlite3.Connection, first_id: int, rows: Sequence[LogRow]) -> None:
    ids = _resolve_series_ids(connection, "log_series", "service, level, status, route", rows)
    numbered = list(enumerate(rows, first_id))
    connection.executemany(
        "INSERT INTO logs VALUES (?, ?, ?, ?, ?)",
        [(key, ids[row.series], row.time_ns, row.duration_ms, row.line) for key, row in numbered],
    )
    connection.executemany(
        "INSERT INTO log_index (rowid, document) VALUES (?, ?)",
        [(key, row.document) for key, row in numbered],
    )


def _insert_spans(connection: sqlite3.Connection, first_id: int, rows: Sequence[SpanRow]) -> None:
    columns = "service, name, route, http_status, is_error"
    ids = _resolve_series_ids(connection, "span_series", columns, rows)
    numbered = list(enumerate(rows, first_id))
    connection.executemany(
        "INSERT INTO spans VALUES (?, ?, ?, ?, ?, ?)",
        [
            (key, ids[row.series], row.time_ns, row.duration_ms, row.trace_id, row.otlp)
            for key, row in numbered
        ],
    )
    connection.executemany(
        "INSERT OR IGNORE INTO span_links VALUES (?, ?)",
        [(target, key) for key, row in numbered for target in row.linked_trace_ids],
    )
