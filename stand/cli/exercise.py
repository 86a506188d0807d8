"""`stand exercise`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from stand.cli.options import JsonOption, Language, LanguageOption
from stand.cli.results import ResultOption, check_result_option, save_result
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _

app = typer.Typer(help="Write a pattern or an alert yourself, and check it.", no_args_is_help=True)

DEFAULT_DIRECTORY = Path("my-exercises")

NameArgument = Annotated[str, typer.Argument(help="A name from `stand exercise list`.")]
DirectoryOption = Annotated[
    Path, typer.Option("--directory", help="The directory of your solutions.")
]


@app.command("list")
def list_exercises(
    directory: DirectoryOption = DEFAULT_DIRECTORY,
    as_json: JsonOption = False,
    lang: LanguageOption = Language.en,
) -> None:
    """List the exercises in teaching order, with the files that you have started."""
    from stand.exercise.catalog import load_exercises

    rows = [
        {
            "name": name,
            "title": exercise.title.get_text(),
            "file": str(directory / exercise.file_name),
            "started": (directory / exercise.file_name).is_file(),
        }
        for name, exercise in load_exercises(Folder.find()).entries.items()
    ]
    if as_json:
        return print(json.dumps(rows, indent=2))
    for row in rows:
        print(f"{row['name']:<17}{row['title']:<42}{row['file'] if row['started'] else ''}".strip())


@app.command("start")
def start_exercise(
    name: NameArgument,
    directory: DirectoryOption = DEFAULT_DIRECTORY,
    lang: LanguageOption = Language.en,
) -> None:
    """Write the skeleton of an exercise, with its task. An existing file is never overwritten."""
    from stand.exercise.catalog import find_exercise
    from stand.exercise.workspace import format_command, write_skeleton

    exercise = find_exercise(Folder.find(), name)
    is_written, path = write_skeleton(exercise, directory), directory / exercise.file_name
    print(exercise.title.get_text(), exercise.task.get_text(), sep="\n\n", end="\n\n")
    if is_written:
        print(_("Write your solution in {path}", path=path))
    else:
        print(_("{path} already exists, and was not changed.", path=path))
    print(_("Check it with: {command}", command=format_command("check", exercise, directory)))


@app.command("check")
def check_exercise(
    name: NameArgument,
    directory: DirectoryOption = DEFAULT_DIRECTORY,
    result_path: ResultOption = None,
    lang: LanguageOption = Language.en,
) -> None:
    """Check your solution: first on a fake clock, then inside the live shop.

    Exits with 0 if it passed, 1 if it failed, and 2 if the check could not run.
    """
    from stand.cli.exercise_view import ExerciseCheck
    from stand.exercise.catalog import find_exercise

    exercise = find_exercise(Folder.find(), name)
    check = ExerciseCheck(exercise, directory)
    if result_path and result_path.resolve() == (directory / exercise.file_name).resolve():
        raise StandError(_("--result {path} would overwrite your solution", path=result_path))
    check_result_option(result_path)
    result = check.run_stages()
    save_result(result, result_path)
    raise typer.Exit(0 if result.passed else 1)
