"""Undo one entry of the history, for `stand history revert` and the console."""

from collections.abc import Sequence

from servicekit.history.model import HistoryEntry
from stand import gateway
from stand.client import StandClient
from stand.errors import StandError
from stand.history.entries import read_history
from stand.history.revert import check_conflicts, find_entry, prepare_config_revert
from stand.i18n import _
from stand.knobs import CONFIG_PATH


async def revert_change(client: StandClient, entry_id: int) -> HistoryEntry:
    """Return the entry that was undone. The revert is itself recorded as a new entry."""
    entries = await read_history(client)
    entry = find_entry(entries, entry_id)
    client = client.with_source(reverts=entry.id)
    if entry.kind == "deploy":
        await _revert_deploy(client, entry, entries)
    else:
        old_values = await prepare_config_revert(client, entry, entries)
        await client.request_json(entry.service, "POST", client.add_source(CONFIG_PATH), old_values)
    return entry


async def _revert_deploy(
    client: StandClient, entry: HistoryEntry, entries: Sequence[HistoryEntry]
) -> None:
    # Imported here: pydantic would double the time of reverting a configuration change.
    from stand.release.models import Canary, ReleaseState
    from stand.release.rollout import GatewayStoppedError, apply_state, get_settled_state

    state = target = await get_settled_state(client)
    check_conflicts(entry, entries, state.to_history_values())
    old_values = {difference.key: str(difference.old) for difference in entry.diff}
    if state.canary and "canary" not in old_values:
        message = _(
            "canary {version} is running; promote it or roll it back first",
            version=state.canary.version,
        )
        raise StandError(message)
    if version := old_values.get("version"):
        is_rollback = state.previous[-1:] == (version,)
        rolled_back = ReleaseState(stable=version, previous=state.previous[:-1])
        target = rolled_back if is_rollback else state.with_stable(version)
    canary_version, _separator, percent = old_values.get("canary", "").partition("@")
    canary = Canary(version=canary_version, percent=int(percent[:-1])) if percent else None
    if canary and not await gateway.wait_for_config_sync(client):
        raise GatewayStoppedError
    await apply_state(client, target.with_canary(canary), expected=state)
