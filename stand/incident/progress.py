"""A team's progress in an incident, as its console reports it to the instructor."""

from typing import Self

from msgspec import Struct

from stand.engine.result import Result
from stand.i18n import _


def format_clock(seconds: float | None) -> str:
    return _("never") if seconds is None else "{}:{:02}".format(*divmod(int(seconds), 60))


class IncidentProgress(Struct, frozen=True, kw_only=True):
    name: str
    seed: int
    score: int
    is_diagnosed: bool
    is_repaired: bool
    hint_count: int
    wrong_answer_count: int
    time_to_score: float  # seconds to the diagnosis or the repair, whichever was later
    elapsed_seconds: float | None = None  # None once the incident has ended

    @classmethod
    def from_result(cls, result: Result) -> Self:
        """`result` is from `build_incident_result`."""
        details = result.details
        times = (
            details["time_to_diagnose"] if details["diagnosed"] else 0,
            details["time_to_mitigate"] if details["repaired"] else 0,
        )
        return cls(
            name=result.item,
            seed=result.seed or 0,
            score=round(result.score),
            is_diagnosed=details["diagnosed"],
            is_repaired=details["repaired"],
            hint_count=details["hints_taken"],
            wrong_answer_count=len(details["wrong_answers"]),
            time_to_score=max(times),
        )


class TeamProgress(Struct, frozen=True):
    active: IncidentProgress | None = None
    finished: tuple[IncidentProgress, ...] = ()  # oldest first
