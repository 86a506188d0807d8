"""Run one phase: set the knobs, run the actions, send the load, drain, sample and evaluate."""

import asyncio
import time
from dataclasses import dataclass, field

from servicekit.background import run_background_tasks
from servicekit.polling import generate_poll_delays
from stand.drill.file import DrillFile
from stand.drill.model import Phase
from stand.drill.outcome import PhaseOutcome, Watcher
from stand.drill.overrides import KnobOverrides
from stand.engine.actions.kind import ActionContext
from stand.engine.actions.model import Action
from stand.engine.document import KeyPath
from stand.engine.environment import ExperimentEnvironment
from stand.engine.expectation import Expectation, ExpectationResult
from stand.engine.recorder import Recorder
from stand.engine.scope import Scope
from stand.i18n import _
from stand.load.traffic import Traffic
from stand.metrics import UnknownMetricError

PROGRESS_INTERVAL_SECONDS = 0.25
UNTIL_INTERVAL_SECONDS = 0.5
# Load that continues into the next phase is stopped with its last phase; this only bounds it.
MAX_CONTINUED_LOAD_SECONDS = 3600


@dataclass
class PhaseRunner:
    file: DrillFile
    overrides: KnobOverrides
    environment: ExperimentEnvironment
    traffic: Traffic
    recorder: Recorder
    watcher: Watcher
    opened_at: float  # of the next phase's scope
    _load_task: asyncio.Task[float] | None = field(default=None, init=False)

    async def run_phase(self, index: int) -> PhaseOutcome:
        phase = self.file.drill.phases[index]
        await self.environment.set_knobs(self.overrides.resolve_values(phase.set))
        await self._run_actions([action for action in phase.do if not action.at])
        self.traffic.buyers.shards = int(self.overrides.nominal_values["shards"])
        started_at = time.monotonic()
        async with run_background_tasks(self._report_progress(phase, started_at)):
            ended_at, results = await self._run_load_and_timed_actions(index, started_at)
            if phase.drain:
                await self.traffic.drain()
            scope, _checked = await asyncio.gather(
                self._sample_scope(phase, started_at, ended_at),
                self.environment.check_interference(),
            )
        self.opened_at, self.recorder.recording.phases[phase.name] = scope.closed_at, scope
        results += [
            self._evaluate_expectation(("phases", index, "expect", name), name, expectation, scope)
            for name, expectation in phase.expect.items()
        ]
        start_offset = started_at - scope.get_overall_scope().started_at
        return PhaseOutcome(phase.name, start_offset, scope.closed_at - started_at, results)

    def stop_load(self) -> None:
        if self._load_task:
            self._load_task.cancel()
            self._load_task = None

    async def _run_load_and_timed_actions(
        self, index: int, started_at: float
    ) -> tuple[float, list[ExpectationResult]]:
        """Returns the time at which the phase ended, and the result of its `until`, if any."""
        phase, load_continues = self.file.drill.phases[index], self._load_continues_after(index)
        is_inherited = self._load_task is not None
        limit = MAX_CONTINUED_LOAD_SECONDS if load_continues else None
        load_task = self._load_task = self._load_task or asyncio.create_task(
            self.traffic.offer(self.file.drill.get_load(phase), phase.seconds, limit)
        )
        action_tasks = {
            started_at + offset: asyncio.create_task(
                self._run_actions([a for a in phase.do if a.at == offset], started_at + offset)
            )
            for offset in {action.at for action in phase.do} - {0}
        }
        try:
            results = await self._wait_for_phase_end(index, started_at)
            ended_at = min(time.monotonic(), started_at + phase.seconds)
            if not load_continues:
                if phase.drain and not is_inherited and not phase.until:
                    await load_task  # On a busy machine the last visits may start late.
                self.stop_load()
            await asyncio.gather(*(task for due, task in action_tasks.items() if due <= ended_at))
        finally:
            for task in action_tasks.values():
                task.cancel()
        return ended_at, results

    def _load_continues_after(self, index: int) -> bool:
        drill = self.file.drill
        phase, next_phases = drill.phases[index], drill.phases[index + 1 : index + 2]
        return not phase.drain and [drill.get_load(phase)] == list(map(drill.get_load, next_phases))

    async def _wait_for_phase_end(self, index: int, started_at: float) -> list[ExpectationResult]:
        phase, sleep = self.file.drill.phases[index], self.environment.sleep_unless_disturbed
        deadline = started_at + phase.seconds
        if not phase.until:
            while (remaining := deadline - time.monotonic()) > 0:  # a timer may fire 1 ms early
                await sleep(max(remaining, 0.001))
            return []
        key_path = ("phases", index, "until")
        description = _(
            "within {seconds:g} s, {condition}", seconds=phase.seconds, condition=phase.until.text
        )
        await sleep(min(UNTIL_INTERVAL_SECONDS, phase.seconds))  # give the load time to start
        for delay in generate_poll_delays(deadline - time.monotonic(), UNTIL_INTERVAL_SECONDS):
            await sleep(delay)
            scope = await self._sample_scope(phase, started_at, time.monotonic())
            result = self._evaluate_expectation(key_path, description, phase.until, scope)
            if result.passed:
                break
        return [result]

    async def _run_actions(self, actions: list[Action], due_at: float = 0) -> None:
        await asyncio.sleep(due_at - time.monotonic())
        for action in actions:
            if action.action_name not in self.overrides.disabled_names:
                await self._run_action(action)

    async def _run_action(self, action: Action) -> None:
        if action.knob_values:  # `--set` and `--without` apply to them
            values = self.overrides.resolve_values(action.knob_values)
            if not values:
                return
            if isinstance(action.argument, dict):
                action = action.model_copy(update={action.action_name: values})
        await action.run(ActionContext(self.environment, self.traffic))

    async def _report_progress(self, phase: Phase, started_at: float) -> None:
        results = self.recorder.recording.results
        initial_count = len(results)
        while True:
            elapsed, response_count = time.monotonic() - started_at, len(results) - initial_count
            self.watcher.progress(phase, elapsed, response_count, self.traffic.in_flight)
            await asyncio.sleep(PROGRESS_INTERVAL_SECONDS)

    async def _sample_scope(self, phase: Phase, started_at: float, ended_at: float) -> Scope:
        drill = self.file.drill
        with_audit = phase.name in drill.get_audited_phases()
        closed_at = await self.recorder.take_samples(with_audit=with_audit)
        load_rate = sum(stream.rate for stream in drill.get_load(phase).values())
        variables = {**self.overrides.nominal_values, "seconds": phase.seconds}
        variables["load_rate"] = load_rate
        recording = self.recorder.recording
        return Scope(recording, variables, self.opened_at, started_at, ended_at, closed_at)

    def _evaluate_expectation(
        self, key_path: KeyPath, description: str, expectation: Expectation, scope: Scope
    ) -> ExpectationResult:
        try:
            return expectation.evaluate(description, scope)
        except UnknownMetricError as error:
            raise self.file.document.make_error(key_path, str(error)) from None
