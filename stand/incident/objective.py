"""Measure the stand against a scenario's objective."""

import asyncio
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from servicekit.background import run_background_tasks
from stand.client import StandClient
from stand.engine.expectation import ExpectationResult
from stand.engine.generator_lag import GeneratorMonitor
from stand.engine.host_load import HostLoadMonitor
from stand.engine.interference import InconclusiveError, InterferenceMonitor
from stand.engine.recorder import Recorder
from stand.engine.scope import Scope
from stand.i18n import SOURCE_LANGUAGE, _, use_language
from stand.incident.goals import Goal, build_goals
from stand.incident.model import Scenario
from stand.incident.stalls import is_failure_certain
from stand.incident.totals import count_wrong_totals
from stand.knobs import Value
from stand.load.traffic import Traffic
from stand.load.visit import RequestResult
from stand.metrics import UnknownMetricError

ResultListener = Callable[[RequestResult], None]

MAX_MEASUREMENT_COUNT = 3
SAMPLE_INTERVAL_SECONDS = 1
# These read a metric within the window; the other functions need only its two ends.
SAMPLED_FUNCTIONS = frozenset({"peak", "low", "mean", "crossed", "metric_busiest", "metric_rose"})


@dataclass(frozen=True)
class ObjectiveMeter:
    """`traffic` calls each of `listeners` with each result."""

    client: StandClient
    scenario: Scenario
    traffic: Traffic
    listeners: list[ResultListener]

    async def measure_objective(
        self, knob_values: Mapping[str, Value], changed_knob_count: int
    ) -> list[ExpectationResult]:
        """The results are described in English. Raises InconclusiveError on interference."""
        for _attempt in range(MAX_MEASUREMENT_COUNT):
            if results := await self._measure_window(knob_values, changed_knob_count):
                return results
        raise InconclusiveError(
            _(
                "the load generator fell behind its plan in {count} measurements in a row, which "
                "may have decided the result; close other programs, and check again",
                count=MAX_MEASUREMENT_COUNT,
            )
        )

    async def _measure_window(
        self, knob_values: Mapping[str, Value], changed_knob_count: int
    ) -> list[ExpectationResult] | None:
        """None if the load generator may have decided the result."""
        scenario, objective, traffic = self.scenario, self.scenario.objective, self.traffic
        with use_language(SOURCE_LANGUAGE):
            goals = build_goals(scenario)
        recorder = Recorder(self.client, uses_ledger=True)
        monitor = InterferenceMonitor(self.client, knob_values, allow_hidden_fault=True)
        await monitor.check_now()
        generator, skipped_count = GeneratorMonitor(traffic), traffic.skipped_count
        host_load = HostLoadMonitor()
        responses, opened_at = recorder.recording.results, time.monotonic()
        started_at = await recorder.take_samples()
        tasks = [monitor.run_forever(), generator.run_forever()]
        references = {name for goal in goals for _kind, name in goal.expectation.iter_references()}
        if references & SAMPLED_FUNCTIONS:
            tasks.append(recorder.sampler.run(SAMPLE_INTERVAL_SECONDS))
        self.listeners.append(listener := responses.append)
        try:
            async with run_background_tasks(*tasks):
                # The last request of the window still gets its full time.
                await asyncio.sleep(objective.seconds + objective.longest_limit)
                ended_at = time.monotonic()
                closed_at = await recorder.take_samples()
        finally:
            self.listeners.remove(listener)
        requests = [
            request
            for request in (*responses, *traffic.pending_requests)
            if 0 <= request.sent_at - started_at < objective.seconds
        ]
        await monitor.check_now()
        variables = {**knob_values, "changed_knobs": changed_knob_count}
        if objective.correct_totals:
            variables["wrong_totals"] = await count_wrong_totals(self.client, responses)
        scope = Scope(recorder.recording, variables, opened_at, started_at, ended_at, closed_at)
        results = [_evaluate_goal(goal, scope, all(recorder.sampler.up.values())) for goal in goals]
        if traffic.skipped_count > skipped_count:
            return None
        if all(result.passed for result in results):
            return results
        host_load.require_spare_capacity()
        is_certain = any(
            is_failure_certain(scenario, goal, result, requests, generator.stalls)
            for goal, result in zip(goals, results, strict=True)
            if not result.passed
        )
        return results if is_certain else None


def _evaluate_goal(goal: Goal, scope: Scope, are_services_up: bool) -> ExpectationResult:
    expectation = goal.expectation
    try:
        return expectation.evaluate(goal.description, scope)
    except UnknownMetricError:
        if are_services_up:  # so the name is misspelt
            raise
        expected, reason = expectation.format_expected(scope), _("a service is down")
        return ExpectationResult(goal.description, expectation.text, False, expected, None, reason)
