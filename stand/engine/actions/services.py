"""Actions that kill, pause and start services."""

from functools import partial
from typing import Literal

from stand.engine.actions.kind import ActionContext, ActionKind
from stand.engine.host import HOST_ACTIONS

Service = Literal["shop", "payment", "worker", "postgres", "redis", "gateway"]


async def _run_host_action(name: str, context: ActionContext, service: Service) -> None:
    await context.environment.run_host_action(name, service)


ACTIONS = {
    name: ActionKind(Service, partial(_run_host_action, name), needs_host=True)
    for name in HOST_ACTIONS
}
