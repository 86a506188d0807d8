"""The repairs that only an owner may make. The console runs these exact forms as the superuser.

A form consists of keywords, plain names and integers. It has no expression, string, quote or
semicolon, so it cannot call a function or carry a second statement.
"""

import re

from stand.console.terminal.postgres_role import ROLE, SELECT_RELATIONS

MAX_INDEX_COUNT = 10  # of one table; it bounds the disk space

NAME = r"[a-z_][a-z0-9_]*"
TARGET = rf"(?:public\.)?(?P<target>{NAME})"
COLUMN = rf"{NAME}(?: asc| desc)?(?: nulls first| nulls last)?"
COLUMNS = rf" ?\( ?{COLUMN}(?: ?, ?{COLUMN}){{0,3}} ?\)"
SEQUENCE_OPTION = r"no maxvalue|maxvalue \d+|(?:no )?cycle|restart(?:(?: with)? \d+)?|as bigint"
ROLE_OPTION = r"login|nologin|connection limit (?:-1|\d+)"
SELECT_TARGET = f"SELECT oid FROM pg_class WHERE relname = :target AND oid IN ({SELECT_RELATIONS})"

# Each form, with a query that returns a row if its target may be changed.
FORMS = {
    rf"create index(?: concurrently)?(?:(?: if not exists)? {NAME})? on {TARGET}"
    rf"(?: using (?:btree|hash|brin))?{COLUMNS}(?: ?include{COLUMNS})?": f"""{SELECT_TARGET}
        AND (SELECT count(*) FROM pg_index WHERE indrelid = oid) < {MAX_INDEX_COUNT}""",
    rf"drop index(?: concurrently)?(?: if exists)? {TARGET}": f"""{SELECT_TARGET}
        AND oid IN (SELECT indexrelid FROM pg_index WHERE NOT (indisunique AND indisvalid))""",
    rf"alter sequence {TARGET}(?: (?:{SEQUENCE_OPTION}))+": SELECT_TARGET,
    rf"alter (?:role|user) (?P<target>{NAME})(?: with)?(?: (?:{ROLE_OPTION}))+": f"""
        SELECT oid FROM pg_roles
        WHERE rolname = :target AND NOT rolsuper AND rolname != '{ROLE}'""",
}


def parse_owner_statement(statement: str) -> tuple[str, str] | None:
    """Return the normalized statement and the query that permits it, or None if it has no form."""
    normalized = " ".join(statement.lower().split())
    for pattern, permission_query in FORMS.items():
        if match := re.fullmatch(pattern, normalized, re.ASCII):
            return normalized, permission_query.replace(":target", f"'{match['target']}'")
    return None
