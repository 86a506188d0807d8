"""The result of a drill, and the callbacks that report its progress."""

from dataclasses import dataclass, field

from stand.drill.model import Phase
from stand.engine.expectation import ExpectationResult
from stand.i18n import _
from stand.metrics import Points


@dataclass(frozen=True)
class PhaseOutcome:
    name: str
    start_offset: float  # seconds from the start of the drill
    seconds: float  # with the drain
    checks: list[ExpectationResult]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)


@dataclass
class Outcome:
    name: str
    started: float  # Unix time
    finished: float = 0
    seed: int | None = None
    phases: list[PhaseOutcome] = field(default_factory=list)
    charts: dict[str, dict[str, Points]] = field(default_factory=dict)
    timeline: list[tuple[str, float | None]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    trace_id: str | None = None

    @property
    def passed(self) -> bool:
        return all(phase.passed for phase in self.phases)

    @property
    def total_seconds(self) -> float:
        return self.phases[-1].start_offset + self.phases[-1].seconds

    @property
    def verdict(self) -> str:
        results = [check.passed for phase in self.phases for check in phase.checks]
        if self.passed:
            return _("Passed: {total} of {total} expectations held.", total=len(results))
        return _(
            "Failed: {failed} of {total} expectations did not hold.",
            failed=results.count(False),
            total=len(results),
        )


class Watcher:
    """Override the callbacks that you need. They run on the event loop, so they must not block."""

    def phase_began(self, phase: Phase) -> None:
        """Called before the phase sets its knobs."""

    def progress(self, phase: Phase, elapsed: float, answers: int, in_flight: int) -> None:
        """Called several times a second, with the phase's number of responses in `answers`.

        `elapsed` exceeds `phase.seconds` during the drain.
        """

    def phase_judged(self, outcome: PhaseOutcome) -> None:
        """Called when the phase's expectations have been evaluated."""
