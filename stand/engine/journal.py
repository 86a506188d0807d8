"""An undo log for the changes that an experiment makes. The shop stores it in PostgreSQL.

Each change is recorded before it is made, and undoing it twice is harmless. So the journal is
correct wherever the process is killed. A normal exit and a recovery run the same code.

To add a kind of change, add its undo function to UNDO_FUNCTIONS, and call `record_change` before
the change is made. Killed and paused services have a journal of their own (`host.py`), and so do
the faults of the infrastructure (`stand.faults.journal`).
"""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Mapping
from functools import partial
from typing import Any, Self, TypeVar

from servicekit.polling import generate_poll_delays
from stand import provider
from stand.client import ResponseError, StandClient, UnreachableError
from stand.errors import StandError
from stand.external_messages import translate_external
from stand.faults.control import undo_abandoned_faults
from stand.i18n import _
from stand.knobs import SERVICES, Knobs, Value
from stand.release.models import ReleaseState
from stand.release.rollout import force_state, get_settled_state

Result = TypeVar("Result")

JOURNAL_PATH = "/admin/lab/journal"
HIDDEN_FAULT_PATH = "/admin/lab/hidden"
RECOVERY_TIMEOUT_SECONDS = 15


async def has_hidden_fault(client: StandClient) -> bool:
    states = [await client.request_json(name, "GET", HIDDEN_FAULT_PATH) for name in SERVICES]
    return any(state["active"] for state in states)


async def remove_hidden_fault(client: StandClient, _undo_data: object = None) -> str:
    # Every service gets the request, or their logs would show which one had the fault.
    requests = (client.request_json(name, "PUT", HIDDEN_FAULT_PATH, {}) for name in SERVICES)
    for result in await asyncio.gather(*requests, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result
    return _("removed the hidden fault")


async def _restore_knobs(client: StandClient, overrides: Mapping[str, Value]) -> str:
    """`overrides` are the values that differed from the start values before the experiment."""
    knobs = await Knobs.read(client)
    values = {key: overrides.get(key, knob.start) for key, knob in knobs.items()}
    # "net" leaves out the values of an incident's set-up, which were never recorded.
    await knobs.send_values(client.with_source(origin="restore", record="net"), values)
    await client.request_json("shop", "POST", "/admin/breaker/reset")
    return _("restored the knobs")


async def _restore_prices(client: StandClient, prices: Mapping[str, float]) -> str:
    for product_id, price in prices.items():
        body = {"product_id": int(product_id), "price": price}
        await client.request_json("shop", "POST", "/admin/lab/price", body)
    await client.request_json("shop", "POST", "/admin/lab/drop-cards")
    return _("restored the price of product {prices}", prices=", ".join(prices))


async def _restore_provider_settings(client: StandClient, settings: dict[str, Any]) -> str:
    await provider.write_settings(client, settings)
    return _("restored the provider's settings")


async def _restore_release(client: StandClient, stored_state: object) -> str:
    state = ReleaseState.model_validate(stored_state)
    if await get_settled_state(client) == state:
        return ""
    await force_state(client.with_source(origin="restore"), state)
    return _("restored release {state}", state=state.describe_versions())


# By kind of change, in the order of undoing. Each gets the recorded data and says what it did.
UNDO_FUNCTIONS: dict[str, Callable[[StandClient, Any], Awaitable[str]]] = {
    "hidden_fault": remove_hidden_fault,
    "knobs": _restore_knobs,
    "prices": _restore_prices,
    "release": _restore_release,
    "provider": _restore_provider_settings,
}


class Journal:
    """Use it only while holding the experiment lock."""

    def __init__(self, client: StandClient, purpose: str) -> None:
        self.purpose = purpose
        self.changes: dict[str, Any] = {}
        self._client = client
        self._write_lock = asyncio.Lock()

    @classmethod
    async def read(cls, client: StandClient) -> Self:
        stored = await client.request_json("shop", "GET", JOURNAL_PATH)
        journal = cls(client, stored.get("purpose", "an experiment"))
        journal.changes = stored.get("changes", {})
        return journal

    async def record_change(self, kind: str, undo_data: object) -> None:
        """Store the argument for `UNDO_FUNCTIONS[kind]`. Students can read it: store no fault."""
        self.changes[kind] = undo_data
        async with self._write_lock:
            body = {"purpose": self.purpose, "changes": self.changes}
            await self._client.request_json("shop", "PUT", JOURNAL_PATH, body)

    async def undo_changes(self, skip: Collection[str] = ()) -> list[str]:
        """Undo every kind but `skip`, delete the journal, and return what was done.

        If a service is unavailable, the other kinds are still undone, the journal stays for the
        next attempt, and the error is raised.
        """
        descriptions, errors = [], []
        for kind, undo in UNDO_FUNCTIONS.items():
            if kind in self.changes and kind not in skip:
                try:
                    undo_kind = partial(undo, self._client, self.changes[kind])
                    descriptions.append(await retry_while_unavailable(undo_kind))
                except StandError as error:
                    if _is_unavailable(error):
                        errors.append(error)
                    else:  # such as a deleted product: keeping it would block every experiment
                        descriptions.append(
                            _("could not restore the {kind} ({error})", kind=kind, error=error)
                        )
        if errors:
            raise errors[0]
        if self.changes:
            await retry_while_unavailable(
                partial(self._client.request_json, "shop", "DELETE", JOURNAL_PATH)
            )
            self.changes = {}
        return list(filter(None, descriptions))


async def undo_abandoned_changes(client: StandClient, skip: Collection[str] = ()) -> list[str]:
    """Undo what a killed experiment left. Returns a sentence for the user, or none."""
    notes: list[str] = []

    async def read_journal() -> Journal:
        notes.extend(await undo_abandoned_faults(client))  # a fault can make it unavailable
        return await Journal.read(client)

    journal = await retry_while_unavailable(read_journal)
    done = await journal.undo_changes(skip)
    return (
        [
            *notes,
            _(
                "Cleaned up after {purpose}: {done}.",
                purpose=translate_external(journal.purpose),
                done="; ".join(done),
            ),
        ]
        if done
        else notes
    )


async def retry_while_unavailable(request: Callable[[], Awaitable[Result]]) -> Result:
    """Retry for RECOVERY_TIMEOUT_SECONDS: a restarted service needs time to reconnect."""
    for delay in generate_poll_delays(RECOVERY_TIMEOUT_SECONDS, interval=0.5):
        await asyncio.sleep(delay)
        try:
            return await request()
        except StandError as error:
            if not _is_unavailable(error):
                raise
            last_error = error
    raise last_error


def _is_unavailable(error: StandError) -> bool:
    is_server_error = isinstance(error, ResponseError) and error.status >= 500
    return is_server_error or isinstance(error, UnreachableError)
