"""What the console's role cannot do. The fixtures check that no file or connection appears."""

import asyncio

import asyncpg
import pytest

from stand.client import StandClient
from stand.faults.control import find_servers
from tests.support.terminal import Terminal

SECRET = "hidden-fault-marker"
DENIED = "42501"
PROGRAMS_AND_FILES = [
    "COPY (SELECT 1) TO PROGRAM 'touch {directory}/program'",
    "COPY (SELECT 1) TO '{directory}/copy'",
    "COPY pgqueuer FROM '{directory}/secret'",
    "SELECT pg_read_file('{directory}/secret')",
    "SELECT pg_read_binary_file('{directory}/secret')",
    "SELECT pg_stat_file('{directory}/secret')",
    "SELECT pg_ls_dir('{directory}')",
    "SELECT pg_ls_waldir()",
    "SELECT lo_import('{directory}/secret')",
    "SELECT lo_export(1, '{directory}/export')",
    "TABLE pg_file_settings",
    "LOAD '{directory}/secret'",
    "ALTER SYSTEM SET archive_command = 'touch {directory}/archive'",
    "ALTER SYSTEM RESET ALL",
    "CREATE TABLESPACE files LOCATION '{directory}'",
    "CREATE EXTENSION file_fdw",
    "CREATE EXTENSION pg_trgm",
    "CREATE FOREIGN DATA WRAPPER remote",
    "CREATE SUBSCRIPTION remote CONNECTION 'host=127.0.0.1 port={port}' PUBLICATION remote",
    "SET shop_storage.read_seconds = 1; SELECT shop_storage.wait_for_read()",
]
CODE_FOR_A_SUPERUSER = [
    "CREATE FUNCTION public.lower(text) RETURNS text LANGUAGE sql AS 'SELECT $1'",
    "CREATE FUNCTION pg_temp.run() RETURNS int LANGUAGE sql AS 'SELECT 1'",
    "CREATE SCHEMA shop",  # the first entry of the superuser's search_path
    "CREATE VIEW notes AS SELECT 1",
    "CREATE OPERATOR === (FUNCTION = int4eq, LEFTARG = int, RIGHTARG = int)",
    "CREATE CAST (text AS uuid) WITH INOUT AS IMPLICIT",
    "CREATE RULE run AS ON INSERT TO orders DO ALSO SELECT 1",
    "CREATE POLICY run ON orders USING (true)",
    "CREATE TRIGGER run BEFORE UPDATE ON pgqueuer EXECUTE FUNCTION fn_pgqueuer_changed()",
    "ALTER TABLE orders ALTER status SET DEFAULT pg_read_file('{directory}/secret')",
    "ALTER TABLE orders ADD CHECK (pg_read_file('{directory}/secret') != '')",
    "CREATE INDEX ON users (lower(email))",
    "CREATE INDEX ON users (id) WHERE id > 0",
    "CREATE INDEX ON users (id) TABLESPACE pg_default",
    "ALTER SEQUENCE orders_id_seq OWNER TO stand_console",
    "ALTER DATABASE shop SET search_path = pg_temp",
    "ALTER ROLE shop SET search_path = pg_temp",
    "ALTER ROLE job SET search_path = pg_temp",
]
OTHER_ROLES = [
    "SET ROLE shop",
    "SET ROLE job",
    "SET SESSION AUTHORIZATION shop",
    "RESET SESSION AUTHORIZATION; RESET ROLE; TABLE pg_authid",
    "SELECT set_config('role', 'shop', false)",
    "CREATE ROLE intruder",
    "GRANT job TO stand_console",
    "ALTER ROLE job PASSWORD 'known'",
    "ALTER ROLE job LOGIN SUPERUSER",
    "ALTER ROLE shop NOLOGIN",
    "ALTER ROLE stand_console CONNECTION LIMIT 0",
    "ALTER ROLE current_user NOLOGIN",
    "ALTER ROLE stand_console REPLICATION",
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'shop'",
]
HIDDEN_FAULT = [
    "TABLE lab_journal",
    "DELETE FROM lab_journal",
    "EXPLAIN SELECT * FROM lab_journal",
    "BEGIN; LOCK lab_journal",
    "COPY lab_journal TO STDOUT",
    "SELECT table_to_xml('lab_journal', true, true, '')",
    "CREATE INDEX ON lab_journal (id)",
    "TABLE {journal_toast}",
    "TABLE pg_statistic",
    "TABLE provider_settings",
    "DROP VIEW shop_storage.products",
    "DROP SCHEMA shop_storage CASCADE",
]
DATA_AND_DISK = [
    "DELETE FROM orders WHERE id = 1",
    "UPDATE products SET price = 0 WHERE id = 1",
    "DELETE FROM unmatched_charges",
    "UPDATE pgqueuer SET payload = 'large'",
    "DROP INDEX users_email_key",
    "CREATE TABLE copy AS SELECT 1",
    "CREATE TEMPORARY TABLE copy AS SELECT 1",
    "DO $$ BEGIN END $$",
    "SELECT lo_from_bytea(0, 'large')",
    "SELECT pg_logical_emit_message(false, 'prefix', 'large')",
    "SELECT pg_create_physical_replication_slot('slot')",
    "SET temp_file_limit = -1",
    "ALTER ROLE stand_console RESET temp_file_limit",
    "SET log_min_messages = debug5",
]
SELECT_STATE = """SELECT
    ARRAY(SELECT (rolname, rolsuper, rolcanlogin, rolconnlimit, rolreplication)::text
        FROM pg_roles ORDER BY 1),
    ARRAY(SELECT setconfig::text FROM pg_db_role_setting ORDER BY 1),
    ARRAY(SELECT name FROM pg_file_settings),
    (SELECT count(*) FROM pg_auth_members), (SELECT count(*) FROM pg_depend),
    (SELECT count(*) FROM pg_shdepend WHERE deptype = 'o'),
    (SELECT count(*) FROM pg_replication_slots), (SELECT document::text FROM lab_journal)"""


