"""One running incident: its preparation, its traffic and hidden fault, and its checks."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Self

from stand.engine.actions.kind import ActionContext
from stand.engine.actions.model import Action
from stand.engine.environment import ExperimentEnvironment
from stand.engine.expectation import ExpectationResult
from stand.errors import StandError
from stand.i18n import N_, _
from stand.incident.error_budget import ErrorBudget
from stand.incident.file import ResolvedScenario
from stand.incident.host_relay import HostRelay
from stand.incident.injection import MAX_INCIDENT_SECONDS, inject_scenario
from stand.incident.objective import ObjectiveMeter, ResultListener
from stand.incident.observer import ChangeObserver
from stand.incident.settlement import settle_earlier_work, wait_for_earlier_alerts
from stand.incident.state import IncidentState
from stand.knobs import read_reachable_knobs
from stand.load.visit import RequestResult

# A check waits this long after a fault or a knob changes, or it would measure the earlier state.
ONSET_SECONDS = 1.5


class IncidentSession:
    """It lasts as long as its environment."""

    def __init__(
        self, environment: ExperimentEnvironment, meter: ObjectiveMeter, state: IncidentState
    ) -> None:
        self.state = state
        self._environment, self._meter = environment, meter
        self._observer = ChangeObserver(environment.client, state)
        self._budget = ErrorBudget(state.resolved.scenario)
        meter.listeners.append(self._budget.record_result)

    @classmethod
    async def start(
        cls,
        environment: ExperimentEnvironment,
        resolved: ResolvedScenario,
        relay: HostRelay | None,
        report_stage: Callable[[str], None],
    ) -> Self:
        """The stages are the same for every scenario, so that they reveal none."""
        client, scenario, knobs = environment.client, resolved.scenario, environment.knobs
        resolved.check_knobs(knobs)
        report_stage(N_("Clearing what earlier experiments left"))
        # This removes a fault that was set by hand, and marks the journal as an incident's.
        await environment.set_hidden_fault({})
        setup = knobs.parse_values(scenario.setup)
        busy_services = await environment.prepare_baseline(setup)
        notes = [*resolved.skipped_files, *environment.notes]
        notes += [
            _("{service} is still busy with earlier work.", service=name) for name in busy_services
        ]
        notes += await settle_earlier_work(client)
        notes += await wait_for_earlier_alerts(client)

        report_stage(N_("Starting the traffic"))
        listeners: list[ResultListener] = []

        def notify_listeners(result: RequestResult) -> None:
            for listener in listeners:
                listener(result)

        traffic = environment.create_traffic(notify_listeners, resolved.seed)
        await environment.cleanup.enter_async_context(traffic)
        await inject_scenario(scenario, environment, traffic, relay)
        current_knobs, _error = await read_reachable_knobs(client)
        state = IncidentState(
            resolved, knobs.get_defaults() | setup | current_knobs.get_values(), notes
        )
        state.record_event(N_("paged"))
        session = cls(environment, ObjectiveMeter(client, scenario, traffic, listeners), state)
        await asyncio.gather(
            session._observer.poll_configuration(), session._observer.poll_operations()
        )
        return session

    async def sync_stand(self) -> None:
        """Send the hidden fault again, in case its service was restarted, and record changes."""
        scenario, environment = self.state.resolved.scenario, self._environment
        is_over = self.state.elapsed > (scenario.fault_seconds or MAX_INCIDENT_SECONDS)
        with suppress(StandError):  # a stopped service may be the incident
            await environment.set_hidden_fault(
                {} if is_over else environment.knobs.parse_values(scenario.fault)
            )
        await self._observer.poll_configuration()

    async def observe_operations(self) -> None:
        await self._observer.poll_operations()

    async def wait_for_onset(self) -> None:
        last_change = max(self.state.last_change, self.state.resolved.scenario.fault_seconds or 0)
        await asyncio.sleep(last_change + ONSET_SECONDS - self.state.elapsed)

    async def measure_objective(self) -> list[ExpectationResult]:
        state = self.state
        results = await self._meter.measure_objective(state.knobs.copy(), state.changed_knob_count)
        state.record_check(results, self._budget.get_outage_seconds())
        return results

    async def apply_cure(self, actions: Iterable[Action]) -> None:
        """Run `actions` as the student would, to prove that a scenario's cures work."""
        for action in actions:
            await action.run(ActionContext(self._environment, self._meter.traffic, "cure"))
        self.state.last_change = self.state.elapsed
