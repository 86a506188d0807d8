"""`--result FILE` and the student's progress, for drills, incidents and exercises."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stand.cli.options import print_warnings
from stand.errors import StandError
from stand.external_messages import format_os_error
from stand.folder import Folder
from stand.i18n import _

if TYPE_CHECKING:
    from stand.engine.result import Result

ResultOption = Annotated[
    Path | None,
    typer.Option("--result", metavar="FILE", help="Write the result as JSON, for grading."),
]


def check_output_file(option: str, path: Path | None) -> None:
    """Raise StandError unless `path` can be written. An existing file keeps its content."""
    if path is None:
        return
    try:
        is_new = not os.path.lexists(path)
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NONBLOCK, 0o666))
        if is_new:
            path.unlink()
    except OSError as error:
        raise _make_write_error(option, path, error) from None


def write_output_file(option: str, path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise _make_write_error(option, path, error) from None


def check_result_option(path: Path | None) -> None:
    """Call it before the run, so that a run's result is not lost to a bad `path`."""
    from stand.engine.result import get_student

    check_output_file("--result", path)
    if path and not get_student(Folder.find()):
        warning = _("stand: warning: STAND_STUDENT is not set, so the result has no student's name")
        print_warnings([warning])


def save_result(result: "Result", path: Path | None) -> None:
    """Record `result` in the progress, and write it to `path`, if any, with the student's name."""
    import asyncio

    from stand.engine.progress import record_result, sync_progress
    from stand.engine.result import get_student

    stand_directory = Folder.find()
    try:
        record_result(stand_directory, result)
        asyncio.run(sync_progress(stand_directory))
    except StandError as error:
        print_warnings([_("stand: warning: {error}", error=error)])
    if path:
        content = result.with_student(get_student(stand_directory)).to_json()
        write_output_file("--result", path, content)
        print_warnings([_("The result is in {path}", path=path)])  # stdout may be JSON


def _make_write_error(option: str, path: Path, error: OSError) -> StandError:
    message = _(
        "{option}: cannot write to {path}: {reason}",
        option=option,
        path=path,
        reason=format_os_error(error),
    )
    return StandError(message)
