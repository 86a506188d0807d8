import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stand.console.terminal.owner_statements import parse_owner_statement
from stand.console.terminal.runner import ScriptRunner
from stand.console.terminal.scripts import split_sql_script
from stand.errors import StandError

STATEMENTS = [
    "SELECT 1",
    "SELECT 'a;b', 'it''s; --'",
    r"SELECT E'\';', e'\\'",
    r"SELECT date'\'",
    'SELECT 1 AS "a;""b"',
    "SELECT $$;$$, $tag$ $$; $tag$",
    "SELECT price$usd$ FROM prices",
    r"\d orders",
]
SEPARATORS = [";", ";;\r\n", "; -- it's; a comment\n", "; /* a /* nested */ ; comment */"]
REPAIRS = [
    "CREATE INDEX CONCURRENTLY ON order_items (order_id)",
    "create index if not exists by_user on public.orders using btree(user_id,id desc)",
    "DROP INDEX CONCURRENTLY IF EXISTS by_user",
    "ALTER SEQUENCE order_items_id_seq\n  NO MAXVALUE NO CYCLE",
    "ALTER USER reporting_2 WITH LOGIN CONNECTION LIMIT -1",
]


@settings(derandomize=True)
@given(st.lists(st.tuples(st.sampled_from(STATEMENTS), st.sampled_from(SEPARATORS))))
def test_a_script_is_split_into_its_statements(pairs):
    script = "".join(statement + separator for statement, separator in pairs)
    assert split_sql_script(script) == [statement for statement, _separator in pairs]


@pytest.mark.parametrize("statement", REPAIRS)
def test_a_repair_has_a_form_only_without_quotes_and_operators(statement):
    assert parse_owner_statement(statement)
    for index in range(len(statement) + 1):
        for insertion in (*"';\"$\\*+:|&я\0", "--", "/**/", "(f())", " superuser "):
            changed = statement[:index] + insertion + statement[index:]
            if parse_owner_statement(changed):
                assert re.match(r"(?i).* index .*superuser", changed)  # an index's name


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (" -- nothing\n;", "from 1 to 50 statements, got 0"),
        ("SELECT 1;" * 51, "from 1 to 50 statements, got 51"),
        ("x" * 10_001, "at most 10000 characters, got 10001"),
        ("SELECT '\0'", "NUL"),
        ("SELECT '\ud800'", "invalid Unicode"),
        ("SELECT 1 /* /* */", "unclosed comment"),
    ],
    ids=["empty", "statement count", "length", "NUL", "surrogate", "comment"],
)
async def test_an_invalid_script_is_refused_without_a_connection(script, message):
    with pytest.raises(StandError, match=message):
        await ScriptRunner(client=None).run_script("sql", script)
