"""`stand course` and `stand grade`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from stand.cli.options import JsonOption, Language, LanguageOption, print_warnings
from stand.cli.results import check_output_file, write_output_file
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _

app = typer.Typer()
PANEL = "Follow the course"


class Attempt(StrEnum):
    best = "best"
    first = "first"
    last = "last"


class Delimiter(StrEnum):
    comma = ","
    semicolon = ";"


@app.command("course", rich_help_panel=PANEL)
def show_course(
    module: Annotated[str, typer.Argument(help="A module's name or number, for details.")] = "",
    as_json: JsonOption = False,
    file: Annotated[
        Path | None, typer.Option("--file", help="Show this course file instead of the stand's.")
    ] = None,
    template: Annotated[
        bool, typer.Option("--template", help="Print the default course file, to edit.")
    ] = False,
    reset: Annotated[bool, typer.Option("--reset", help="Delete your progress.")] = False,
    lang: LanguageOption = Language.en,
) -> None:
    """Show the modules in teaching order, your progress and the next step. Start here."""
    import asyncio
    import json
    import sys
    from dataclasses import asdict

    from stand.cli.course_view import find_module, print_course, print_module
    from stand.course.file import DEFAULT_PATH, read_course
    from stand.course.sharing import send_course_file
    from stand.course.status import build_status
    from stand.engine.progress import reset_progress, sync_progress

    if template:
        sys.stdout.buffer.write(DEFAULT_PATH.read_bytes())
        return
    stand_directory = Folder.find()
    course = read_course(stand_directory, file)
    index = find_module(course, module) if module else None
    if reset:
        if index is not None:
            raise StandError(_("--reset deletes the progress of every module; omit the module"))
        reset_progress(stand_directory)
    if not file:
        asyncio.run(send_course_file(stand_directory))
    status = build_status(course, asyncio.run(sync_progress(stand_directory)))
    if as_json:
        print(json.dumps(asdict(status if index is None else status.modules[index]), indent=2))
    elif index is None:
        print_course(status)
    else:
        print_module(status, index)


@app.command("grade", rich_help_panel=PANEL)
def grade_results(
    directory: Annotated[Path, typer.Argument(help="Holds the result files, at any depth.")],
    csv_path: Annotated[
        Path | None, typer.Option("--csv", metavar="FILE", help="Write the gradebook to this file.")
    ] = None,
    attempt: Annotated[
        Attempt, typer.Option("--attempt", help="Which of a student's attempts is graded.")
    ] = Attempt.best,
    delimiter: Annotated[
        Delimiter | None,
        typer.Option("--delimiter", help="Default: a comma, or a semicolon in Russian."),
    ] = None,
    lang: LanguageOption = Language.en,
) -> None:
    """Make a gradebook from students' result files, and show what the class got wrong most.

    A file that cannot be graded is named and skipped. Exits with 2 if none can be graded.
    """
    from stand.cli.grade_view import print_grades, track_files
    from stand.course.file import sort_by_course
    from stand.grade.gradebook import build_gradebook
    from stand.grade.mistakes import list_mistakes
    from stand.grade.spreadsheet import render_csv
    from stand.grade.submissions import list_files, read_submissions

    check_output_file("--csv", csv_path)
    paths, warnings = list_files(directory, exclude=csv_path)
    results, file_warnings = read_submissions(directory, track_files(paths))
    print_warnings([*warnings, *file_warnings])
    if not results:
        raise StandError(_("{directory} has no result file to grade", directory=directory))
    items = sort_by_course(Folder.find(), {(result.kind, result.item) for result in results})
    gradebook = build_gradebook(results, items, attempt.value)
    if csv_path:
        # Excel splits columns at the list separator of its locale.
        delimiter = delimiter or (Delimiter.semicolon if lang == Language.ru else Delimiter.comma)
        write_output_file("--csv", csv_path, render_csv(gradebook, delimiter.value))
    print_grades(gradebook, list_mistakes(results), len(results))
    if csv_path:
        print(_("The gradebook is in {path}", path=csv_path))
