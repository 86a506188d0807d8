"""A team's stand directory. With it, every `stand` command works on that team's stand."""

import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress

from stand.classroom.model import Classroom, Team
from stand.classroom.store import ClassStore, replace_private_file
from stand.course.file import get_custom_path
from stand.data_directory import create_directory
from stand.engine.progress import get_progress_path
from stand.envfile import format_assignment
from stand.errors import StandError
from stand.folder import PACKAGE_DIRECTORY, Folder
from stand.i18n import _
from stand.runtime.interface import Command
from stand.runtime.variables import PORT_VARIABLES, list_known_variables

# These identify one stand or locate its services, so the instructor's values are not inherited.
PER_STAND_VARIABLES = PORT_VARIABLES | {
    *("ADMIN_TOKEN", "TEAM_TOKEN", "BIND_ADDR", "CONSOLE_BIND_ADDR"),
    *("DATABASE_URL", "REDIS_URL", "PAYMENT_URL"),
    *("LOKI_URL", "TELEMETRY_URL", "OTEL_EXPORTER_OTLP_ENDPOINT"),
}
STAND_COMMAND = (sys.executable, "-P", "-m", "stand")
DATA_DIRECTORY_NAME = "data"
RESULTS_CACHE_NAME = "results.jsonl"
DOWNLOAD_VARIABLES = ("STAND_CHANNEL", "STAND_RELEASE_MIRROR")


def get_inherited_variables(instructor: Folder) -> dict[str, str]:
    """The instructor's knobs and language, from `.env` and the shell."""
    names = list_known_variables(instructor) - PER_STAND_VARIABLES
    return {
        key: value
        for key, value in sorted(instructor.variables.items())
        if key in names and (key == "STAND_LANG" or not key.startswith("STAND_"))
    }


def get_team_directory(store: ClassStore, team: Team) -> Folder:
    """Its environment is the shell's, without any variable that would override its `.env`."""
    instructor, path = store.stand_directory, store.get_team_path(team)
    known = list_known_variables(instructor) | PER_STAND_VARIABLES
    environ = {key: value for key, value in instructor.environ.items() if key not in known}
    environ |= {
        "STAND_DIR": str(path),
        "STAND_DATA": str(path / DATA_DIRECTORY_NAME),
        "STAND_CACHE": str(instructor.cache_directory),
        "STAND_STUDENT": team.name,  # not in `.env`, which cannot represent every text
        **{key: instructor.get_stand_variable(key) for key in DOWNLOAD_VARIABLES},
    }
    return Folder(path, environ)


def write_team_directory(
    store: ClassStore, classroom: Classroom, team: Team, backend_variables: Mapping[str, str]
) -> None:
    directory = get_team_directory(store, team)
    variables = get_inherited_variables(store.stand_directory) | {
        "STAND_DATA": DATA_DIRECTORY_NAME,
        "ADMIN_TOKEN": classroom.admin_token,
        "TEAM_TOKEN": team.token,
        **backend_variables,
    }
    lines = ["# `stand class up` overwrites this file.\n"]
    lines += [f"{format_assignment(key, value)}\n" for key, value in variables.items()]
    create_directory(directory.path, "STAND_DATA")
    replace_private_file(directory.env_file, "".join(lines).encode())
    if (course_file := get_custom_path(store.stand_directory)).exists():
        replace_private_file(get_custom_path(directory), course_file.read_bytes())
    else:
        get_custom_path(directory).unlink(missing_ok=True)


def delete_team_directory(store: ClassStore, team: Team) -> None:
    """Call it after the stand's data is deleted. Files that the user added are kept."""
    directory = get_team_directory(store, team)
    progress = get_progress_path(directory)
    own_files = [progress, progress.with_suffix(".lock"), directory.path / RESULTS_CACHE_NAME]
    for path in (*own_files, get_custom_path(directory), directory.env_file):
        path.unlink(missing_ok=True)
    for path in (directory.data_root, directory.path):
        with suppress(OSError):
            path.rmdir()


def build_team_command(store: ClassStore, team: Team, arguments: Sequence[str]) -> Command:
    """A `stand` command for the team. As on any stand, a knob in the shell overrides `.env`."""
    instructor = store.stand_directory
    inherited = get_inherited_variables(instructor)
    overrides = {key: value for key, value in inherited.items() if key in instructor.environ}
    environment = build_stand_environment(get_team_directory(store, team)) | overrides
    return Command([*STAND_COMMAND, *arguments], environment)


def build_stand_environment(directory: Folder) -> dict[str, str]:
    """The environment of a child process that imports this copy of the package."""
    return {**directory.environ, "PYTHONPATH": str(PACKAGE_DIRECTORY.parent)}


def run_stand_command(directory: Folder, *arguments: str) -> str:
    """Return its standard output, or raise StandError with its error message."""
    process = subprocess.run(
        [*STAND_COMMAND, *arguments],
        env=build_stand_environment(directory),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if process.returncode:
        reason = process.stderr.strip().rpartition("\n")[2].removeprefix("stand: ")
        raise StandError(reason or _("exit status {status}", status=process.returncode))
    return process.stdout
