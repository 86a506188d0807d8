"""An entry of the history. The field names are JSON keys. The services and `stand` share it."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

Value = bool | int | float | str
EntryKind = Literal["config", "deploy"]
# all: what the request changed. net: what differs from the last recorded values. none: nothing.
RecordMode = Literal["all", "net", "none"]

MARK_METRIC = "change_time_seconds"
MAX_ORIGIN_LENGTH = 80
MAX_NOTE_LENGTH = 200
_URL_CREDENTIALS = re.compile(r"(?<=://)\S*@")


@dataclass(frozen=True)
class ChangeSource:
    """Who makes a change and why. Sent as query parameters."""

    origin: str
    note: str = ""
    reverts: int | None = None  # the id of the entry that this change undoes
    record: RecordMode = "all"


@dataclass(frozen=True)
class Difference:
    key: str
    old: Value
    new: Value


@dataclass(frozen=True)
class HistoryEntry:
    id: int
    time: float  # Unix time
    kind: EntryKind
    service: str
    origin: str
    note: str
    diff: list[Difference]
    reverts: int | None = None
    reverted_by: int | None = None

    @classmethod
    def from_document(cls, document: dict[str, Any]) -> Self:
        diff = [Difference(**each) for each in document["diff"]]
        return replace(cls(**document), diff=diff)

    @property
    def title(self) -> str:
        """The label of its chart mark."""
        first, *others = self.diff
        return f"#{self.id} {first.key}={format_value(first.new)}" + (
            f" +{len(others)}" if others else ""
        )


def format_value(value: Value) -> str:
    """A value as a user types it."""
    return value if isinstance(value, str) else f"{value:.12g}"


def sanitize_text(text: str, admin_token: str) -> str:
    """Remove `admin_token`, the credentials of URLs, and control characters."""
    if admin_token:
        text = text.replace(admin_token, "***")
    text = "".join(character if character.isprintable() else " " for character in text)
    return _URL_CREDENTIALS.sub("***@", text).strip()
