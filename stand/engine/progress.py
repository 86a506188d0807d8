"""The student's progress: the best result of each item, in `.progress.json` beside `.env`.

Under Compose the console cannot read the host's file and has its own. The command line exchanges
the two. Merging is commutative and idempotent, so the order of the exchanges does not matter.
"""

import fcntl
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from stand.client import StandClient
from stand.engine.result import ItemName, Kind, Result, Score, Timestamp, format_version_error
from stand.errors import StandError
from stand.external_messages import format_os_error
from stand.folder import Folder
from stand.i18n import _

FILE_NAME = ".progress.json"
FORMAT_VERSION = 1
MAX_ENTRY_COUNT = 300  # about 40 kB, and the console accepts a body of 64 kB
SYNC_TIMEOUT_SECONDS = 3


class ProgressEntry(Struct, frozen=True):
    kind: Kind
    item: ItemName
    passed: bool
    score: Score
    finished_at: Timestamp


class Progress(Struct, frozen=True):
    entries: tuple[ProgressEntry, ...] = ()
    reset_at: Timestamp = datetime.fromtimestamp(0, UTC)  # earlier entries are deleted
    version: int = FORMAT_VERSION

    def merge_entries(self, other: "Progress") -> "Progress":
        reset_at = max(self.reset_at, other.reset_at)
        entries = [entry for entry in self.entries + other.entries if entry.finished_at > reset_at]
        entries.sort(key=lambda entry: (entry.passed, entry.score, entry.finished_at))
        best = {(entry.kind, entry.item): entry for entry in entries}.values()
        by_time = sorted(best, key=lambda entry: (entry.finished_at, entry.kind, entry.item))
        return Progress(tuple(by_time[-MAX_ENTRY_COUNT:]), reset_at)


def get_progress_path(stand_directory: Folder) -> Path:
    return stand_directory.path / FILE_NAME


def parse_progress(document: object) -> Progress:
    """Raises ValueError."""
    progress = msgspec.convert(document, Progress)
    if progress.version != FORMAT_VERSION:
        raise ValueError(format_version_error(progress.version, FORMAT_VERSION))
    return progress


def read_progress(stand_directory: Folder) -> Progress:
    path = get_progress_path(stand_directory)
    try:
        return parse_progress(msgspec.json.decode(path.read_bytes()))
    except FileNotFoundError:
        return Progress()
    except (OSError, ValueError) as error:
        message = _(
            "cannot read the progress in {path}: {error}; repair or delete the file",
            path=path,
            error=error,
        )
        raise StandError(message) from None


def merge_progress(stand_directory: Folder, other: Progress) -> Progress:
    """Merge `other` into the file, and return the file's new content."""
    path = get_progress_path(stand_directory)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            stored = read_progress(stand_directory)
            if (merged := stored.merge_entries(other)) != stored:
                temporary_path = path.with_suffix(".draft")
                temporary_path.write_bytes(msgspec.json.encode(merged))
                temporary_path.replace(path)
    except OSError as error:
        message = _(
            "cannot save the progress in {path}: {error}", path=path, error=format_os_error(error)
        )
        raise StandError(message) from None
    return merged


def record_result(stand_directory: Folder, result: Result) -> None:
    entry = msgspec.convert(result, ProgressEntry, from_attributes=True)
    merge_progress(stand_directory, Progress((entry,)))


def reset_progress(stand_directory: Folder) -> None:
    merge_progress(stand_directory, Progress(reset_at=datetime.now(UTC)))


async def sync_progress(stand_directory: Folder) -> Progress:
    """Exchange progress with the console. If it is unavailable, a later call catches up."""
    progress, client = read_progress(stand_directory), StandClient.of(stand_directory)
    with suppress(StandError, ValueError):
        body = msgspec.to_builtins(progress)
        response = await client.request_json(
            "console", "POST", "/admin/progress", body, timeout=SYNC_TIMEOUT_SECONDS
        )
        if (merged := progress.merge_entries(parse_progress(response))) != progress:
            progress = merged
            merge_progress(stand_directory, progress)
    return progress
