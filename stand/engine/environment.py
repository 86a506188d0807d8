"""Everything that an experiment does to the stand. Each change is journalled, and undone on exit.

async with open_experiment(client, "sweep", host) as environment:
    await environment.prepare_baseline({"payment_retries": 0})
    async with environment.create_traffic(results.append, seed) as traffic:
        await environment.set_knobs({"delay_ms": 2000})
        await traffic.offer(streams, seconds)
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext, suppress
from dataclasses import asdict, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

from servicekit.background import run_background_tasks
from servicekit.history.model import ChangeSource
from stand import gateway
from stand.client import ResponseError, StandClient
from stand.engine.abandoned_faults import repair_services_and_faults
from stand.engine.host import ServiceController
from stand.engine.idle import cancel_abandoned_requests, stop_console_traffic, wait_until_idle
from stand.engine.interference import EXPERIMENT_HEADERS, InterferenceMonitor
from stand.engine.journal import (
    HIDDEN_FAULT_PATH,
    Journal,
    retry_while_unavailable,
    undo_abandoned_changes,
)
from stand.engine.lock import hold_experiment_lock
from stand.errors import StandError
from stand.faults import control as faults
from stand.folder import REPLICAS_NAME
from stand.i18n import _
from stand.knobs import SERVICES, Knobs, Value
from stand.load.traffic import Traffic
from stand.load.visit import RequestResult
from stand.release.models import ReleaseState
from stand.release.rollout import force_state, get_settled_state

if TYPE_CHECKING:
    from stand.engine.replicas import ReplicaController
    from stand.faults.registry import FaultSpec
    from stand.runtime.interface import Runtime

# Every worker process of a service has applied a knob change within this time.
PROPAGATION_SECONDS = 0.1
HIDDEN_FAULT_TIMEOUT_SECONDS = 5
# The actions that need no undoing, each with its route and its body.
SHOP_ACTIONS = {
    "flush_redis": ("/admin/lab/flush-redis", None),
    "drop_cards": ("/admin/lab/drop-cards", None),
    "empty_carts": ("/admin/lab/empty-carts", None),
    "reset_breaker": ("/admin/breaker/reset", None),
    "replay_dead_letters": ("/admin/lab/dead-letters/replay", {"ids": None}),
}


@asynccontextmanager
async def open_experiment(
    client: StandClient, purpose: str, host: "Runtime | None" = None, *, is_monitored: bool = True
) -> AsyncIterator["ExperimentEnvironment"]:
    """Take exclusive use of a healthy stand, after undoing what a killed experiment left.

    Args:
        purpose: completes "the stand is busy with ..."; see PURPOSE_TEMPLATES.
        host: controls the services. None in a container.
        is_monitored: raise InconclusiveError on other traffic, a knob change or a hidden fault.
    """
    notes = await repair_services_and_faults(client, host, only_if_abandoned=True)
    async with hold_experiment_lock(client, purpose):
        notes += await faults.undo_abandoned_faults(client)  # a fault can fail /readyz
        if notes:
            await retry_while_unavailable(partial(client.request_json, "shop", "GET", "/readyz"))
        notes += await stop_console_traffic(client)
        await check_health(client)
        notes += await undo_abandoned_changes(client)
        environment = ExperimentEnvironment(
            client, await Knobs.read(client), host, purpose=purpose, is_monitored=is_monitored
        )
        environment.notes += notes
        async with environment:
            yield environment
            await environment.check_interference()


async def check_health(client: StandClient) -> None:
    try:
        await client.request_json("shop", "GET", "/readyz")
    except ResponseError as error:
        raise StandError(
            _(
                "the shop is not ready (/readyz returned {status}); run `stand reset`",
                status=error.status,
            )
        ) from None


class ExperimentEnvironment:
    """Get one from `open_experiment`."""

    def __init__(
        self,
        client: StandClient,
        knobs: Knobs,
        host: "Runtime | None" = None,
        *,
        purpose: str = "an experiment",
        is_monitored: bool = False,
    ) -> None:
        self.knobs = knobs  # with their values from before the experiment
        self.notes: list[str] = []  # sentences for the user on how the stand was prepared
        self.services = ServiceController(host)
        self.client, self.host = client, host
        self.journal = Journal(client, purpose)
        self.baseline_time = time.time()  # later entries of the history are the experiment's
        self._knob_values = knobs.get_values()
        self._is_monitored = is_monitored
        self._has_faults = False
        self._monitor: InterferenceMonitor | None = None
        self.cleanup = AsyncExitStack()  # closed before the journal is undone

    @cached_property
    def replicas(self) -> "ReplicaController":
        """Raises StandError unless the stand is on Kubernetes."""
        from stand.engine.replicas import ReplicaController

        return ReplicaController(self.client, self.host, self.services)

    async def __aenter__(self) -> Self:
        # They run in reverse order, and one that fails does not skip the others.
        self.cleanup.push_async_callback(self._undo_changes)
        self.cleanup.push_async_callback(self.services.repair_services)
        self.cleanup.push_async_callback(self._try_undo_faults)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.cleanup.aclose()

    async def prepare_baseline(self, values: Mapping[str, Value]) -> list[str]:
        """Set `values` over the defaults, on the base release, with empty carts and caches.

        Returns the services that are still busy with earlier work.
        """
        await self.check_interference()
        # An unmonitored experiment is an incident, whose set-up would reveal its cause.
        source = ChangeSource(self.journal.purpose, record="all" if self._is_monitored else "none")
        await self.set_knobs(self.knobs.get_defaults(), source)  # a fault would delay earlier work
        await cancel_abandoned_requests(self.client)
        await self._deploy_base_release(source)
        busy_services = await wait_until_idle(self.client)
        await self.set_knobs(values, source)
        self.baseline_time = time.time()
        for action in ("empty_carts", "drop_cards", "reset_breaker"):
            await self.run_shop_action(action)
        if self._is_monitored and self._monitor is None:
            monitor = InterferenceMonitor(self.client, self._knob_values, allow_hidden_fault=False)
            await monitor.check_now()
            await self.cleanup.enter_async_context(run_background_tasks(monitor.run_forever()))
            self._monitor = monitor
        return busy_services

    def create_traffic(
        self,
        record: Callable[[RequestResult], None],
        seed: int | None = None,
        *,
        to_replicas: bool = False,
    ) -> Traffic:
        """A load generator whose requests count as the experiment's own."""
        if to_replicas:
            # A Service chooses a pod for each connection, so no connection is reused.
            headers = EXPERIMENT_HEADERS | {"Connection": "close"}
            return Traffic(self.client, record, seed, headers=headers, service=REPLICAS_NAME)
        return Traffic(self.client, record, seed, headers=EXPERIMENT_HEADERS)

    async def check_interference(self) -> None:
        """Raise InconclusiveError if anything has interfered since `prepare_baseline`."""
        if self._monitor:
            await self._monitor.check_now()

    async def sleep_unless_disturbed(self, seconds: float) -> None:
        """Like `asyncio.sleep`, but raises InconclusiveError as soon as something interferes."""
        await (self._monitor.sleep_unless_detected if self._monitor else asyncio.sleep)(seconds)

    async def set_knobs(
        self, values: Mapping[str, Value], source: ChangeSource | None = None
    ) -> None:
        """`source` is for the history. By default the origin is the experiment's purpose."""
        if not values:
            return
        if "knobs" not in self.journal.changes:
            overrides = {
                k: knob.value for k, knob in self.knobs.items() if knob.value != knob.start
            }
            await self.journal.record_change("knobs", overrides)
        changed_keys = [key for key in values if values[key] != self._knob_values[key]]
        self._knob_values |= values
        with self._monitor.expect_knob_change(values) if self._monitor else nullcontext():
            source = source or ChangeSource(self.journal.purpose)
            await self.knobs.send_values(self.client.with_source(**asdict(source)), values)
        await asyncio.sleep(PROPAGATION_SECONDS)
        # A gateway that was just started may not have polled its configuration yet.
        uses_gateway = "gateway" in self.services.controlled_services
        if gateway.has_gateway_knobs(values if uses_gateway else changed_keys):
            await gateway.wait_for_config_sync(self.client)

    async def set_price(self, product_id: int, price: float) -> None:
        """Change a price without invalidating the cached card."""
        if str(product_id) not in self.journal.changes.get("prices", {}):
            stored = await self._request_shop("GET", f"/admin/lab/price?product_id={product_id}")
            prices = {str(product_id): stored["price"]} | self.journal.changes.get("prices", {})
            await self.journal.record_change("prices", prices)
        body = {"product_id": product_id, "price": price}
        await self._request_shop("POST", "/admin/lab/price", body)

    async def set_hidden_fault(self, fault: Mapping[str, Value]) -> None:
        """Replace the knob values that the services apply but do not show."""
        if "hidden_fault" not in self.journal.changes:
            await self.journal.record_change("hidden_fault", True)
        # Every service gets a request, or their logs would show which one has the fault.
        for service in SERVICES:
            values = self.knobs.select_service_values(service, fault)
            await self.client.request_json(
                service, "PUT", HIDDEN_FAULT_PATH, values, timeout=HIDDEN_FAULT_TIMEOUT_SECONDS
            )

    async def inject_fault(self, spec: "FaultSpec") -> None:
        self._has_faults = True
        await faults.inject_fault(self.client, spec)

    async def undo_faults(self) -> None:
        if self._has_faults:
            await retry_while_unavailable(partial(faults.undo_faults, self.client))
            self._has_faults = False

    async def run_shop_action(self, action: str) -> None:
        """`action` is a key of SHOP_ACTIONS."""
        await self._request_shop("POST", *SHOP_ACTIONS[action])

    async def run_host_action(self, action: str, service: str) -> None:
        """`action` is a key of `stand.engine.host.HOST_ACTIONS`."""
        await self.services.run_action(action, service)

    async def _try_undo_faults(self) -> None:
        """A stopped shop cannot start under some faults, and a stopped server keeps its fault."""
        if self._has_faults and self.services.controlled_services:
            with suppress(StandError):
                await faults.undo_faults(self.client)

    async def _deploy_base_release(self, source: ChangeSource) -> None:
        """Journalled even if it runs already, because a student may deploy during an incident."""
        if "release" not in self.journal.changes:
            state = await get_settled_state(self.client)
            await self.journal.record_change("release", state.model_dump(mode="json"))
        await force_state(replace(self.client, source=source), ReleaseState())

    async def _undo_changes(self) -> None:
        try:
            await self.undo_faults()  # first, because a fault can make the journal unavailable
        finally:
            await self.journal.undo_changes()
        if "gateway" in self.services.controlled_services:
            await gateway.wait_for_config_sync(self.client)

    async def _request_shop(self, method: str, path: str, body: object = None) -> Any:
        return await self.client.request_json("shop", method, path, body)
