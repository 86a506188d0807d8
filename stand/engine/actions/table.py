"""Every action, by the name that YAML files use."""

from stand.engine.actions import (
    history,
    infrastructure,
    provider,
    releases,
    replicas,
    services,
    shop,
)
from stand.engine.actions.kind import ActionKind

ACTION_KINDS: dict[str, ActionKind] = {
    **shop.ACTIONS,
    **services.ACTIONS,
    **infrastructure.ACTIONS,
    **history.ACTIONS,
    **releases.ACTIONS,
    **provider.ACTIONS,
    **replicas.ACTIONS,
}
