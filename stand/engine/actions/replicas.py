"""Actions on the shop's replicas, which exist only on Kubernetes."""

from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from stand.engine.actions.kind import ActionContext, ActionKind, Flag

ProbePath = Literal["/healthz", "/readyz"]


async def _set_pod_option(name: str, context: ActionContext, value: object) -> None:
    setattr(context.environment.replicas.options, name, value)


async def _create_replicas(context: ActionContext, count: int) -> None:
    await context.environment.replicas.create_replicas(count)


async def _start_rolling_update(context: ActionContext, _flag: Flag) -> None:
    await context.environment.replicas.start_rolling_update()


# The fields of PodOptions. Each is an action, so that `--without` can disable it.
POD_OPTION_TYPES = {
    "readiness_probe": ProbePath,
    "liveness_probe": ProbePath,
    "pre_stop": Annotated[int, Field(ge=1, le=30)],
}
ACTIONS = {
    **{
        name: ActionKind(argument_type, partial(_set_pod_option, name), needs_host=True)
        for name, argument_type in POD_OPTION_TYPES.items()
    },
    "replicas": ActionKind(Annotated[int, Field(ge=1, le=5)], _create_replicas, needs_host=True),
    "rolling_update": ActionKind(Flag, _start_rolling_update, needs_host=True),
}
