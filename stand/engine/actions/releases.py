"""Actions that deploy, promote and roll back. `prepare_baseline` has journalled the state."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from servicekit.http.client import create_http_client
from stand.client import StandClient
from stand.engine.actions.kind import ActionContext, ActionKind, Flag
from stand.i18n import _
from stand.load.stream import StrictModel
from stand.release import DEFAULT_GATE_SECONDS, rollout
from stand.release.gate import deploy_with_gate
from stand.telemetry.endpoint import Endpoint
from stand.telemetry.prometheus import PrometheusClient

INJECTED_ORIGIN = "ci-pipeline"


class Deployment(StrictModel):
    version: Annotated[str, Field(min_length=1, max_length=40)]
    canary: Annotated[int, Field(ge=1, le=99)] | None = None
    auto: bool = False
    seconds: Annotated[float, Field(gt=0, le=3600)] = DEFAULT_GATE_SECONDS

    def __str__(self) -> str:
        canary = f" --canary {self.canary}" if self.canary else ""
        return self.version + canary + (f" --auto --seconds {self.seconds:g}" if self.auto else "")

    @model_validator(mode="before")
    @classmethod
    def _expand_bare_version(cls, argument: Any) -> Any:
        return {"version": argument} if isinstance(argument, str) else argument

    @model_validator(mode="after")
    def _require_canary_for_auto(self) -> Self:
        if self.auto and not self.canary:
            raise ValueError(_("{option} needs {requirement}", option="auto", requirement="canary"))
        return self


async def _deploy_release(context: ActionContext, deployment: Deployment) -> None:
    client, version, percent = _get_client(context), deployment.version, deployment.canary
    if not (percent and deployment.auto):
        await rollout.deploy_release(client, version, canary_percent=percent)
        return
    async with create_http_client() as http_client:
        endpoint = Endpoint(http_client, "prometheus", client.get_url("prometheus"))
        verdict = await deploy_with_gate(
            client,
            PrometheusClient(endpoint),
            version,
            canary_percent=percent,
            seconds=deployment.seconds,
        )
    context.environment.notes.append(verdict.describe_verdict())


async def _promote_canary(context: ActionContext, _flag: Flag) -> None:
    await rollout.promote_canary(_get_client(context))


async def _roll_back(context: ActionContext, _flag: Flag) -> None:
    await rollout.roll_back(_get_client(context))


def _get_client(context: ActionContext) -> StandClient:
    environment = context.environment
    origins = {"drill": environment.journal.purpose, "inject": INJECTED_ORIGIN, "cure": "cli"}
    return environment.client.with_source(origin=origins[context.role])


ACTIONS = {
    "deploy": ActionKind(Deployment, _deploy_release),
    "promote": ActionKind(Flag, _promote_canary),
    "rollback": ActionKind(Flag, _roll_back),
}
