"""The student's progress in one incident: hints taken, diagnoses submitted, checks run."""

import time
from collections import deque
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from stand.engine.expectation import ExpectationResult
from stand.errors import StandError
from stand.i18n import N_, _
from stand.incident.causes import format_unknown_cause
from stand.incident.changes import RELEASE, list_needless_changes, list_reverted_knobs
from stand.incident.error_budget import BUDGET_SECONDS
from stand.incident.file import ResolvedScenario
from stand.incident.goals import describe_objective, localize_results
from stand.incident.score import Attempt
from stand.knobs import Value, format_knob_values

VERDICTS = {
    "right": N_("Right. Now make sure that the stand is within its objective."),
    "partly": N_("That is one cause, and there is another."),
    "wrong": N_("No, the signals show a different cause."),
}
ANSWER_EVENTS = {
    "right": N_("answered {causes}: right"),
    "partly": N_("answered {causes}: partly right"),
    "wrong": N_("answered {causes}: wrong"),
}
MAX_EVENT_COUNT = 1000


@dataclass(frozen=True)
class Briefing:
    """All that the student may see during an incident. The field names are JSON keys."""

    heading: str
    pager: str
    objective: list[str]
    hints: list[str]
    hints_left: int
    notes: list[str]  # how the stand was prepared
    paged_at: float = field(compare=False)  # Unix time


@dataclass(frozen=True)
class Event:
    seconds: float
    get_text: Callable[[], str]  # called for display, in the reader's language


@dataclass
class IncidentState:
    resolved: ResolvedScenario
    initial_knobs: Mapping[str, Value]
    notes: list[str] = field(default_factory=list)
    started_at: float = field(default_factory=time.monotonic)
    paged_at: float = field(default_factory=time.time)
    hints_taken: int = 0
    verdict: str = ""  # of the last diagnosis
    first_answer: frozenset[str] = frozenset()  # the first one that was not `partly`
    wrong_answers: set[frozenset[str]] = field(default_factory=set)  # before the right one
    checks: list[ExpectationResult] = field(default_factory=list)  # of the last check
    changes: list[str] = field(default_factory=list)  # see changes.py
    outage_seconds: float = 0  # see error_budget.py
    timeline: deque[Event] = field(default_factory=lambda: deque(maxlen=MAX_EVENT_COUNT))
    # These times are seconds from the start.
    last_change: float = 0
    last_check: float = 0
    time_to_diagnose: float | None = None
    time_to_mitigate: float | None = None

    def __post_init__(self) -> None:
        self.knobs = dict(self.initial_knobs)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started_at

    @property
    def heading(self) -> str:
        resolved = self.resolved
        return _(
            "Incident {seed}, level {level}", seed=resolved.seed, level=resolved.scenario.level
        )

    @property
    def has_passed_last_check(self) -> bool:
        return bool(self.checks) and all(result.passed for result in self.checks)

    @property
    def changed_knob_count(self) -> int:
        return sum(self.knobs[key] != value for key, value in self.initial_knobs.items())

    @property
    def needless_changes(self) -> list[str]:
        scenario = self.resolved.scenario
        reverted = list_reverted_knobs(scenario.inject, scenario.cures)
        changes = [name for name in self.changes if name not in reverted]
        return list_needless_changes(changes, scenario.cures, self.has_passed_last_check)

    def get_attempt(self) -> Attempt:
        is_disturbed_control = self.resolved.scenario.is_control and self.needless_changes
        return Attempt(
            is_diagnosed=self.time_to_diagnose is not None,
            is_repaired=self.has_passed_last_check and not is_disturbed_control,
            budget_burnt=self.outage_seconds / BUDGET_SECONDS,
            wrong_answer_count=len(self.wrong_answers),
            hint_count=self.hints_taken,
            needless_change_count=len(self.needless_changes),
        )

    def get_briefing(self) -> Briefing:
        scenario = self.resolved.scenario
        return Briefing(
            heading=self.heading,
            pager=scenario.pager.get_text(),
            objective=describe_objective(scenario, self.knobs),
            hints=[hint.get_text() for hint in scenario.hints[: self.hints_taken]],
            hints_left=len(scenario.hints) - self.hints_taken,
            notes=self.notes,
            paged_at=self.paged_at,
        )

    def take_hint(self) -> None:
        if self.hints_taken < len(self.resolved.scenario.hints):
            self.hints_taken += 1
            self.record_event(N_("hint {number} taken"), number=self.hints_taken)

    def submit_diagnosis(self, causes: Collection[str]) -> str:
        """Returns a key of VERDICTS. One incorrect cause makes the whole diagnosis wrong."""
        if not causes:
            raise StandError(_("name at least one cause"))
        offered = self.resolved.scenario.offered_causes
        for name in causes:
            if name not in offered:
                raise StandError(format_unknown_cause(name, offered))
        given, actual = frozenset(causes), frozenset(self.resolved.scenario.causes)
        self.verdict = "right" if given == actual else "partly" if given < actual else "wrong"
        self.record_event(ANSWER_EVENTS[self.verdict], causes=", ".join(sorted(given)))
        if self.verdict != "partly" and self.time_to_diagnose is None:
            self.first_answer = self.first_answer or given
            if self.verdict == "right":
                self.time_to_diagnose = self.elapsed
            elif len(self.wrong_answers) < MAX_EVENT_COUNT:
                self.wrong_answers.add(given)
        return self.verdict

    def record_event(self, message: str, **values: object) -> None:
        """`message` is marked with `N_`."""
        self.timeline.append(Event(self.elapsed, lambda: _(message, **values)))

    def record_knob_values(self, values: Mapping[str, Value]) -> None:
        if changes := {key: value for key, value in values.items() if value != self.knobs[key]}:
            self.knobs |= changes
            self._record_changes(*changes)
            self.record_event(N_("set {knobs}"), knobs=format_knob_values(changes))

    def record_release(self, release: str) -> None:
        self._record_changes(RELEASE)
        self.record_event(N_("deployed {release}"), release=release)

    def record_provider_settings(self, keys: Collection[str]) -> None:
        self._record_changes(*keys)
        self.record_event(N_("changed the provider's settings: {keys}"), keys=", ".join(keys))

    def record_restart(self, service: str) -> None:
        self._record_changes(service)
        self.record_event(N_("restarted {service}"), service=service)

    def record_check(self, results: list[ExpectationResult], outage_seconds: float) -> None:
        def describe_check() -> str:
            localized = localize_results(self.resolved.scenario, results)
            failures = "; ".join(result.description for result in localized if not result.passed)
            return _("check failed: {goals}", goals=failures) if failures else _("check passed")

        was_within_objective = self.has_passed_last_check and self.last_check > self.last_change
        self.checks, self.last_check = results, self.elapsed
        self.timeline.append(Event(self.elapsed, describe_check))
        # What a met objective still allows to fail is not charged while the student writes up.
        if not (was_within_objective and self.has_passed_last_check):
            self.outage_seconds = outage_seconds
        if self.has_passed_last_check and self.time_to_mitigate is None:
            self.time_to_mitigate = self.elapsed

    def _record_changes(self, *names: str) -> None:
        self.last_change = self.elapsed
        self.changes = [*(name for name in self.changes if name not in names), *names]
