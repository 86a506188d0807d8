"""The actions that the pages and the admin routes can take on the stand."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

from stand.client import StandClient
from stand.console.jobs import BackgroundJob, DrillProgress
from stand.console.monitor import StandMonitor
from stand.console.roles import is_team, require_instructor
from stand.console.rollouts import RolloutController
from stand.console.services import ServiceOperations
from stand.console.team_limits import MAX_TEAM_RATE, check_team_knob_values
from stand.console.terminal.runner import ScriptRunner
from stand.course.file import sort_names
from stand.drill.file import DrillFile, list_drill_paths, read_drill
from stand.drill.quiz import Predictions, build_result
from stand.drill.run import run_drill
from stand.engine.host import find_host
from stand.engine.journal import has_hidden_fault
from stand.engine.progress import record_result
from stand.engine.reset import reset_stand
from stand.engine.result import Result, get_student
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import N_, _
from stand.incident.file import ResolvedScenario, choose_scenario, draw_seed
from stand.incident.manager import IncidentManager
from stand.incident.state import Briefing, IncidentState
from stand.incident.summary import build_incident_result
from stand.knobs import Value
from stand.load.run import run_load
from stand.load.stream import Stream
from stand.telemetry.client import TelemetryClient

if TYPE_CHECKING:
    from stand.runtime.interface import Runtime

# Traffic that nobody stops must not fill the database overnight.
MAX_LOAD_SECONDS = 3600
MAX_RATE = 500
GATEWAY_TRAFFIC = N_("through the gateway")
# For each traffic profile: its scenarios, each with a multiplier of the rate.
TRAFFIC_PROFILES: dict[str, dict[str, float]] = {
    N_("buyers and readers"): {"checkout": 1, "product": 2},
    N_("whole visits"): {"mix": 1},
    N_("buyers only"): {"checkout": 1},
    N_("readers only"): {"product": 1},
    N_("double clicks"): {"double_click": 1},
    GATEWAY_TRAFFIC: {"checkout": 0.5, "product": 1},
}
DEFAULT_TRAFFIC = ("buyers and readers", 8.0)


class ConsoleController:
    def __init__(self, stand_directory: Folder, is_in_container: bool, is_hosted: bool) -> None:
        self.stand_directory, self.is_in_container = stand_directory, is_in_container
        self.is_hosted = is_hosted
        self.client = StandClient.of(stand_directory).with_source(origin="console")
        self.telemetry = TelemetryClient(stand_directory)
        self.load_job, self.traffic = BackgroundJob(), DEFAULT_TRAFFIC
        self.student = get_student(stand_directory)  # a result's download can change it
        self.progress_error = ""
        self.result_listeners: list[Callable[[Result], None]] = []
        self.drill_job = BackgroundJob()
        self.drill_progress: DrillProgress | None = None
        self.incidents = IncidentManager(self.client, self._find_host)
        self.rollouts = RolloutController(self.client, self.telemetry.prometheus, self._find_host)
        self.services = ServiceOperations(self.client, self._find_host)
        self.scripts = ScriptRunner(self.client)
        self.monitor = StandMonitor(
            self.client,
            self.telemetry,
            has_traffic=lambda: self.load_job.is_running or bool(self.active_experiment),
        )
        self._start_lock = asyncio.Lock()

    @property
    def active_experiment(self) -> str:
        """The name of the running experiment, which sends its own traffic, or an empty string."""
        if self.drill_job.is_running:
            return "a drill"
        return "an incident" if self.incidents.active else ""

    def get_default_since(self, age_seconds: int) -> str:
        """Return a view's default `since`, which leaves out what preceded the active incident."""
        if (incident := self.incidents.active) and incident.elapsed < age_seconds:
            return f"{incident.paged_at:.0f}"
        return f"{age_seconds // 60}m"

    def check_action_allowed(self) -> None:
        """A team's change before the incident begins, or after its last check, is not scored."""
        if is_team() and self.incidents.stage:
            raise StandError(_("the instructor is starting or stopping an incident"))

    async def change_knobs(self, changes: Mapping[str, Value]) -> None:
        known = self.monitor.knobs
        values = known.parse_values(changes)
        if is_team():
            check_team_knob_values(known, values)
        await known.send_values(self.client, values)

    async def reset_stand(self) -> list[str]:
        async with self._hold_start_lock() if is_team() else nullcontext():
            return await reset_stand(self.client, await asyncio.to_thread(self._find_host))

    async def start_load(self, profile: str, rate: float | None) -> None:
        max_rate = MAX_TEAM_RATE if is_team() else MAX_RATE
        if not rate or not 0 < rate <= max_rate:
            raise StandError(
                _(
                    "rate must be above 0 and at most {limit}, got {rate:g}",
                    limit=max_rate,
                    rate=rate or 0,
                )
            )
        streams = {
            scenario: Stream(
                scenario=scenario, rate=rate * multiplier, gateway=profile == GATEWAY_TRAFFIC
            )
            for scenario, multiplier in TRAFFIC_PROFILES[profile].items()
        }
        async with self._start_lock:
            await self._prepare_for_traffic()
            self.traffic = profile, rate
            self.load_job.start_task(run_load(self.client, streams, MAX_LOAD_SECONDS))

    async def stop_load(self) -> bool:
        """Stop the console's own traffic, and return whether it was running.

        It takes no lock: a drill or an incident calls it, over HTTP, while it starts.
        """
        was_running = self.load_job.is_running
        await self.load_job.stop_task()
        return was_running

    def record_result(self, result: Result) -> None:
        """Add `result` to the progress. The course's page shows a failure to save it."""
        for listener in self.result_listeners:
            listener(result)
        try:
            record_result(self.stand_directory, result)
            self.progress_error = ""
        except StandError as error:
            self.progress_error = str(error)

    def list_drill_names(self) -> list[str]:
        """In teaching order."""
        return sort_names(self.stand_directory, "drill", list_drill_paths(self.stand_directory))

    def read_drill_file(self, name: str) -> DrillFile:
        return read_drill(list_drill_paths(self.stand_directory)[name])

    async def start_drill(self, name: str, predictions: Predictions) -> None:
        progress = DrillProgress(self.read_drill_file(name), predictions)

        async def run_and_record() -> None:
            host = await asyncio.to_thread(self._find_host)
            progress.outcome = await run_drill(
                self.client, progress.file, host=host, watcher=progress
            )
            progress.result = build_result(progress.file.drill, progress.outcome, predictions)
            self.record_result(progress.result)

        async with self._hold_start_lock():
            await self._prepare_for_traffic()
            self.drill_progress = progress
            self.drill_job.start_task(run_and_record())

    async def start_incident(self, name: str, seed: int | None, level: int | None) -> None:
        seed = draw_seed() if seed is None else seed
        await self.start_scenario(
            await asyncio.to_thread(choose_scenario, self.stand_directory, seed, name, level)
        )

    async def start_scenario(self, scenario: ResolvedScenario, *, can_relay: bool = False) -> None:
        require_instructor()
        async with self._start_lock:
            if not self.incidents.active:  # otherwise the manager raises a more specific error
                if self.is_hosted:  # the instructor does not wait for a team
                    await asyncio.gather(self.drill_job.stop_task(), self.rollouts.job.stop_task())
                await self._prepare_for_traffic()
            await self.incidents.start_incident(scenario, can_relay=can_relay)
        await self.monitor.resume_polling()

    def get_briefing(self) -> Briefing:
        state = self.incidents.get_session().state
        if not is_team():
            return state.get_briefing()
        # With the seed, a clone of the project would replay the incident and reveal its cause.
        heading = _("A blind incident, level {level}", level=state.resolved.scenario.level)
        return replace(state.get_briefing(), heading=heading)

    async def finish_incident(self, *, can_relay: bool = False) -> IncidentState:
        require_instructor()
        state = await self.incidents.finish_incident(can_relay=can_relay)
        self.record_result(build_incident_result(state))
        return state

    async def shut_down(self) -> None:
        await asyncio.gather(
            self.load_job.stop_task(), self.drill_job.stop_task(), self.rollouts.job.stop_task()
        )
        if self.incidents.active:
            await self.incidents.stop_incident()
        await self.telemetry.aclose()

    def _find_host(self) -> "Runtime | None":
        """A container has no Docker socket, so it cannot start or stop other services."""
        return None if self.is_in_container else find_host(self.stand_directory)

    @asynccontextmanager
    async def _hold_start_lock(self) -> AsyncIterator[None]:
        """For a reset or a drill. Both remove hidden faults, which a team must not do."""
        if is_team() and self._start_lock.locked():
            raise StandError(_("the stand is busy; try again in a few seconds"))
        async with self._start_lock:
            # An unresponsive service may have a hidden fault, so its error also stops the team.
            if is_team() and (self.incidents.active or await has_hidden_fault(self.client)):
                raise StandError(_("the stand is busy with an incident"))
            yield

    async def _prepare_for_traffic(self) -> None:
        if self.active_experiment:
            raise StandError(
                _("the stand is busy with a drill")
                if self.drill_job.is_running
                else _("the stand is busy with an incident")
            )
        await self.stop_load()
