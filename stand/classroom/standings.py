"""Rank the teams. A standing has nothing that reveals an incident's cause."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from stand.classroom.backends.interface import Backend
from stand.classroom.batch import BatchOutcome, run_for_teams
from stand.classroom.model import ClassIncident, Classroom, Team
from stand.classroom.team_console import TeamConsole
from stand.i18n import pgettext
from stand.incident.progress import IncidentProgress, TeamProgress

State = Literal["ready", "diagnosing", "diagnosed", "repaired", "solved", "finished", "unreachable"]


@dataclass(frozen=True, kw_only=True)
class Standing:
    """The field names are JSON keys. None means that the team has no current incident."""

    rank: int = 0
    number: int
    name: str
    state: State
    score: int | None
    hint_count: int | None
    wrong_answer_count: int | None
    clock_seconds: float | None
    total_score: int
    total_seconds: float  # breaks a tie


def format_state(state: State) -> str:
    return {
        "ready": pgettext("team", "ready"),
        "diagnosing": pgettext("team", "diagnosing"),
        "diagnosed": pgettext("team", "diagnosed"),
        "repaired": pgettext("team", "repaired"),
        "solved": pgettext("team", "solved"),
        "finished": pgettext("team", "finished"),
        "unreachable": pgettext("team", "unreachable"),
    }[state]


def get_incident(progress: IncidentProgress) -> ClassIncident:
    return ClassIncident(progress.name, progress.seed)


def read_progress(backend: Backend) -> BatchOutcome[TeamProgress]:
    teams = backend.classroom.list_running_teams()
    return run_for_teams(teams, lambda team: TeamConsole(backend, team).read_progress())


def read_standings(backend: Backend) -> list[Standing]:
    outcome = read_progress(backend)
    progress = {team.number: value for team, value in outcome.successes}
    return rank_teams(backend.classroom, progress, {team.number for team, _ in outcome.failures})


def rank_teams(
    classroom: Classroom, progress: Mapping[int, TeamProgress], unreachable: Collection[int]
) -> list[Standing]:
    """Teams are identified by number. One that is `unreachable` may have its last `progress`."""
    standings = [
        _build_standing(classroom, team, progress.get(team.number, TeamProgress()))
        for team in classroom.list_running_teams()
    ]
    standings.sort(key=_get_sort_key)
    keys = list(map(_get_sort_key, standings))
    return [
        replace(
            standing,
            rank=keys.index(key) + 1,
            state="unreachable" if standing.number in unreachable else standing.state,
        )
        for standing, key in zip(standings, keys, strict=True)
    ]


def _get_sort_key(standing: Standing) -> tuple[int, float]:
    return -standing.total_score, standing.total_seconds


def _build_standing(classroom: Classroom, team: Team, progress: TeamProgress) -> Standing:
    # Of a team's attempts at one incident, the last counts.
    attempts = {get_incident(one): one for one in (*progress.finished, progress.active) if one}
    scored = [one for key, one in attempts.items() if key in classroom.incidents and one.score]
    current = progress.active
    if not current and classroom.current_incident:
        current = attempts.get(classroom.current_incident)
    return Standing(
        number=team.number,
        name=team.name,
        state=_get_state(current),
        score=current.score if current else None,
        hint_count=current.hint_count if current else None,
        wrong_answer_count=current.wrong_answer_count if current else None,
        clock_seconds=_get_clock_seconds(current) if current else None,
        total_score=sum(one.score for one in scored),
        total_seconds=round(sum(one.time_to_score for one in scored), 1),
    )


def _get_state(progress: IncidentProgress | None) -> State:
    if not progress:
        return "ready"
    if progress.elapsed_seconds is None:
        return "finished"
    if progress.is_diagnosed:
        return "solved" if progress.is_repaired else "diagnosed"
    return "repaired" if progress.is_repaired else "diagnosing"


def _get_clock_seconds(progress: IncidentProgress) -> float | None:
    """The clock runs until the incident is solved or ends, and then shows the tie-breaking time."""
    if _get_state(progress) in ("solved", "finished"):
        return progress.time_to_score or None
    return progress.elapsed_seconds
