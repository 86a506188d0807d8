"""Read the history, and record a deploy in it."""

from collections.abc import Mapping
from datetime import datetime

from servicekit.history.model import Difference, HistoryEntry, format_value
from stand.client import StandClient, UnreachableError
from stand.i18n import _

HISTORY_PATH = "/admin/history"
PAYMENT_TIMEOUT_SECONDS = 3


async def read_history(client: StandClient, since: float = 0) -> list[HistoryEntry]:
    """Return the entries from the Unix time `since` on, oldest first."""
    path = f"{HISTORY_PATH}?since={since:f}"
    try:  # both services have the whole history, and the shop is more often overloaded
        documents = await client.request_json(
            "payment", "GET", path, timeout=PAYMENT_TIMEOUT_SECONDS
        )
    except UnreachableError:
        documents = await client.request_json("shop", "GET", path)
    return [HistoryEntry.from_document(document) for document in documents]


async def record_deploy(
    client: StandClient, *, old: Mapping[str, str], new: Mapping[str, str]
) -> None:
    """`old` and `new` have the keys `version` and `canary`. The origin is `client.source`."""
    diff = [{"key": key, "old": old[key], "new": new[key]} for key in new if new[key] != old[key]]
    if diff:
        await client.request_json("shop", "POST", client.add_source(HISTORY_PATH), diff)


def format_difference(difference: Difference) -> str:
    return f"{difference.key} {format_value(difference.old)} -> {format_value(difference.new)}"


def format_time(entry: HistoryEntry) -> str:
    return f"{datetime.fromtimestamp(entry.time):%Y-%m-%d %H:%M:%S}"


def describe_entry(entry: HistoryEntry) -> list[str]:
    """Return the note of `entry` and its relation to other entries."""
    remarks = [entry.note] if entry.note else []
    if entry.reverts:
        remarks.append(_("reverts change {id}", id=entry.reverts))
    if entry.reverted_by:
        remarks.append(_("reverted by change {id}", id=entry.reverted_by))
    return remarks
