"""The shell script that starts a local service. A service with a launcher is a member."""

import hashlib
import os
import shlex
import shutil
import stat
from collections.abc import Collection
from os.path import normpath
from pathlib import Path

from stand.data_directory import DataDirectory, get_log_paths
from stand.errors import StandError
from stand.folder import IS_ROOT, Folder
from stand.i18n import _
from stand.runtime.launch_specs import RUN_DIRECTORY_NAME, LaunchContext, LaunchSpec
from stand.runtime.services import SERVICES
from stand.runtime.supervisor import POSTGRES_USER


class Launcher:
    def __init__(self, folder: Folder, name: str) -> None:
        self.name = name
        self._folder = folder
        self._data_directory = DataDirectory(folder.data_directory)
        self._script_path = f"launchers/{name}.sh"
        self.working_directory = folder.data_directory / name
        self.script = folder.data_directory / self._script_path
        self.log_file = folder.data_directory / get_log_paths(name)[-1]

    def build_spec(self, members: Collection[str] = ()) -> LaunchSpec:
        directories = [self._folder.environ.get("PATH", "")]
        if self.script.exists():
            # A member keeps its program, even if that is not on the PATH of the current shell.
            executable = _parse_script(self.script.read_text("utf-8"))[1][0]
            directories.append(str(Path(executable).parent))
        search_path = os.pathsep.join(filter(None, directories))
        context = LaunchContext(self._folder, self.name, members, search_path)
        return SERVICES[self.name].build_spec(context)

    def is_current(self, spec: LaunchSpec) -> bool:
        return self.script.exists() and self.script.read_text("utf-8") == render_script(spec)

    def reserve_paths(self, spec: LaunchSpec) -> None:
        """Raises StandError if the service would overwrite a file of the user."""
        paths = [normpath(f"{self.name}/{path}") for path in (*spec.files, *spec.data_paths)]
        self._data_directory.reserve_paths(self._script_path, *get_log_paths(self.name), *paths)

    def write_files(self, spec: LaunchSpec) -> None:
        """Write the script and the configuration files, and reset the live knobs."""
        self.reserve_paths(spec)
        self._data_directory.delete_paths(f"{self.name}/{RUN_DIRECTORY_NAME}")
        for name, text in spec.files.items():
            write_private_file(self.working_directory / name, text)
        write_private_file(self.script, render_script(spec))
        if IS_ROOT and self.name == "postgres":
            _require_public_path(self.working_directory.parent, "STAND_DATA")
            _require_public_path(Path(str(spec.arguments[0])), "STAND_CACHE")
            shutil.chown(self.working_directory, POSTGRES_USER)
            self.script.chmod(0o644)

    def delete_script(self) -> None:
        self._data_directory.delete_paths(self._script_path)

    def get_log_size(self) -> int:
        return self.log_file.stat().st_size if self.log_file.exists() else 0

    def read_last_log_line(self, start_offset: int) -> str:
        """Ignores the bytes before `start_offset`, which an earlier process wrote."""
        lines = []
        if size := self.get_log_size():
            with self.log_file.open("rb") as log:
                log.seek(start_offset if start_offset <= size else 0)
                lines = log.read().decode(errors="replace").strip().splitlines()
        return lines[-1].strip()[:400] if lines else _("no output")


def write_private_file(path: Path, text: str) -> None:
    """Only the owner can read the file, because it may contain ADMIN_TOKEN."""
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        file.write(text.encode())


def render_script(spec: LaunchSpec) -> str:
    lines = [
        # With this digest, a change to a configuration file also changes the script.
        f"# Files: {hashlib.sha256(repr(spec.files).encode()).hexdigest()}",
        "set -e",
        *(f"export {key}={shlex.quote(value)}" for key, value in spec.environment.items()),
        spec.setup_script,
        f"exec {shlex.join(map(str, spec.arguments))}",
    ]
    return "\n".join(lines) + "\n"


def extract_settings(script: str) -> dict[str, str]:
    """What a script configures, without the locations of its program and of Python modules."""
    environment, arguments = _parse_script(script)
    environment.pop("PYTHONPATH", None)
    return environment | {"arguments": shlex.join(arguments[1:]), "files": script.split("\n")[0]}


def _parse_script(script: str) -> tuple[dict[str, str], list[str]]:
    """The environment and the arguments of a script from `render_script`."""
    words = shlex.split(script)
    exec_index = words.index("exec")
    assignments = [words[i + 1].partition("=") for i in range(exec_index) if words[i] == "export"]
    return {key: value for key, _, value in assignments}, words[exec_index + 1 :]


def _require_public_path(path: Path, variable: str) -> None:
    for each in (path, *path.parents):
        if not each.stat().st_mode & stat.S_IXOTH:
            raise StandError(
                _(
                    "under root, PostgreSQL runs as {postgres_user}, who has no access to {path}: "
                    "set {variable} to another directory",
                    postgres_user=POSTGRES_USER,
                    path=each,
                    variable=variable,
                )
            )
