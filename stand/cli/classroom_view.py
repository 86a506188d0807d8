"""Show the handout, the standings and the teams' failures in the terminal."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import typer
from rich.cells import cell_len

from stand.classroom.backends.interface import Backend
from stand.classroom.batch import BatchOutcome, ProgressListener
from stand.classroom.handout import (
    InstructorAccess,
    TeamAccess,
    get_instructor_access,
    list_team_access,
)
from stand.classroom.standings import Standing, format_state
from stand.cli.options import print_warnings
from stand.cli.spinner import show_spinner
from stand.i18n import _, pgettext
from stand.incident.progress import format_clock


@contextmanager
def show_progress(text: str) -> Iterator[ProgressListener]:
    with show_spinner(text) as update_text:
        yield lambda done_count, total_count: update_text(f"{text}: {done_count}/{total_count}")


def print_json(document: dict[str, Any]) -> None:
    print(json.dumps(document, ensure_ascii=False, indent=2, default=asdict))


def print_started_class(backend: Backend, outcome: BatchOutcome[None], as_json: bool) -> None:
    classroom = backend.classroom
    teams = list_team_access(backend, outcome.succeeded_teams)
    instructor = get_instructor_access(classroom)
    if as_json:
        failures = [{"number": team.number, "error": error} for team, error in outcome.failures]
        print_json({"teams": teams, "instructor": instructor, "failures": failures})
        return
    if not teams:
        return
    print_team_access(teams)
    sys.stdout.flush()
    # On stderr, so that a handout redirected to a file does not have the instructor's token.
    notes = ["", format_instructor_access(instructor), ""]
    if not (classroom.kubernetes or classroom.public_host):
        notes.append(_("Only this machine can open these addresses; --host ADDRESS changes that."))
    notes.append(_("A page to print and cut up: stand class handout --html handout.html"))
    print_warnings(notes)


def print_team_access(teams: list[TeamAccess]) -> None:
    rows = [(str(team.number), team.name, team.url, team.token) for team in teams]
    _print_table([("#", _("Team"), _("Address"), _("Token")), *rows])


def format_instructor_access(access: InstructorAccess) -> str:
    lines = (
        _("For the instructor only:"),
        _("Scoreboard: {url}", url=access.scoreboard_url),
        _("Your token, for every team's console: {token}", token=access.token),
    )
    return "\n  ".join(lines)


def print_standings(standings: list[Standing]) -> None:
    header = (
        *(_("Rank"), "#", _("Team"), pgettext("team", "State")),
        *(pgettext("scoreboard", "Hints"), pgettext("scoreboard", "Wrong")),
        *(pgettext("scoreboard", "Time"), pgettext("scoreboard", "Score")),
        pgettext("scoreboard", "Total"),
    )
    rows = [
        (
            *(one.rank if one.total_score else None, one.number, one.name, format_state(one.state)),
            *(one.hint_count, one.wrong_answer_count),
            None if one.clock_seconds is None else format_clock(one.clock_seconds),
            *(one.score, one.total_score),
        )
        for one in standings
    ]
    if rows:
        _print_table([header, *(tuple("-" if v is None else str(v) for v in row) for row in rows)])


def exit_on_failures(outcome: BatchOutcome[Any], retry_command: str) -> None:
    """Print each distinct error with its teams, and exit with 1."""
    if not outcome.failures:
        return
    numbers_by_error: dict[str, list[str]] = {}
    for team, error in outcome.failures:
        # As printed by a team's stand, a suggested command would address the instructor's own.
        message = re.sub("`stand (?!class)", "`stand class run TEAM ", error)
        numbers_by_error.setdefault(message, []).append(str(team.number))
    lines = [
        _("Failed for team {numbers}: {error}", numbers=", ".join(numbers), error=error)
        for error, numbers in numbers_by_error.items()
    ]
    if retry_command:
        selector = ",".join(str(team.number) for team, _error in outcome.failures)
        lines.append(_("To retry: {command}", command=f"{retry_command} --team {selector}"))
    sys.stdout.flush()
    print_warnings(lines)
    raise typer.Exit(1)


def _print_table(rows: list[tuple[str, ...]]) -> None:
    """Not a rich table, which would cut an address or a token in a narrow terminal."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        )
        print("  ".join(cells).rstrip())
