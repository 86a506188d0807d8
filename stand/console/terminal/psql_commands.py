"""The few backslash commands of psql that the console offers, as queries of the catalogues."""

import re

from stand.console.terminal.results import StatementError
from stand.i18n import _

QUERIES = {
    r"\dt": """SELECT relname AS table, n_live_tup AS live_rows
        FROM pg_stat_user_tables ORDER BY 1""",
    r"\di": """SELECT relname AS table, indexrelname AS index, indisvalid AS is_valid,
        idx_scan AS scans
        FROM pg_stat_user_indexes JOIN pg_index USING (indexrelid) ORDER BY 1, 2""",
    r"\ds": "SELECT sequencename AS sequence, last_value, max_value FROM pg_sequences ORDER BY 1",
    r"\du": """SELECT rolname AS role, rolsuper AS is_superuser, rolcanlogin AS can_log_in,
        rolconnlimit AS connection_limit FROM pg_roles WHERE rolname !~ '^pg_' ORDER BY 1""",
}
DESCRIBE_TABLE = """SELECT attname AS name,
        format_type(atttypid, atttypmod) || CASE WHEN attnotnull THEN ' NOT NULL' ELSE '' END
        AS definition
    FROM pg_attribute WHERE attrelid = '{table}'::regclass AND attnum > 0 AND NOT attisdropped
    UNION ALL SELECT indexrelid::regclass::name,
        pg_get_indexdef(indexrelid) || CASE WHEN indisvalid THEN '' ELSE ' INVALID' END
    FROM pg_index WHERE indrelid = '{table}'::regclass"""


def expand_psql_command(statement: str) -> str:
    """Return SQL unchanged."""
    if not statement.startswith("\\"):
        return statement
    if match := re.fullmatch(r"\\d\+?\s+([\w.]+)", statement):
        return DESCRIBE_TABLE.format(table=match[1])
    command = statement.removesuffix("+")
    if query := QUERIES.get(r"\dt" if command == r"\d" else command):
        return query
    message = _("this is not psql: its only backslash commands are {commands}")
    raise StatementError(message.format(commands=", ".join([r"\d TABLE", *QUERIES])))