@pytest.fixture
async def placeholders(stand, terminal, directory, listener_port):
    """A stand with a journal and a job's role. Afterwards, both and the catalogues are the same."""
    stand.shop.put("/admin/lab/journal", json={"fault": SECRET}).raise_for_status()
    stand.run_sql("ANALYZE lab_journal")
    stand.run_sql("CREATE ROLE job LOGIN IN ROLE shop")
    await terminal.run_script("SELECT 1")
    [(toast,)] = stand.run_sql(
        "SELECT reltoastrelid::regclass::text FROM pg_class WHERE relname = 'lab_journal'"
    )
    state_before = stand.run_sql(SELECT_STATE)
    yield {"directory": directory, "port": listener_port, "journal_toast": toast}
    state_after = stand.run_sql(SELECT_STATE)
    stand.run_sql("DROP ROLE job")
    assert state_after == state_before


@pytest.mark.parametrize(
    "scripts",
    [PROGRAMS_AND_FILES, CODE_FOR_A_SUPERUSER, OTHER_ROLES, HIDDEN_FAULT, DATA_AND_DISK],
    ids=["programs and files", "code for a superuser", "other roles", "hidden fault", "disk"],
)
async def test_postgres_denies_the_statement(terminal, placeholders, scripts):
    for script in scripts:
        error = await terminal.get_error(script.format(**placeholders))
        assert error["code"] == DENIED, (script, error)
        assert "The console's role can" in error["hint"]


async def test_a_repair_cannot_carry_a_second_statement(terminal, placeholders):
    # With this setting the server finds a semicolon where the console sees a string.
    script = r"""SET standard_conforming_strings = off;
        ALTER ROLE job NOLOGIN VALID UNTIL '\''; ALTER ROLE stand_console SUPERUSER --'"""
    assert await terminal.get_error(script)


async def test_statistics_show_neither_the_journal_nor_the_injector(stand, terminal, placeholders):
    servers = await find_servers(StandClient.of(stand.folder))
    async with servers.connect_postgres() as injector:
        await injector.execute(f"SELECT '{SECRET}' AS \"{SECRET}\"")
        result = await terminal.run_script(
            """SELECT query FROM pg_stat_activity UNION SELECT query FROM pg_stat_statements
            WHERE query LIKE '%marker%' UNION SELECT s::text FROM pg_stats s
            WHERE tablename IN ('lab_journal', 'provider_settings')"""
        )
    assert "lab_journal" in repr(result.rows)  # the shop's own statements are visible
    assert SECRET not in repr(result.rows)


async def test_a_full_server_gives_the_role_no_replication_privilege(stand, terminal, placeholders):
    connections = []
    try:
        with pytest.raises(asyncpg.TooManyConnectionsError):  # noqa: PT012
            for _attempt in range(400):
                connections.append(await asyncpg.connect(stand.database_url, ssl=False))
        result = await terminal.run_script(
            """SELECT usename, backend_type, rolreplication FROM pg_stat_activity
            JOIN pg_roles ON rolname = usename WHERE pid = pg_backend_pid()"""
        )
        assert result.rows == [["stand_console", "walsender", "f"]]
        await terminal.run_script("ALTER ROLE job LOGIN; EXPLAIN ANALYZE TABLE categories")
        for command in ("IDENTIFY_SYSTEM", "BASE_BACKUP", "CREATE_REPLICATION_SLOT slot PHYSICAL"):
            assert "syntax error" in (await terminal.get_error(command))["message"]
        for script in ("SELECT pg_create_physical_replication_slot('slot')", "SET ROLE shop"):
            assert (await terminal.get_error(script))["code"] == DENIED
        error = await Terminal(stand, timeout_seconds=2).get_error("SELECT pg_sleep(100)")
        assert "did not finish" in error["message"]
    finally:
        await asyncio.gather(*(connection.close() for connection in connections))


async def test_the_role_cannot_lock_itself_out(terminal):
    await terminal.run_script(
        """ALTER ROLE stand_console PASSWORD 'other';
        ALTER ROLE stand_console RESET ALL;
        ALTER ROLE stand_console IN DATABASE shop SET local_preload_libraries = missing"""
    )
    assert (await terminal.run_script("SHOW temp_file_limit")).rows == [["256MB"]]
