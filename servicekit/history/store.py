"""The history's SQLite file. The shop and the payment stub share it, so ids have one order.

It is not in PostgreSQL, because a change that breaks the database must still be listed.
"""

import fcntl
import json
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import cached_property
from pathlib import Path

from servicekit.errors import ServiceError
from servicekit.history.model import ChangeSource, Difference, EntryKind, HistoryEntry, Value

MAX_ENTRY_COUNT = 1000
SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS entries (
    id INTEGER PRIMARY KEY, time REAL, kind TEXT, service TEXT, origin TEXT, note TEXT, diff TEXT,
    reverts INTEGER, reverted_by INTEGER
);
CREATE INDEX IF NOT EXISTS entries_by_time ON entries (time);
-- Each knob's value according to the history, including the entries that were deleted.
CREATE TABLE IF NOT EXISTS recorded_values (
    service TEXT, key TEXT, value TEXT, PRIMARY KEY (service, key)
);
"""


class HistoryUnavailableError(ServiceError):
    status, detail = 503, "history unavailable"


class HistoryStore:
    """Every method raises HistoryUnavailableError if the file cannot be used."""

    def __init__(self, directory: Path) -> None:
        self._path = directory / "history.sqlite3"

    def list_entries(self, since: float = 0, limit: int = MAX_ENTRY_COUNT) -> list[HistoryEntry]:
        """Return the latest `limit` entries from the Unix time `since` on, oldest first."""
        with self._begin_transaction() as connection:
            query = "SELECT * FROM entries WHERE time >= ? ORDER BY +id DESC LIMIT ?"
            rows = connection.execute(query, (since, limit)).fetchall()
        return [_parse_row(row) for row in reversed(rows)]

    def add_entry(
        self, kind: EntryKind, service: str, source: ChangeSource, diff: Sequence[Difference]
    ) -> HistoryEntry:
        with self._begin_transaction("IMMEDIATE") as connection:
            return _insert_entry(connection, kind, service, source, diff)

    def add_net_entry(
        self, service: str, source: ChangeSource, values: Mapping[str, Value]
    ) -> HistoryEntry | None:
        """Record how `values` differ from the recorded ones. A knob's first value is no change."""
        with self._begin_transaction("IMMEDIATE") as connection:
            connection.executemany(
                "INSERT OR IGNORE INTO recorded_values VALUES (?, ?, ?)",
                [(service, key, json.dumps(value)) for key, value in values.items()],
            )
            query = "SELECT key, value FROM recorded_values WHERE service = ?"
            recorded = {key: json.loads(text) for key, text in connection.execute(query, [service])}
            diff = compare_values(recorded, values)
            return _insert_entry(connection, "config", service, source, diff) if diff else None

    @contextmanager
    def _begin_transaction(self, mode: str = "DEFERRED") -> Iterator[sqlite3.Connection]:
        try:
            with self._connection as connection:
                connection.execute(f"BEGIN {mode}")
                yield connection
        except (sqlite3.Error, OSError) as error:
            raise HistoryUnavailableError(detail=f"cannot use {self._path}: {error}") from None

    @cached_property
    def _connection(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        # SQLite does not wait for another process that is also switching to WAL mode.
        with self._path.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            connection = sqlite3.connect(self._path, timeout=2, isolation_level=None)
            connection.executescript(SCHEMA)
        connection.row_factory = sqlite3.Row
        return connection


def compare_values(old: Mapping[str, Value], new: Mapping[str, Value]) -> list[Difference]:
    return [Difference(key, old[key], value) for key, value in new.items() if value != old[key]]


def _insert_entry(
    connection: sqlite3.Connection,
    kind: EntryKind,
    service: str,
    source: ChangeSource,
    diff: Sequence[Difference],
) -> HistoryEntry:
    diff_text = json.dumps([asdict(difference) for difference in diff])
    entry_id = connection.execute(
        "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL)",
        (time.time(), kind, service, source.origin, source.note, diff_text, source.reverts),
    ).lastrowid
    connection.execute(
        "UPDATE entries SET reverted_by = :id WHERE id = :reverts AND id < :id",
        {"id": entry_id, "reverts": source.reverts},
    )
    connection.execute("DELETE FROM entries WHERE id <= ? - ?", (entry_id, MAX_ENTRY_COUNT))
    connection.executemany(
        "REPLACE INTO recorded_values VALUES (?, ?, ?)",
        [(service, difference.key, json.dumps(difference.new)) for difference in diff],
    )
    [row] = connection.execute("SELECT * FROM entries WHERE id = ?", [entry_id])
    return _parse_row(row)


def _parse_row(row: sqlite3.Row) -> HistoryEntry:
    return HistoryEntry.from_document(dict(row) | {"diff": json.loads(row["diff"])})
