"""Start, reset and stop the teams' stands. The caller holds the class's lock."""

from contextlib import suppress

from stand.classroom.backends.interface import Backend
from stand.classroom.batch import BatchOutcome, ProgressListener, run_for_teams
from stand.classroom.model import Team
from stand.classroom.ports import create_allocator
from stand.classroom.results import cache_results
from stand.classroom.scoreboard.process import ScoreboardProcess
from stand.classroom.standings import read_progress
from stand.classroom.team_console import TeamConsole
from stand.classroom.team_directory import (
    delete_team_directory,
    run_stand_command,
    write_team_directory,
)
from stand.client import UnreachableError
from stand.course.file import get_custom_path, read_course
from stand.errors import StandError


def prepare_class(backend: Backend, teams: list[Team]) -> None:
    """Nothing is saved if the teams cannot run."""
    store, classroom = backend.store, backend.classroom
    if get_custom_path(store.stand_directory).exists():
        read_course(store.stand_directory)  # an error names the instructor's file, not a copy
    backend.prepare_teams(teams)
    for team in teams:
        write_team_directory(store, classroom, team, backend.get_variables(team))
        team.is_stopped = False
    store.write_class(classroom)


def list_playing_teams(backend: Backend) -> list[Team]:
    return [team for team, progress in read_progress(backend).successes if progress.active]


def start_teams(
    backend: Backend, teams: list[Team], playing_teams: list[Team], on_progress: ProgressListener
) -> BatchOutcome[None]:
    """`playing_teams` are left as they are: a stopped service may be their incident's fault."""

    def start_team(team: Team) -> None:
        if team not in playing_teams:
            backend.start_team(team)

    return run_for_teams(teams, start_team, on_progress, backend.concurrency)


def restart_scoreboard(backend: Backend) -> None:
    store, classroom = backend.store, backend.classroom
    process = ScoreboardProcess(store)
    process.stop_server()
    allocator = create_allocator(classroom, store.stand_directory)
    classroom.scoreboard_port = allocator.allocate_port(classroom.scoreboard_port)
    store.write_class(classroom)
    process.start_server(classroom.scoreboard_port)


def reset_teams(
    backend: Backend, teams: list[Team], on_progress: ProgressListener
) -> BatchOutcome[None]:
    def reset_team(team: Team) -> None:
        console, directory = TeamConsole(backend, team), backend.get_directory(team)
        try:
            console.stop_incident()
        except UnreachableError:
            run_stand_command(directory, "reset")  # starts or resumes the console
            console.stop_incident()
        console.stop_drill()
        run_stand_command(directory, "reset")

    return run_for_teams(teams, reset_team, on_progress)


def stop_teams(
    backend: Backend, teams: list[Team], wipe: bool, on_progress: ProgressListener
) -> BatchOutcome[None]:
    store, classroom = backend.store, backend.classroom

    def save_results(team: Team) -> None:
        with suppress(StandError):  # they stay in the team's data
            cache_results(backend, team)

    def stop_team(team: Team) -> None:
        backend.stop_team(team, wipe)
        if wipe:
            delete_team_directory(store, team)

    if not wipe:
        on_progress(0, len(teams))
        run_for_teams([team for team in teams if not team.is_stopped], save_results)
    outcome = run_for_teams(teams, stop_team, on_progress, backend.concurrency)
    for team in outcome.succeeded_teams:
        team.is_stopped = True
        if wipe:
            classroom.teams.remove(team)
    if not classroom.list_running_teams():
        ScoreboardProcess(store).stop_server()
    if classroom.teams:
        store.write_class(classroom)
    else:
        store.file.unlink()
    return outcome
