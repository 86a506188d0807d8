"""Actions on PostgreSQL and Redis. A fault is undone at the end; `sql` and `redis` are not."""

from typing import Annotated

from pydantic import AfterValidator, StringConstraints

from stand.engine.actions.kind import ActionContext, ActionKind, Flag
from stand.faults.commands import run_redis_command, run_sql, split_redis_command
from stand.faults.registry import FaultSpec

Script = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=10_000, pattern="^[^\0]*$"),
]


def _validate_redis_command(command: str) -> str:
    split_redis_command(command)
    return command


async def _run_sql(context: ActionContext, script: str) -> None:
    environment = context.environment
    await run_sql(environment.client, environment.host, script, is_hidden=context.role == "inject")


async def _run_redis_command(context: ActionContext, command: str) -> None:
    await run_redis_command(context.environment.client, context.environment.host, command)


ACTIONS = {
    "fault": ActionKind(FaultSpec, lambda context, spec: context.environment.inject_fault(spec)),
    "clear_faults": ActionKind(Flag, lambda context, _: context.environment.undo_faults()),
    "sql": ActionKind(Script, _run_sql),
    "redis": ActionKind(
        Annotated[Script, AfterValidator(_validate_redis_command)], _run_redis_command
    ),
}
