"""What an experiment recorded, and the time interval of it that an expression reads."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any

from stand.i18n import _
from stand.knobs import Value
from stand.load.visit import RequestResult
from stand.metrics import MetricHistory


class UnmeasurableError(Exception):
    """There is nothing to measure, as in a percentile of no responses. The expectation fails."""


@dataclass
class Recording:
    history: MetricHistory = field(default_factory=MetricHistory)
    results: list[RequestResult] = field(default_factory=list)
    ledgers: list[tuple[float, dict[str, int]]] = field(default_factory=list)
    audits: list[tuple[float, dict[str, Any]]] = field(default_factory=list)
    phases: dict[str, "Scope"] = field(default_factory=dict)


@dataclass(frozen=True)
class Scope:
    """A phase, a whole drill, or one second of a plot. Times are from `time.monotonic`."""

    recording: Recording = field(repr=False)
    variables: Mapping[str, Value]
    opened_at: float = 0  # the previous phase's `closed_at`, so that counts have no gap
    started_at: float = 0  # second 0: the knobs are set and the first actions are done
    ended_at: float = 0  # the duration has passed; rates stop here
    closed_at: float = 0  # the last response has arrived

    def resolve_offset(self, offset: float | None, default: float) -> float:
        """The time at `offset` seconds from the start, or from the end if it is negative."""
        if offset is None:
            return default
        return min((self.started_at if offset >= 0 else self.ended_at) + offset, self.closed_at)

    def get_full_interval(self, since: float | None, until: float | None) -> tuple[float, float]:
        """With the drain."""
        return self.resolve_offset(since, self.opened_at), self.resolve_offset(
            until, self.closed_at
        )

    def get_load_interval(self, since: float | None, until: float | None) -> tuple[float, float]:
        """Without the drain, which would distort a rate or a mean."""
        start = self.resolve_offset(since, self.started_at)
        end = self.resolve_offset(until, self.ended_at)
        if end <= start:
            raise UnmeasurableError(
                _("the interval since={since}, until={until} is empty", since=since, until=until)
            )
        return start, end

    def get_results(self, start: float, end: float) -> list[RequestResult]:
        """The results received after `start`, up to and including `end`."""
        results, key = self.recording.results, attrgetter("received_at")
        return results[bisect_right(results, start, key=key) : bisect_right(results, end, key=key)]

    def get_overall_scope(self) -> "Scope":
        """From the start of the first phase to the end of this one."""
        first = next(iter(self.recording.phases.values()), self)
        variables = {**self.variables, "seconds": self.ended_at - first.started_at}
        return replace(
            self, variables=variables, opened_at=first.opened_at, started_at=first.started_at
        )
