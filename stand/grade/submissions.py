"""Find and read the result files of a directory. No file stops the others from being read."""

import os
import stat
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

import msgspec

from stand.engine.result import Result, decode_result, normalize_text
from stand.errors import StandError
from stand.external_messages import format_os_error
from stand.i18n import _

MAX_FILE_BYTES = 1_000_000
# macOS and Windows add these, and hidden files, to archives and directories.
IGNORED_NAMES = frozenset({"__MACOSX", "Thumbs.db", "desktop.ini"})
ARCHIVE_SUFFIXES = frozenset({".zip", ".rar", ".7z", ".tar", ".gz", ".tgz"})


def list_files(directory: Path, exclude: Path | None = None) -> tuple[list[Path], list[str]]:
    """The files at any depth, and a warning for each directory that cannot be listed."""
    if not os.path.isdir(directory):  # noqa: PTH112 (Path.is_dir raises on a long name)
        raise StandError(_("{directory} is not a directory", directory=directory))
    paths: list[Path] = []
    warnings: list[str] = []

    def record_error(error: OSError) -> None:
        warnings.append(_format_skipped(error.filename, format_os_error(error)))

    for parent, subdirectories, names in os.walk(directory, onerror=record_error):
        subdirectories[:] = filter(_is_visible, subdirectories)
        # os.walk does not follow a link to a directory. As a file, it gets a warning.
        links = [name for name in subdirectories if Path(parent, name).is_symlink()]
        paths += [
            Path(parent, name)
            for name in filter(_is_visible, names + links)
            if not (exclude and name == exclude.name and _is_same(Path(parent, name), exclude))
        ]
    # Of two equal files, the one with the shorter name is the original: `a.json`, `a (1).json`.
    return sorted(paths, key=lambda path: (len(path.name), str(path))), warnings


def read_submissions(directory: Path, paths: Iterable[Path]) -> tuple[list[Result], list[str]]:
    """The results to grade, and warnings that name files relative to `directory`."""
    results, warnings = [], []
    names_by_content: dict[bytes, str] = {}
    first_by_run: dict[tuple[str, datetime], tuple[str, str]] = {}  # the student and the file
    for path in paths:
        name = normalize_text(str(path.relative_to(directory)))
        try:
            result = _read_result(path)
        except StandError as error:
            warnings.append(_format_skipped(name, error))
            continue
        student = normalize_text(result.student)
        content = msgspec.json.encode(result.with_student(student.casefold()), order="sorted")
        if content in names_by_content:
            reason = _("a duplicate of {name}", name=names_by_content[content])
            warnings.append(_format_skipped(name, reason))
            continue
        names_by_content[content] = name
        if not student:
            warnings.append(_("{name} has no student's name, so it has its own row", name=name))
            student = name
        run = (result.item, result.finished_at)
        other_student, other_name = first_by_run.setdefault(run, (student.casefold(), name))
        if other_student != student.casefold():
            message = _("{name} is the same run as {other}, under another name; both are graded")
            warnings.append(message.format(name=name, other=other_name))
        results.append(result.with_student(student))
    return results, warnings


def _read_result(path: Path) -> Result:
    if path.suffix.lower() in ARCHIVE_SUFFIXES:
        raise StandError(_("an archive; unpack it first"))
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # reading a pipe would block
            raise StandError(_("not a regular file"))
        if status.st_size > MAX_FILE_BYTES:
            raise StandError(_("larger than {limit} bytes", limit=MAX_FILE_BYTES))
        # Grading does not read `details`, whose size and depth are up to the file.
        return msgspec.structs.replace(decode_result(path.read_bytes()), details={})
    except OSError as error:
        raise StandError(format_os_error(error)) from None


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and name not in IGNORED_NAMES


def _is_same(path: Path, other: Path) -> bool:
    return os.path.realpath(path) == os.path.realpath(other)


def _format_skipped(name: str, reason: object) -> str:
    return normalize_text(_("Skipped {name}: {reason}", name=name, reason=reason))
