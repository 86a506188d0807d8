"""Split a script into statements. No privilege depends on where it is split."""

import re
import shlex
from contextlib import suppress

from stand.errors import StandError
from stand.i18n import _

SQL_TOKEN = re.compile(
    r"""
    (?P<comment> --[^\n]* | /\* )
    | [eE]'(?:[^'\\]|\\.|'')*+'?
    | '[^']*'? | "[^"]*"?
    | (?P<tag> \$(?:[^\W\d]\w*)?\$ ) .*? (?: (?P=tag) | \Z )
    | (?P<psql_command> \\[^\n;]* )
    | \w[\w$]* | .
    """,
    re.VERBOSE | re.DOTALL,
)
COMMENT_DELIMITER = re.compile(r"/\*|\*/")
# Hints and the runbook give whole command lines, and users paste them.
PSQL_PREFIX = re.compile(r"\s*stand\s+psql\s+-c\s")
REDIS_CLI_PREFIX = re.compile(r"^(?:stand\s+)?redis-cli\s+")


def split_sql_script(script: str) -> list[str]:
    """A semicolon ends a statement, and a line break ends a backslash command."""
    if PSQL_PREFIX.match(script):
        with suppress(ValueError):
            script = " ".join(shlex.split(script)[3:])
    statements, offset = [""], 0
    while token := SQL_TOKEN.match(script, offset):
        offset = _find_comment_end(script, token.start()) if token[0] == "/*" else token.end()
        if token["psql_command"]:
            statements += [token[0], ""]
        elif token[0] == ";":
            statements.append("")
        else:
            statements[-1] += " " if token["comment"] else token[0]
    return list(filter(None, map(str.strip, statements)))


def split_redis_script(script: str) -> list[str]:
    """One command a line."""
    return [REDIS_CLI_PREFIX.sub("", line.strip()) for line in script.split("\n") if line.strip()]


def _find_comment_end(script: str, start_offset: int) -> int:
    """Block comments nest in PostgreSQL."""
    depth = 0
    for delimiter in COMMENT_DELIMITER.finditer(script, start_offset):
        depth += 1 if delimiter[0] == "/*" else -1
        if not depth:
            return delimiter.end()
    raise StandError(_("the script has an unclosed comment"))
