"""Traefik polls the shop for its knobs, so a change reaches it after a delay."""

from collections.abc import Iterable
from typing import Literal

from servicekit.polling import wait_until
from stand.client import ResponseError, StandClient, UnreachableError
from stand.errors import StandError
from stand.i18n import _

# After failed polls, such as while the shop was down, Traefik backs off for about this long.
SYNC_TIMEOUT_SECONDS = 30
REQUEST_TIMEOUT_SECONDS = 5


def has_gateway_knobs(keys: Iterable[str]) -> bool:
    return any(key.startswith(("gateway_", "sidecar_")) for key in keys)


async def wait_for_config_sync(client: StandClient) -> bool:
    """Wait until Traefik has the shop's current configuration. False if it is not running."""

    async def get_final_state() -> Literal["synced", "stopped"] | None:
        configuration = await client.request_json("shop", "GET", "/admin/gateway")
        # Traefik serves this path only under this version of the configuration.
        path = configuration["http"]["routers"]["applied"]["rule"].split("`")[1]
        try:
            await client.get_text(
                "gateway_metrics", path, accept="text/plain", timeout=REQUEST_TIMEOUT_SECONDS
            )
        except UnreachableError:
            return "stopped"
        except ResponseError:
            return None
        return "synced"

    state = await wait_until(get_final_state, timeout=SYNC_TIMEOUT_SECONDS)
    if state is None:
        raise StandError(
            _(
                "the gateway did not apply the change in {sync_timeout_seconds} s; see `stand logs"
                " gateway`",
                sync_timeout_seconds=SYNC_TIMEOUT_SECONDS,
            )
        )
    return state == "synced"
