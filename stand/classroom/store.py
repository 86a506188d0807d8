"""The class's directory: `class.json`, and a stand directory for each team."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from stand.classroom.model import FORMAT_VERSION, Classroom, Team
from stand.data_directory import CLASS_DIRECTORY_NAME, create_directory
from stand.engine.result import format_version_error
from stand.errors import StandError
from stand.external_messages import format_os_error
from stand.folder import Folder
from stand.i18n import _


class ClassStore:
    def __init__(self, stand_directory: Folder) -> None:
        """`stand_directory` is the instructor's own."""
        self.stand_directory = stand_directory
        self.path = stand_directory.data_root / CLASS_DIRECTORY_NAME
        self.file = self.path / "class.json"

    def get_team_path(self, team: Team) -> Path:
        return self.path / team.slug

    def read_class(self) -> Classroom:
        if not (classroom := self.find_class()):
            raise StandError(_("there is no class; `stand class up --teams N` creates one"))
        return classroom

    def find_class(self) -> Classroom | None:
        try:
            document = msgspec.json.decode(self.file.read_bytes(), type=dict)
            if (version := document.get("version")) != FORMAT_VERSION:
                raise ValueError(format_version_error(version, FORMAT_VERSION))
            return msgspec.convert(document, Classroom)
        except FileNotFoundError:
            return None
        except (OSError, ValueError) as error:
            reason = format_os_error(error) if isinstance(error, OSError) else error
            message = _("cannot read {path}: {reason}", path=self.file, reason=reason)
            raise StandError(message) from None

    def write_class(self, classroom: Classroom) -> None:
        replace_private_file(self.file, msgspec.json.format(msgspec.json.encode(classroom)) + b"\n")

    @contextmanager
    def hold_lock(self) -> Iterator[None]:
        """For a command that changes the class. It fails at once if another one is running."""
        create_directory(self.path, "STAND_DATA")
        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                message = _("another `stand class` command is running; wait until it ends")
                raise StandError(message) from None
            try:
                yield
            finally:
                if not any(self.path.iterdir()):  # the class was deleted, or was not created
                    self.path.rmdir()
        finally:
            os.close(descriptor)


def replace_private_file(path: Path, content: bytes) -> None:
    """Replace `path` atomically with a file that only its owner can read."""
    draft = path.with_name(f"{path.name}.draft")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        message = _("cannot write {path}: {reason}", path=path, reason=format_os_error(error))
        raise StandError(message) from None
