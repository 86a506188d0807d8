"""Which of a student's changes were needless.

A change is named by what it changes: the key of a knob or of a provider setting, RELEASE, or the
service that was restarted.
"""

from collections.abc import Collection
from typing import get_args

from stand.engine.actions.model import Action
from stand.engine.actions.provider import ProviderChange
from stand.engine.actions.services import Service
from stand.engine.host import HOST_ACTIONS
from stand.incident.model import Cures

RELEASE = "release"
RELEASE_ACTIONS = ("deploy", "promote", "rollback")


def list_needless_changes(changes: Collection[str], cures: Cures, is_repaired: bool) -> list[str]:
    """`changes` are in the order in which they were last made."""
    expected = {name for action in cures.right for name in _list_targets(action)}
    expected |= {name for item in cures.also for name in _expand_name(item)}
    others = [name for name in changes if name not in expected]
    if not is_repaired:
        return others
    # A different repair that works is as good, if it is no larger.
    unused = {key for action in cures.right for key in action.knob_values} - set(changes)
    return others[: max(0, len(others) - len(unused))]


def list_reverted_knobs(inject: Collection[Action], cures: Cures) -> set[str]:
    """A revert undoes a whole push, so the right one also changes that push's harmless knobs."""
    reverted = {action.argument for action in cures.right if action.action_name == "revert"}
    pushes = [action.knob_values.keys() for action in inject if action.action_name == "push"]
    return {key for keys in pushes if keys & reverted for key in keys}


def _list_targets(action: Action) -> list[str]:
    if action.action_name in RELEASE_ACTIONS:
        return [RELEASE]
    if isinstance(action.argument, ProviderChange):
        return list(action.argument.model_dump(exclude_none=True))
    return list(action.knob_values) or [str(action.argument)]


def _expand_name(name: str) -> Collection[str]:
    if name in HOST_ACTIONS:
        return get_args(Service)
    return [RELEASE if name in RELEASE_ACTIONS else name]
