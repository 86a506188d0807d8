"""The student's file: write its skeleton, and read the solution."""

import shlex
from pathlib import Path
from string import Template
from textwrap import fill, indent

from stand.errors import StandError
from stand.exercise.catalog import Exercise
from stand.external_messages import format_os_error
from stand.i18n import _

MAX_SOLUTION_BYTES = 100_000


def render_skeleton(exercise: Exercise) -> str:
    """The skeleton, with its task and comments in the current language."""
    paragraphs = [exercise.title.get_text(), exercise.task.get_text()]
    if exercise.is_python:
        conventions = _(
            "Use only the standard library, and no threads. Read the time with time.monotonic(), "
            "and wait with asyncio.sleep(): the checks replace the clock. Keep state in the "
            "instance, and use the parameters, because the checks try several values."
        )
        paragraphs.append(fill(conventions, 100))
    task = "\n\n".join(paragraphs) + "\n"
    values = {name: text.get_text() for name, text in exercise.comments.items()}
    values["task"] = task if exercise.is_python else indent(task, "# ").replace("\n\n", "\n#\n")
    template = (exercise.directory / "skeleton").with_suffix(Path(exercise.file_name).suffix)
    return Template(template.read_text(encoding="utf-8")).substitute(values)


def write_skeleton(exercise: Exercise, directory: Path) -> bool:
    """Return False, and change nothing, if the student's file exists."""
    content, path = render_skeleton(exercise).encode(), directory / exercise.file_name
    try:
        directory.mkdir(parents=True, exist_ok=True)
        if path.is_symlink() or path.exists():
            return False
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise StandError(
            _("cannot write {path}: {reason}", path=path, reason=format_os_error(error))
        ) from None
    return True


def read_solution(exercise: Exercise, directory: Path) -> bytes:
    path = directory / exercise.file_name
    try:
        if not path.is_file():
            command = format_command("start", exercise, directory)
            raise StandError(
                _("there is no file {path}; create it with `{command}`", path=path, command=command)
            )
        with path.open("rb") as file:
            content = file.read(MAX_SOLUTION_BYTES + 1)
    except OSError as error:
        raise StandError(
            _("cannot read {path}: {reason}", path=path, reason=format_os_error(error))
        ) from None
    if len(content) > MAX_SOLUTION_BYTES:
        raise StandError(
            _("{path} is larger than {limit} bytes", path=path, limit=MAX_SOLUTION_BYTES)
        )
    return content


def format_command(action: str, exercise: Exercise, directory: Path) -> str:
    return shlex.join(["stand", "exercise", action, exercise.name, "--directory", str(directory)])
