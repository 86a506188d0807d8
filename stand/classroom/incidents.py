"""Start and stop one incident for many teams. The caller holds the class's lock."""

from dataclasses import dataclass
from pathlib import Path

from stand.classroom.backends.interface import Backend
from stand.classroom.batch import BatchOutcome, ProgressListener, run_for_teams
from stand.classroom.model import ClassIncident, Classroom, Team
from stand.classroom.standings import get_incident, read_progress
from stand.classroom.team_console import TeamConsole
from stand.engine.blind_names import get_blind_name
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _
from stand.incident.console_client import encode_file
from stand.incident.file import ResolvedScenario, choose_scenario, draw_seed, resolve_scenario


@dataclass(frozen=True)
class IncidentRequest:
    name: str = ""  # a scenario, or the path of a file
    content: bytes | None = None  # of that file
    seed: int | None = None
    level: int | None = None


@dataclass(frozen=True)
class IncidentStart:
    resolved: ResolvedScenario
    outcome: BatchOutcome[bool]  # False: the team is playing the incident, or has played it


def start_incident(
    backend: Backend,
    teams: list[Team],
    request: IncidentRequest,
    on_progress: ProgressListener,
    *,
    allow_replay: bool,
) -> IncidentStart:
    """While the class's incident is on, this starts that one, for the teams that missed it.

    With `allow_replay`, a team that has already finished it counts as one of those.
    """
    classroom, instructor = backend.classroom, backend.store.stand_directory
    is_retry = is_incident_on(backend)
    if is_retry:
        resolved = _resolve_current_incident(instructor, classroom, request)
    else:
        resolved = _resolve_request(instructor, request)
        classroom.set_current_incident(ClassIncident(resolved.name, resolved.seed), request.content)
        backend.store.write_class(classroom)
    incident, content = classroom.current_incident, classroom.current_file
    body = {
        # An error message may repeat the name, and the terminal may be on the projector.
        "name": get_blind_name(resolved.name) if content is None else f"{resolved.name}.yaml",
        "content": encode_file(content),
        "seed": resolved.seed,
    }

    def start_for_team(team: Team) -> bool:
        console = TeamConsole(backend, team)
        progress = console.read_progress()
        if progress.active and get_incident(progress.active) == incident:
            return False
        has_played = any(get_incident(one) == incident for one in progress.finished)
        if has_played and is_retry and not allow_replay:
            return False
        console.start_incident(**body)
        return True

    return IncidentStart(resolved, run_for_teams(teams, start_for_team, on_progress))


def stop_incident(
    backend: Backend, teams: list[Team], on_progress: ProgressListener
) -> BatchOutcome[bool]:
    """The value for each team is whether it had an incident."""
    return run_for_teams(
        teams, lambda team: TeamConsole(backend, team).stop_incident(), on_progress
    )


def is_incident_on(backend: Backend) -> bool:
    """Whether any team is playing the class's incident."""
    return any(
        progress.active and get_incident(progress.active) == backend.classroom.current_incident
        for _team, progress in read_progress(backend).successes
    )


def _resolve_request(instructor: Folder, request: IncidentRequest) -> ResolvedScenario:
    seed = draw_seed() if request.seed is None else request.seed
    if request.content is None:
        return choose_scenario(instructor, seed, request.name, request.level)
    return resolve_scenario(Path(request.name), seed, request.content)


def _resolve_current_incident(
    instructor: Folder, classroom: Classroom, request: IncidentRequest
) -> ResolvedScenario:
    """Raises StandError if `request` describes another incident."""
    assert classroom.current_incident
    name, seed = classroom.current_incident.name, classroom.current_incident.seed
    content = classroom.current_file
    current = IncidentRequest(name if content is None else f"{name}.yaml", content, seed)
    resolved = _resolve_request(instructor, current)
    if request.content is None:
        is_same_scenario = request.name in ("", name, get_blind_name(name))
    else:
        is_same_scenario = (Path(request.name).stem, request.content) == (name, content)
    if not (
        is_same_scenario
        and request.seed in (None, seed)
        and request.level in (None, resolved.scenario.level)
    ):
        raise StandError(_("another incident is on; `stand class incident stop` ends it"))
    return resolved
