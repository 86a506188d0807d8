"""Decide whether an entry can be undone. `stand.engine.revert` undoes it."""

from collections.abc import Mapping, Sequence

from servicekit.history.model import HistoryEntry, Value, format_value
from stand.client import StandClient
from stand.errors import StandError
from stand.i18n import _
from stand.knobs import CONFIG_PATH


def find_entry(entries: Sequence[HistoryEntry], entry_id: int) -> HistoryEntry:
    for entry in entries:
        if entry.id == entry_id:
            return entry
    if not entries:
        raise StandError(_("there is no change {id}: the history is empty", id=entry_id))
    raise StandError(
        _(
            "there is no change {id}: the history has changes {first} to {last}",
            id=entry_id,
            first=entries[0].id,
            last=entries[-1].id,
        )
    )


def check_conflicts(
    entry: HistoryEntry, entries: Sequence[HistoryEntry], current_values: Mapping[str, Value]
) -> None:
    """Raise StandError unless each key of `entry` still has the value that `entry` gave it."""
    for difference in entry.diff:
        key, actual = difference.key, current_values.get(difference.key)
        if actual == difference.new:
            continue
        if actual is None:
            raise StandError(
                _("cannot revert change {id}: {key} is not a knob", id=entry.id, key=key)
            )
        if entry.reverted_by:
            raise StandError(
                _(
                    "change {id} was already reverted by change {later}",
                    id=entry.id,
                    later=entry.reverted_by,
                )
            )
        message = _(
            "cannot revert change {id}: it set {key} to {expected}, which is now {actual}",
            id=entry.id,
            key=key,
            expected=format_value(difference.new),
            actual=format_value(actual),
        )
        latest = find_latest_change(entries, key)
        if latest and latest.id > entry.id:
            message += _("; it conflicts with change {later}", later=latest.id)
        raise StandError(message)


def find_latest_change(entries: Sequence[HistoryEntry], key: str) -> HistoryEntry | None:
    matching = (entry for entry in reversed(entries) if key in {each.key for each in entry.diff})
    return next(matching, None)


async def prepare_config_revert(
    client: StandClient, entry: HistoryEntry, entries: Sequence[HistoryEntry]
) -> dict[str, Value]:
    """Return the knob values that undo `entry`, or raise StandError for a conflict."""
    check_conflicts(entry, entries, await client.request_json(entry.service, "GET", CONFIG_PATH))
    return {difference.key: difference.old for difference in entry.diff}
