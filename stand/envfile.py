"""Read and edit `.env`. Lines that Compose would parse differently are rejected."""

import re
from collections.abc import Callable
from pathlib import Path

from stand.errors import StandError
from stand.external_messages import format_os_error
from stand.i18n import _

# Deliberately not matched: `$` and `\` outside single quotes, which Compose expands, and a comment
# with no value or no space before it, which Compose reads as part of the value.
ASSIGNMENT = re.compile(
    r"""\s*(?:export\s+)?(?P<key>[A-Za-z_][A-Za-z0-9_]*)[ \t]*=[ \t]*
    (?: '(?P<single>[^'\\]*)' \s*(?:\#.*)?
      | "(?P<double>[^"$\\]*)" \s*(?:\#.*)?
      | (?P<bare>(?![\s'"\#])(?:(?!\s\#)[^$\\])*?) (?:\s*[ ]\#.*|\s*)
      | \s* )""",
    re.VERBOSE,
)


def read_lines(path: Path) -> list[str]:
    try:
        return path.read_text(encoding="utf-8-sig").splitlines()
    except FileNotFoundError:
        return []
    except UnicodeDecodeError:
        raise StandError(
            _("{path} is not UTF-8: save it again in that encoding", path=path)
        ) from None
    except OSError as error:
        raise StandError(
            _("cannot read {path}: {reason}", path=path, reason=format_os_error(error))
        ) from None


def read_env(path: Path) -> dict[str, str]:
    return _parse_lines(path, lambda line: bool(line.strip()) and line.lstrip()[0] != "#")


def read_variable(path: Path, key: str) -> str:
    """The value of `key`, or "". Lines that set other keys are not validated."""
    return _parse_lines(path, lambda line: _has_key(line, key)).get(key, "")


def write_env(path: Path, assignments: list[str]) -> None:
    """Replace the line of each KEY=value, or append one. All other lines are kept."""
    lines = read_lines(path)
    for assignment in assignments:
        match = ASSIGNMENT.fullmatch(assignment)
        if not match or "\n" in assignment:
            raise StandError(_("expected KEY=value, got {assignment!r}", assignment=assignment))
        if any(_has_key(line, match["key"]) for line in lines):
            lines = [assignment if _has_key(line, match["key"]) else line for line in lines]
        else:
            lines.append(assignment)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def format_assignment(key: str, value: str) -> str:
    """A line that `read_env` reads as `value`."""
    for line in (f"{key}={value}", f"{key}='{value}'", f'{key}="{value}"'):
        match = ASSIGNMENT.fullmatch(line)
        if match and len(line.splitlines()) == 1 and _get_value(match) == value:
            return line
    raise StandError(_("the value of {key} cannot be written to `.env`", key=key))


def _get_value(assignment: re.Match[str]) -> str:
    return assignment["single"] or assignment["double"] or assignment["bare"] or ""


def _has_key(line: str, key: str) -> bool:
    return bool(re.match(rf"\s*(export\s+)?{key}\b", line))


def _parse_lines(path: Path, is_selected: Callable[[str], bool]) -> dict[str, str]:
    values = {}
    for line_number, line in enumerate(read_lines(path), 1):
        if not is_selected(line):
            continue
        match = ASSIGNMENT.fullmatch(line)
        if not match:
            # The message omits the line, which may contain a token.
            raise StandError(
                _(
                    "{path}, line {line_number}: expected KEY=value; put a comment on its own "
                    "line, and a value that contains $ or # in single quotes",
                    path=path,
                    line_number=line_number,
                )
            )
        values[match["key"]] = _get_value(match)
    return values
