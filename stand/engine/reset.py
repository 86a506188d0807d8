"""Return the stand to its start state, for `stand reset` and the console's Reset button."""

from typing import TYPE_CHECKING

from stand.client import StandClient
from stand.engine.abandoned_faults import repair_services_and_faults
from stand.engine.idle import cancel_abandoned_requests, stop_console_traffic
from stand.engine.journal import has_hidden_fault, remove_hidden_fault, undo_abandoned_changes
from stand.engine.lock import StandBusyError, hold_experiment_lock
from stand.errors import StandError
from stand.i18n import _
from stand.knobs import format_change, reset_knobs
from stand.provider import reset_provider
from stand.release.models import BASE_VERSION
from stand.release.rollout import get_state
from stand.worker import start_consumer

if TYPE_CHECKING:
    from stand.runtime.interface import Runtime


async def reset_stand(client: StandClient, host: "Runtime | None") -> list[str]:
    """Returns what was done, as lines for the user. `host` is None in a container."""
    lines = await repair_services_and_faults(client, host)
    lines += await stop_console_traffic(client)
    # Knobs come before the journal: they can be reset while PostgreSQL is unavailable.
    lines += [format_change(knob, knob.start) for knob in await reset_knobs(client)]
    await cancel_abandoned_requests(client)
    try:
        async with hold_experiment_lock(client, "a reset"):
            lines += await undo_abandoned_changes(client, skip=["knobs"])
            if await has_hidden_fault(client):  # set by a direct request, so not journalled
                await remove_hidden_fault(client)
                lines.append(_("Removed the hidden fault."))
            lines += await reset_provider(client)
            await start_consumer(client)
    except StandBusyError as error:
        lines.append(
            _("Note: {error}, which keeps its own traffic and faults until it ends.", error=error)
        )
    except StandError as error:
        raise StandError(
            _("the knobs were reset, but the journal was not undone: {error}", error=error)
        ) from None
    if (state := await get_state(client)).canary or state.stable != BASE_VERSION:
        lines.append(
            _(
                "The shop still runs {state}; see `stand release status`.",
                state=state.describe_versions(),
            )
        )
    return [*lines, _("Every knob is at its start value.")]
