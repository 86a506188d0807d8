"""Explain why a knob has no effect: another knob, or a service, that it depends on is off."""

from collections.abc import Collection
from dataclasses import replace

from stand.client import StandClient
from stand.gateway import has_gateway_knobs, wait_for_config_sync
from stand.i18n import N_, _
from stand.knobs import Knob, Knobs, read_reachable_knobs

GATEWAY_REQUIREMENT = N_(
    "a running gateway (`stand start gateway`, or `docker compose --profile gateway up -d`)"
)


async def add_gateway_dependency(client: StandClient, knobs: Knobs) -> Knobs:
    """Add the one dependency that the services cannot evaluate to `Knob.unmet`.

    If the gateway runs, this waits until it has applied the knobs.
    """
    keys = [key for key in knobs if has_gateway_knobs([key])]
    if not keys or await wait_for_config_sync(client):
        return knobs
    updated = {k: replace(knobs[k], unmet=[*knobs[k].unmet, GATEWAY_REQUIREMENT]) for k in keys}
    return Knobs(knobs | updated)


async def list_unmet_dependencies(client: StandClient, changed_keys: Collection[str]) -> list[str]:
    """A sentence for each of these knobs that is off its default but has no effect."""
    all_knobs, _error = await read_reachable_knobs(client)
    changed = Knobs({key: knob for key, knob in all_knobs.items() if key in changed_keys})
    sentences = []
    for knob in (await add_gateway_dependency(client, changed)).values():
        if knob.unmet and knob.value != knob.default:
            # Without the gateway, this one knob does harm rather than nothing.
            if knob.key == "sidecar_enabled":
                message = N_("Payments fail: {key} needs {requirements}.")
            else:
                message = N_("{key} has no effect: it needs {requirements}.")
            sentences.append(_(message, key=knob.key, requirements=format_unmet(knob)))
    return sentences


def format_unmet(knob: Knob) -> str:
    return _(" and ").join(map(_, knob.unmet))
