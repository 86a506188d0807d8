"""Actions that appear in the history like a person's: a configuration push, and a revert."""

from typing import Annotated, Any

from pydantic import Field, model_validator

from servicekit.history.model import MAX_NOTE_LENGTH, MAX_ORIGIN_LENGTH, ChangeSource, HistoryEntry
from stand.engine.actions.kind import ActionContext, ActionKind
from stand.errors import StandError
from stand.history.entries import read_history
from stand.history.revert import find_latest_change, prepare_config_revert
from stand.i18n import _
from stand.knobs import KnobValues, format_knob_values
from stand.load.stream import StrictModel

DEFAULT_ORIGIN = "config-sync"


class Push(StrictModel):
    set: KnobValues = Field(min_length=1)
    origin: str = Field(default=DEFAULT_ORIGIN, min_length=1, max_length=MAX_ORIGIN_LENGTH)
    note: str = Field(default="", max_length=MAX_NOTE_LENGTH)

    def __str__(self) -> str:
        return format_knob_values(self.set)

    @model_validator(mode="before")
    @classmethod
    def _expand_bare_values(cls, push: Any) -> Any:
        is_bare = isinstance(push, dict) and not push.keys() & cls.model_fields.keys()
        return {"set": push} if is_bare else push


async def _push_knobs(context: ActionContext, push: Push) -> None:
    values = context.environment.knobs.parse_values(push.set)
    await context.environment.set_knobs(values, ChangeSource(push.origin, push.note))


async def _revert_changes(context: ActionContext, key: str) -> None:
    """Revert the experiment's latest change of the knob `key`. `all` reverts every change."""
    environment = context.environment
    history = await read_history(environment.client)
    # A change and its revert cancel each other.
    candidates = [
        entry
        for entry in history
        if entry.time >= environment.baseline_time
        and entry.kind == "config"
        and not (entry.reverts or entry.reverted_by)
    ]
    entries: list[HistoryEntry] = candidates[::-1]
    if key != "all":
        latest = find_latest_change(candidates, environment.knobs.get_by_name(key).key)
        if latest is None:
            raise StandError(_("cannot revert {key}: the experiment has not changed it", key=key))
        entries = [latest]
    origin = {"drill": environment.journal.purpose, "inject": DEFAULT_ORIGIN, "cure": "cli"}
    for entry in entries:
        old_values = await prepare_config_revert(environment.client, entry, history)
        await environment.set_knobs(
            old_values, ChangeSource(origin[context.role], reverts=entry.id)
        )


ACTIONS = {
    "push": ActionKind(Push, _push_knobs, get_knob_values=lambda push: push.set),
    "revert": ActionKind(Annotated[str, Field(min_length=1)], _revert_changes),
}
