"""A segment is one SQLite file with the logs and spans that arrived during some period.

Old data is removed by deleting whole segments. That frees the disk at once, and avoids deleting
rows from the full-text index, which costs as much as inserting them.
"""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from stand.telemetry.models import format_field_value, parse_log_fields

Signal = Literal["logs", "spans"]
SIGNALS: tuple[Signal, ...] = ("logs", "spans")

_PREFIX = "segment-v1-"  # the version of schema.sql
_SCHEMA_PATH = Path(__file__).with_name("schema.sql")
_READ_CACHE_KIB = 256
_WRITE_CACHE_KIB = 4096
_MAX_WAL_BYTES = 4 * 1024 * 1024
_INSTRUCTIONS_PER_DEADLINE_CHECK = 200_000


@dataclass(frozen=True, order=True)
class Segment:
    created_ns: int
    directory: Path

    @classmethod
    def find_all(cls, directory: Path) -> list[Self]:
        """Return the segments in `directory`, oldest first."""
        names = {path.stem.removeprefix(_PREFIX) for path in directory.glob(f"{_PREFIX}*.sqlite*")}
        return sorted(cls(int(name), directory) for name in names if name.isdecimal())

    @property
    def path(self) -> Path:
        return self.directory / f"{_PREFIX}{self.created_ns}.sqlite"

    def create_file(self) -> None:
        with closing(sqlite3.connect(self.path)) as connection:
            connection.executescript(_SCHEMA_PATH.read_text(encoding="utf-8"))

    def get_size_bytes(self) -> int:
        size = 0
        for path in self._list_files():
            with suppress(FileNotFoundError):
                size += path.stat().st_size
        return size

    def delete_files(self) -> None:
        for path in self._list_files():
            path.unlink(missing_ok=True)

    def connect_writer(self) -> sqlite3.Connection:
        connection = self._connect("rw", _WRITE_CACHE_KIB)
        # A commit survives a kill of the process. A power loss may undo the last ones.
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute(f"PRAGMA journal_size_limit = {_MAX_WAL_BYTES}")
        return connection

    def connect_reader(self) -> sqlite3.Connection:
        connection = self._connect("ro", _READ_CACHE_KIB)
        connection.create_function("get_field", 2, _get_field, deterministic=True)
        return connection

    def _connect(self, mode: str, cache_kib: int) -> sqlite3.Connection:
        uri = f"{self.path.absolute().as_uri()}?mode={mode}"
        connection = sqlite3.connect(uri, uri=True, check_same_thread=False)
        try:
            connection.execute(f"PRAGMA cache_size = -{cache_kib}")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _list_files(self) -> list[Path]:
        return [Path(f"{self.path}{suffix}") for suffix in ("", "-wal", "-shm")]


def _get_field(line: str, name: str) -> str:
    return format_field_value(parse_log_fields(line).get(name))


@dataclass(frozen=True)
class Snapshot:
    """What one query reads."""

    connections: list[sqlite3.Connection]  # newest segment first
    cutoff_ns: int  # older data has expired, even if its segment still exists

    def clamp_interval(self, interval_ns: tuple[int, int]) -> tuple[int, int]:
        return max(interval_ns[0], self.cutoff_ns), interval_ns[1]


@contextmanager
def open_snapshot(
    segments: Sequence[Segment], cutoff_ns: int, deadline: float
) -> Iterator[Snapshot]:
    """Statements are interrupted at `deadline`, a value of `time.monotonic()`."""
    with ExitStack() as stack:
        connections = []
        for segment in reversed(segments):
            try:
                connection = stack.enter_context(closing(segment.connect_reader()))
            except sqlite3.OperationalError:
                if segment.path.exists():
                    raise
                continue  # retention has just deleted it
            connection.set_progress_handler(
                lambda: time.monotonic() > deadline, _INSTRUCTIONS_PER_DEADLINE_CHECK
            )
            connection.execute("BEGIN")
            connections.append(connection)
        yield Snapshot(connections, cutoff_ns)
