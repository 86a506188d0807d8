"""Run a drill: prepare the stand, run the phases, and restore the student's own settings."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from servicekit.background import run_background_tasks
from stand.client import StandClient
from stand.drill.charts import build_charts, build_timeline
from stand.drill.file import DrillFile
from stand.drill.outcome import Outcome, PhaseOutcome, Watcher
from stand.drill.overrides import KnobOverrides
from stand.drill.phases import PhaseRunner
from stand.engine.environment import ExperimentEnvironment, open_experiment
from stand.engine.generator_lag import GeneratorMonitor
from stand.engine.interference import InconclusiveError
from stand.engine.recorder import Recorder
from stand.errors import StandError
from stand.i18n import _
from stand.knobs import Value, format_suggestion

if TYPE_CHECKING:
    from stand.runtime.interface import Runtime


@dataclass(frozen=True)
class Options:
    without: Collection[str] = ()  # knobs and actions to disable
    pinned: Mapping[str, Value] = field(default_factory=dict)  # these override the file's values
    seed: int | None = None
    fail_fast: bool = False


async def run_drill(
    client: StandClient,
    file: DrillFile,
    options: Options | None = None,
    *,
    host: "Runtime | None" = None,
    watcher: Watcher | None = None,
) -> Outcome:
    """Raises StandError if there is no verdict. Cancelling it also restores the stand."""
    drill, options = file.drill, options or Options()
    if host:
        file.check_runtime(host.folder)
    if drill.host_only and host is None:
        raise StandError(
            _(
                "drill {name} starts and stops processes; run it from the command line, "
                "on the machine where the stand is up",
                name=file.name,
            )
        )
    for name in options.without:
        if name not in drill.get_knobs_and_actions():
            hint = format_suggestion(name, drill.get_knobs_and_actions())
            raise StandError(
                _(
                    "--without {name}: drill {drill} has no knob or action with this name{hint}",
                    name=name,
                    drill=file.name,
                    hint=hint,
                )
            )
    async with open_experiment(client, f"drill {file.name}", host) as environment:
        file.check_knobs(environment.knobs)
        return await run_phases(client, file, options, environment, watcher or Watcher())


async def run_phases(
    client: StandClient,
    file: DrillFile,
    options: Options,
    environment: ExperimentEnvironment,
    watcher: Watcher,
) -> Outcome:
    """Run the drill inside an experiment that the caller has opened."""
    drill, overrides = file.drill, KnobOverrides(environment.knobs, options.without, options.pinned)
    for service in drill.services_to_start:
        await environment.run_host_action("start", service)
    setup = overrides.resolve_values(drill.setup) | overrides.pinned_values
    busy_services = await environment.prepare_baseline(setup)
    recorder = Recorder(
        client,
        extra_jobs={"gateway"}.intersection(drill.services_to_start),
        uses_ledger="ledger" in drill.get_references("function"),
        record_gauges=environment.replicas.record_gauges if drill.kubernetes_only else None,
    )
    if drill.get_audited_phases():
        await recorder.mark_audit_start()

    seed = drill.seed if options.seed is None else options.seed
    async with environment.create_traffic(
        recorder.recording.results.append, seed, to_replicas=drill.target == "replicas"
    ) as traffic:
        for phase in drill.phases:
            await traffic.prepare(drill.get_load(phase))
        opened_at = await recorder.take_samples()
        outcome = Outcome(file.name, time.time(), seed=seed)
        runner = PhaseRunner(file, overrides, environment, traffic, recorder, watcher, opened_at)
        generator = GeneratorMonitor(traffic)
        async with run_background_tasks(
            recorder.run_forever(drill.sample_seconds), generator.run_forever()
        ):
            try:
                for index, phase in enumerate(drill.phases):
                    watcher.phase_began(phase)
                    phase_outcome = await runner.run_phase(index)
                    generator.check_results(phase_outcome.checks)
                    _check_failure_cause(phase_outcome, busy_services, environment, recorder)
                    outcome.phases.append(phase_outcome)
                    watcher.phase_judged(phase_outcome)
                    if options.fail_fast and not phase_outcome.passed:
                        break
            finally:
                runner.stop_load()

    outcome.finished = time.time()
    outcome.notes = [*environment.notes, *traffic.list_shortfalls()]
    outcome.notes += [
        _("When the drill began, {service} was busy with earlier work.", service=service)
        for service in busy_services
    ]
    if len(outcome.phases) == len(drill.phases):
        overall = recorder.recording.phases[drill.phases[-1].name].get_overall_scope()
        outcome.charts, outcome.timeline = (
            build_charts(file, overall),
            build_timeline(file, overall),
        )
    outcome.trace_id = await recorder.find_example_trace(outcome.started)
    return outcome


def _check_failure_cause(
    outcome: PhaseOutcome,
    busy_services: list[str],
    environment: ExperimentEnvironment,
    recorder: Recorder,
) -> None:
    """Raise InconclusiveError if the state of the stand, not the drill, may explain a failure."""
    if outcome.passed:
        return
    if busy_services:
        raise InconclusiveError(
            _(
                "{service} was still busy with earlier work when the drill began; "
                "wait for that work or stop it, and run again",
                service=busy_services[0],
            )
        )
    for service, is_up in recorder.sampler.up.items():
        if not is_up and service not in environment.services.controlled_services:
            raise InconclusiveError(
                _(
                    "{service} did not respond at the end of phase {phase}, and the drill had "
                    "not stopped it; see `stand status`",
                    service=service,
                    phase=_(outcome.name),
                )
            )
