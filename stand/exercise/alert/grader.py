"""Evaluate the student's alerts on every scenario, and judge when they fired."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from stand.engine.document import YamlDocument
from stand.errors import StandError
from stand.exercise.alert.prometheus import Prometheus, QueryError, run_prometheus
from stand.exercise.alert.rules import MAX_ALERT_COUNT, RuleFile
from stand.exercise.alert.scenarios import Scenario
from stand.exercise.behaviour.report import Message
from stand.i18n import N_, _

FIRE_WITHIN_SECONDS = 300
RESOLVE_WITHIN_SECONDS = 600
# The scenarios are a day apart, so that a long range does not reach the previous one.
FIRST_EVENT_TIME = 1_700_000_400
SCENARIO_INTERVAL_SECONDS = 86_400
WARMUP_SECONDS = 1800  # at the start of a scenario's history, firing is not judged


@dataclass(frozen=True)
class ScenarioResult:
    scenario: Scenario
    passed: bool
    message: Message


@dataclass(frozen=True)
class AlertReport:
    error: str = ""  # in the file or in an expression, with its line
    results: list[ScenarioResult] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not self.error and all(result.passed for result in self.results)


class AlertGrader:
    def __init__(self, prometheus: Prometheus, scenarios: list[Scenario]) -> None:
        self._prometheus = prometheus
        self._scenarios = {
            FIRST_EVENT_TIME + index * SCENARIO_INTERVAL_SECONDS: scenario
            for index, scenario in enumerate(scenarios)
        }
        for event_time, scenario in self._scenarios.items():
            prometheus.write_series(scenario.generate_series(), event_time)

    def check_file(self, path: Path) -> AlertReport:
        try:
            document = YamlDocument(path)
            rules = document.validate(RuleFile).get_rules()
            if not 1 <= len(rules) <= MAX_ALERT_COUNT:
                message = _("must have from 1 to {limit} alerts", limit=MAX_ALERT_COUNT)
                raise document.make_error(("groups",), message)
        except StandError as error:
            return AlertReport(str(error))
        results = []
        for event_time, scenario in self._scenarios.items():
            scrapes, firing_seconds = scenario.get_scrape_times(), set[int]()
            start = event_time + scrapes.start + WARMUP_SECONDS
            times = range(start, event_time + scrapes.stop, scrapes.step)
            for key_path, rule in rules.items():
                try:
                    series = self._prometheus.query_active_times(rule.expr, times)
                except QueryError as error:
                    message = f"Prometheus: {error!s:.400}"
                    return AlertReport(str(document.make_error((*key_path, "expr"), message)))
                for active_times in series:
                    firing_times = rule.generate_firing_times(active_times, times)
                    firing_seconds.update(time - event_time for time in firing_times)
            results.append(_judge_scenario(scenario, firing_seconds))
        return AlertReport(results=results)


@contextmanager
def open_grader(scenarios: list[Scenario]) -> Iterator[AlertGrader]:
    with run_prometheus() as prometheus:
        yield AlertGrader(prometheus, scenarios)


def _judge_scenario(scenario: Scenario, firing_seconds: set[int]) -> ScenarioResult:
    """`firing_seconds` count from the start of the event."""

    def make_result(passed: bool, template: str, **values: int) -> ScenarioResult:
        return ScenarioResult(scenario, passed, Message(template, dict(values)))

    if not firing_seconds:
        template = N_("It never fired.") if scenario.is_outage else N_("It stayed silent.")
        return make_result(not scenario.is_outage, template)
    first, overrun = min(firing_seconds), max(firing_seconds) - scenario.seconds
    if first <= 0:
        return make_result(False, N_("It was already firing before this began."))
    if not scenario.is_outage:
        return make_result(False, N_("It fired after {seconds} s."), seconds=first)
    if first > FIRE_WITHIN_SECONDS:
        template = N_("It fired after {seconds} s, and the limit is {limit} s.")
        return make_result(False, template, seconds=first, limit=FIRE_WITHIN_SECONDS)
    outage = range(FIRE_WITHIN_SECONDS, scenario.seconds, scenario.get_scrape_times().step)
    if gaps := set(outage) - firing_seconds:
        template = N_("It resolved after {seconds} s, while the outage continued.")
        return make_result(False, template, seconds=min(gaps))
    if overrun >= RESOLVE_WITHIN_SECONDS:
        template = N_("It was still firing {seconds} s after the end, and the limit is {limit} s.")
        return make_result(False, template, seconds=overrun, limit=RESOLVE_WITHIN_SECONDS)
    return make_result(True, N_("It fired after {seconds} s."), seconds=first)
