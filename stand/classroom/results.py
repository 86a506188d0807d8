"""Collect the teams' results as the files that `stand grade` reads."""

import re
from itertools import count
from pathlib import Path

from stand.classroom.backends.interface import Backend
from stand.classroom.model import Team
from stand.classroom.store import replace_private_file
from stand.classroom.team_console import TeamConsole
from stand.classroom.team_directory import RESULTS_CACHE_NAME
from stand.engine.result import Result, decode_result
from stand.errors import StandError
from stand.external_messages import format_os_error
from stand.i18n import _


def cache_results(backend: Backend, team: Team) -> None:
    """End the team's incident and copy its results, so that they can be collected after `down`."""
    path = backend.store.get_team_path(team) / RESULTS_CACHE_NAME
    path.unlink(missing_ok=True)
    console = TeamConsole(backend, team)
    console.stop_incident()
    lines = [result.to_json().replace(b"\n", b"") for result in console.read_results()]
    replace_private_file(path, b"\n".join(lines))


def collect_results(backend: Backend, team: Team, output_directory: Path) -> tuple[int, int]:
    """Return the number of the team's results, and the number of those that are new."""
    results = _read_results(backend, team)
    try:
        is_new = [
            write_result(result.with_student(team.name), output_directory / team.slug)
            for result in results
        ]
    except OSError as error:
        reason = format_os_error(error)
        message = _("cannot write {path}: {reason}", path=output_directory, reason=reason)
        raise StandError(message) from None
    return len(results), sum(is_new)


def write_result(result: Result, directory: Path) -> bool:
    """Return whether the result is new. The only file ever replaced is a copy of the same run."""
    directory.mkdir(parents=True, exist_ok=True)
    item = re.sub(r"[^\w-]+", "_", result.item)[:50]
    stem = f"{result.kind}-{item}-{result.finished_at:%Y%m%d-%H%M%S}"
    paths = (directory / f"{stem}{f'-{index}' if index > 1 else ''}.json" for index in count(1))
    while True:
        path = next(paths)
        try:
            with path.open("xb") as file:
                file.write(result.to_json())
            return True
        except FileExistsError:
            stored = _read_existing_result(path)
        if stored and (stored.item, stored.finished_at) == (result.item, result.finished_at):
            if stored.student != result.student:  # the team was renamed; other edits are kept
                path.write_bytes(stored.with_student(result.student).to_json())
            return False


def _read_results(backend: Backend, team: Team) -> list[Result]:
    if not team.is_stopped:
        return TeamConsole(backend, team).read_results()
    try:
        content = (backend.store.get_team_path(team) / RESULTS_CACHE_NAME).read_bytes()
    except FileNotFoundError:
        raise StandError(_("the console does not respond; try `stand class up`")) from None
    return list(map(decode_result, content.splitlines()))


def _read_existing_result(path: Path) -> Result | None:
    try:
        return decode_result(path.read_bytes()) if path.is_file() else None
    except StandError:
        return None
