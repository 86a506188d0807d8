"""Start, check and stop the one incident of a stand, and clean up after a killed console."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from typing import TYPE_CHECKING

from stand.client import StandClient
from stand.engine.blind_names import get_blind_name
from stand.engine.environment import open_experiment
from stand.engine.expectation import ExpectationResult
from stand.engine.journal import (
    Journal,
    has_hidden_fault,
    remove_hidden_fault,
    undo_abandoned_changes,
)
from stand.engine.lock import hold_experiment_lock
from stand.errors import StandError
from stand.i18n import N_, _
from stand.incident.file import ResolvedScenario
from stand.incident.host_relay import REPAIR, HostRelay
from stand.incident.injection import MAX_INCIDENT_SECONDS
from stand.incident.session import IncidentSession
from stand.incident.state import IncidentState

if TYPE_CHECKING:
    from stand.runtime.interface import Runtime

SYNC_INTERVAL_SECONDS = 2


class IncidentManager:
    def __init__(
        self, client: StandClient, get_host: "Callable[[], Runtime | None]" = lambda: None
    ) -> None:
        """`get_host` gives the runtime that controls the services, or None in a container."""
        self.last_finished: IncidentState | None = None  # for its post-mortem
        self.stage = ""  # of a start or a stop in progress, untranslated
        self.relay = HostRelay()
        self._client = client
        self._get_host = get_host
        self._session: IncidentSession | None = None
        self._cleanup = AsyncExitStack()
        self._has_relayed_actions = False
        self._lock = asyncio.Lock()
        self._check_lock = asyncio.Lock()
        self._needs_recovery = True  # the previous console may have been killed

    @property
    def active(self) -> IncidentState | None:
        return self._session.state if self._session else None

    @property
    def is_checking(self) -> bool:
        return self._check_lock.locked()

    def get_session(self) -> IncidentSession:
        if self._session is None:
            raise StandError(_("no incident is on; `stand incident start` starts one"))
        return self._session

    async def start_incident(
        self, resolved: ResolvedScenario, *, can_relay: bool = False
    ) -> IncidentState:
        """With `can_relay`, the caller serves `relay` until this returns."""
        async with self._lock:
            if self._session:
                raise StandError(_("an incident is already on; `stand incident stop` ends it"))
            host = await asyncio.to_thread(self._get_host)
            needs_host = any(action.kind.needs_host for action in resolved.scenario.inject)
            self._has_relayed_actions = needs_host and host is None
            if self._has_relayed_actions and not can_relay:
                raise StandError(
                    _(
                        "this incident controls services, which a container cannot do; "
                        "on the host, run `stand incident start --seed {seed} {name}`",
                        seed=resolved.seed,
                        name=get_blind_name(resolved.name),
                    )
                )
            with self._report_stage(N_("Taking over the stand")):
                async with AsyncExitStack() as cleanup:
                    environment = await cleanup.enter_async_context(
                        open_experiment(self._client, "an incident", host, is_monitored=False)
                    )
                    relay = self.relay if self._has_relayed_actions else None
                    try:
                        self._session = await IncidentSession.start(
                            environment, resolved, relay, self._set_stage
                        )
                    except StandError:
                        if relay:
                            await relay.run_action(REPAIR)
                        raise
                    self._cleanup = cleanup.pop_all()
            return self._session.state

    async def check_objective(self) -> list[ExpectationResult]:
        session = self.get_session()
        if self.is_checking:
            raise StandError(_("a check is already running"))
        async with self._check_lock:
            await self._sync_incident()
            await session.observe_operations()
            return await self._measure_objective(session)

    async def finish_incident(self, *, can_relay: bool = False) -> IncidentState:
        """Stop the incident after a last check, unless a passed check is still current."""
        session = self.get_session()
        state = session.state
        with self._report_stage(N_("Checking the objective")):
            async with self._check_lock:
                self.get_session()  # a concurrent call may have stopped it
                await self._sync_incident()
                await session.observe_operations()
                if not state.has_passed_last_check or state.last_change > state.last_check:
                    try:
                        await self._measure_objective(session)
                    except StandError as error:
                        state.record_event(N_("the last check: {error}"), error=error)
                return await self.stop_incident(can_relay=can_relay)

    async def stop_incident(self, *, can_relay: bool = False) -> IncidentState:
        async with self._lock:
            state = self.get_session().state
            state.record_event(N_("incident stopped"))
            with self._report_stage(N_("Restoring the stand")):
                try:
                    async with self._cleanup:
                        if self._has_relayed_actions and can_relay:
                            await self.relay.run_action(REPAIR)
                        elif self._has_relayed_actions:
                            state.record_event(
                                N_("run `stand reset` to start the stopped services")
                            )
                except StandError as error:
                    self._needs_recovery = True
                    state.record_event(N_("the stand is not restored yet: {error}"), error=error)
                finally:
                    self._session, self.last_finished = None, state
            return state

    async def run_forever(self) -> None:
        """Keep the fault on through a restart of its service, and remove an abandoned one."""
        while True:
            with suppress(StandError):
                if self.active and self.active.elapsed > MAX_INCIDENT_SECONDS:
                    await self.finish_incident()
                await self._sync_incident()
                await self._undo_abandoned_incident()
            await asyncio.sleep(SYNC_INTERVAL_SECONDS)

    async def _measure_objective(self, session: IncidentSession) -> list[ExpectationResult]:
        try:
            await session.wait_for_onset()
            await self._sync_incident()
            return await session.measure_objective()
        finally:
            if self._session is not session:
                raise StandError(_("the incident was stopped during the check"))

    async def _sync_incident(self) -> None:
        async with self._lock:  # or it could send the fault again after its removal
            if self._session:
                await self._session.sync_stand()

    async def _undo_abandoned_incident(self) -> None:
        client = self._client
        async with self._lock:
            if self._session or not self._needs_recovery:
                return
            journal = await Journal.read(client)
            if "hidden_fault" in journal.changes or await has_hidden_fault(client):
                async with hold_experiment_lock(client, "the cleanup after an incident"):
                    await undo_abandoned_changes(client)
                    await remove_hidden_fault(client)
            self._needs_recovery = False

    def _set_stage(self, stage: str) -> None:
        self.stage = stage

    @contextmanager
    def _report_stage(self, stage: str) -> Iterator[None]:
        self.stage = stage
        try:
            yield
        finally:
            self.stage = ""
