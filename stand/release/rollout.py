"""Deploy, promote and roll back. Each returns when new requests reach only the new state."""

from http import HTTPStatus
from typing import Any

from servicekit.polling import wait_until
from stand import gateway
from stand.client import ResponseError, StandClient
from stand.errors import StandError
from stand.history.entries import record_deploy
from stand.i18n import _
from stand.release.models import Canary, ReleaseState

ROLLOUT_PATH = "/admin/rollout"
ROLLOUT_TIMEOUT_SECONDS = 180
# The release that must be rolled back may be blocking the event loop that serves this request.
REQUEST_TIMEOUT_SECONDS = 60
POLL_INTERVAL_SECONDS = 0.15
CONFLICT_RETRY_COUNT = 3


class GatewayStoppedError(StandError):
    def __init__(self) -> None:
        super().__init__(_("a canary needs the gateway; start it with `stand start gateway`"))


async def get_state(client: StandClient) -> ReleaseState:
    """What runs now. During a rollout, that is still the state before it."""
    return ReleaseState.model_validate((await _get_status(client))["current"])


async def get_progress(client: StandClient) -> tuple[ReleaseState, ReleaseState | None]:
    """The current state, and the target of the rollout in progress."""
    status = await _get_status(client)
    target = ReleaseState.model_validate(status["target"]) if status["target"] else None
    return ReleaseState.model_validate(status["current"]), target


async def get_settled_state(client: StandClient) -> ReleaseState:
    """Wait for the end of a rollout that another process started."""
    return ReleaseState.model_validate((await _wait_for_rollout(client))["current"])


async def deploy_release(
    client: StandClient, version: str, *, canary_percent: int | None = None
) -> ReleaseState:
    """With `canary_percent`, start a canary, or change the share of the one that runs."""
    state = await get_settled_state(client)
    if state.canary and state.canary.version != version:
        raise StandError(
            _(
                "canary {version} is running; promote it or roll it back first",
                version=state.canary.version,
            )
        )
    if canary_percent is None:
        return await apply_state(client, state.with_stable(version), "deploy", state)
    if not 1 <= canary_percent <= 99:
        raise StandError(
            _("a canary's share must be from 1 to 99 %, got {percent}", percent=canary_percent)
        )
    if version == state.stable:
        raise StandError(_("{version} is already the stable release", version=version))
    if not await gateway.wait_for_config_sync(client):
        raise GatewayStoppedError
    canary = Canary(version=version, percent=canary_percent)
    return await apply_state(client, state.with_canary(canary), "canary", state)


async def promote_canary(client: StandClient) -> ReleaseState:
    state = await get_settled_state(client)
    if not state.canary:
        raise StandError(_("there is no canary to promote"))
    return await apply_state(client, state.with_stable(state.canary.version), "promote", state)


async def roll_back(client: StandClient) -> ReleaseState:
    """Remove the canary. Without one, return to the previous stable release."""
    state = await get_settled_state(client)
    if state.canary:
        return await apply_state(client, state.with_canary(None), "rollback", state)
    if not state.previous:
        raise StandError(
            _("there is nothing to roll back: {version} was deployed first", version=state.stable)
        )
    target = ReleaseState(stable=state.previous[-1], previous=state.previous[:-1])
    return await apply_state(client, target, "rollback", state)


async def apply_state(
    client: StandClient, target: ReleaseState, note: str = "", expected: ReleaseState | None = None
) -> ReleaseState:
    """Make `target` the state. With `expected`, fail if the present state is another one."""
    status = await _wait_for_rollout(client)
    state, revision = ReleaseState.model_validate(status["current"]), status["revision"]
    if expected and expected != state:
        raise StandError(
            _(
                "someone else has changed the release: it is now {state}",
                state=state.describe_versions(),
            )
        )
    for step in _plan_steps(state, target):
        body = step.model_dump(mode="json") | {"revision": revision}
        await client.request_json(
            "shop", "PUT", ROLLOUT_PATH, body, timeout=REQUEST_TIMEOUT_SECONDS
        )
        revision += 1
        if error := (await _wait_for_rollout(client))["error"]:
            raise StandError(_("the rollout failed: {error}; see `stand logs shop`", error=error))
        if step.canary:
            await gateway.wait_for_config_sync(client)
    old, new = state.to_history_values(), target.to_history_values()
    await record_deploy(client.with_source(note=client.source.note or note), old=old, new=new)
    return target


async def force_state(client: StandClient, target: ReleaseState) -> None:
    """Like `apply_state`, but it tries again if another rollout starts first."""
    for _attempt in range(CONFLICT_RETRY_COUNT):
        try:
            await apply_state(client, target)
            return
        except ResponseError as error:
            if error.status != HTTPStatus.CONFLICT:
                raise
    await apply_state(client, target)


def _plan_steps(state: ReleaseState, target: ReleaseState) -> list[ReleaseState]:
    """A canary stops only after the gateway has stopped sending requests to it."""
    if state == target:
        return []
    canary = state.canary
    if not canary or (target.canary and target.canary.version == canary.version):
        return [target]
    return [target.with_canary(Canary(version=canary.version, percent=0)), target]


async def _get_status(client: StandClient) -> dict[str, Any]:
    return dict(
        await client.request_json("shop", "GET", ROLLOUT_PATH, timeout=REQUEST_TIMEOUT_SECONDS)
    )


async def _wait_for_rollout(client: StandClient) -> dict[str, Any]:
    status = await _get_status(client)

    async def has_ended() -> bool:
        nonlocal status
        if status["target"]:
            status = await _get_status(client)
        return not status["target"]

    if not await wait_until(
        has_ended, timeout=ROLLOUT_TIMEOUT_SECONDS, interval=POLL_INTERVAL_SECONDS
    ):
        raise StandError(
            _(
                "the rollout has not ended in {seconds} s; see `stand logs shop`",
                seconds=ROLLOUT_TIMEOUT_SECONDS,
            )
        )
    return status
