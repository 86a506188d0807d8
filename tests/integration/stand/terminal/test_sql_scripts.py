import asyncio

import pytest

from servicekit.polling import wait_until
from stand.console.terminal.owner_statements import MAX_INDEX_COUNT
from stand.console.terminal.runner import MAX_RUNNING_COUNT
from stand.console.ui.views.terminal import EXAMPLES
from stand.errors import StandError
from tests.support.terminal import Terminal

SELECT_RUNNING = "SELECT FROM pg_stat_activity WHERE application_name = 'console' AND query ~ $1"


async def wait_for_session_count(stand, query_pattern, count):
    assert await wait_until(
        lambda: len(stand.run_sql(SELECT_RUNNING, query_pattern)) == count, timeout=30
    )


async def test_statements_share_a_session_and_stop_at_an_error(terminal):
    results = await terminal.runner.run_script(
        "sql",
        """SET timezone = 'Asia/Tokyo';
        SELECT 'a;б' AS text, NULL AS nothing, 1.50 AS price, to_timestamp(0) AS time;
        SELECT nam FROM categories; SELECT 1""",
    )
    assert [result.status for result in results] == ["SET", "SELECT 1", ""]
    assert results[1].columns == ["text", "nothing", "price", "time"]
    assert results[1].rows == [["a;б", None, "1.50", "1970-01-01 09:00:00+09"]]
    assert results[2].error["code"] == "42703"
    assert "categories.name" in results[2].error["hint"]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("SELECT DISTINCT usename, query FROM pg_stat_activity", "pgqueuer"),
        ("SELECT mode, pg_blocking_pids(pid) FROM pg_locks", "AccessShareLock"),
        ("SELECT source, sourcefile FROM pg_settings WHERE name = 'timezone_abbreviations'", "def"),
        ("SHOW data_directory", "cluster"),
        ("SELECT count(*) FROM pg_replication_slots, pg_stat_replication_slots", "0"),
        ("SELECT pg_stat_statements_reset(0, 0, 1)", "SELECT 1"),
        ("VACUUM VERBOSE categories", "tuples: 0 removed"),
        ("SELECT total FROM orders JOIN order_items ON order_id = orders.id LIMIT 1", "SELECT 1"),
        ("COPY (SELECT 1, 2) TO STDOUT WITH CSV", "1,2"),
        ("stand psql -c 'SELECT id, status\n FROM pgqueuer LIMIT 0'", "status"),
        (r"\d order_items", "order_items_order_id_idx"),
        (r"\dt", "products"),
        (r"\di+", "orders_pkey"),
        (r"\ds", "9223372036854775807"),
        (r"\du", "stand_console"),
    ],
)
async def test_a_diagnostic_works(terminal, script, expected):
    result = await terminal.run_script(script)
    assert expected in repr([result.columns, result.rows, result.notices, result.status])


async def test_every_example_works(terminal):
    for language, examples in EXAMPLES.items():
        for script in examples.values():
            assert (await terminal.run_script(script, language)).rows


async def test_another_backslash_command_gets_an_explanation(terminal):
    assert "not psql" in (await terminal.get_error(r"\! id"))["message"]


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "EUC_TW", "MULE_INTERNAL"])
async def test_an_encoding_that_cannot_carry_the_text_is_an_error(terminal, encoding):
    results = await terminal.runner.run_script("sql", f"SET NAMES '{encoding}'; SELECT '🛒'")
    assert results[-1].error["message"]


async def test_an_open_transaction_is_rolled_back(stand, terminal):
    result = await terminal.run_script("BEGIN; LOCK categories")
    assert "rolled back" in result.notices[0]
    await wait_for_session_count(stand, "LOCK", 0)
    error = await terminal.get_error("BEGIN; CREATE INDEX ON categories (name)")
    assert "cannot run in a transaction" in error["message"]


async def test_a_table_has_a_limited_number_of_indexes(terminal):
    names = [f"extra_{number}" for number in range(MAX_INDEX_COUNT - 1)]
    try:
        for name in names:
            await terminal.run_script(f"CREATE INDEX {name} ON categories(name DESC) INCLUDE (id)")
        error = await terminal.get_error("CREATE INDEX ON categories (name)")
        assert f"up to {MAX_INDEX_COUNT} indexes" in error["hint"]
    finally:
        await terminal.run_script(";".join(f"DROP INDEX IF EXISTS {name}" for name in names))
    assert "extra" not in repr((await terminal.run_script(r"\d categories")).rows)


async def test_a_repair_has_the_scripts_lock_timeout_and_can_be_cancelled(stand, terminal):
    unlock, cancel = asyncio.Event(), asyncio.Event()
    run_script = terminal.runner.run_script
    lock = asyncio.create_task(
        run_script("sql", "BEGIN; LOCK categories; SELECT pg_sleep(100)", unlock)
    )
    await wait_for_session_count(stand, "pg_sleep", 1)
    create_index = "CREATE INDEX blocked ON categories (name)"
    error = await terminal.get_error(f"SET lock_timeout = '10ms'; {create_index}")
    assert "lock timeout" in error["message"]

    blocked = asyncio.create_task(run_script("sql", create_index, cancel))
    await wait_for_session_count(stand, "create index", 1)
    cancel.set()
    assert "cancelled" in (await blocked)[-1].error["message"]
    await wait_for_session_count(stand, "create index", 0)
    unlock.set()
    assert [result.status for result in await lock] == ["BEGIN", "LOCK TABLE", ""]
    await wait_for_session_count(stand, "pg_sleep", 0)
    assert not stand.run_sql("SELECT FROM pg_class WHERE relname = 'blocked'")


async def test_rows_beyond_the_limit_are_only_counted(terminal):
    result = await terminal.run_script("SELECT generate_series(1, 2000)")
    assert (len(result.rows), result.row_count) == (500, 2000)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("SELECT generate_series(1, 1e12) AS heavy", "output exceeds 512 KiB"),
        ("SELECT repeat('x', 20000000) AS heavy", "output exceeds 512 KiB"),
        (  # 800 MB, if nothing stops it
            """SET work_mem = '1TB'; SELECT count(*), pg_sleep(30) AS heavy
            FROM (SELECT repeat('x', 100000) || n FROM generate_series(1, 8000) n
                ORDER BY 1) rows""",
            "over 256 MiB",
        ),
        ("SELECT count(*) AS heavy FROM generate_series(1, 40000000)", "temp_file_limit"),
    ],
)
async def test_a_heavy_statement_is_stopped(stand, terminal, script, expected):
    assert expected in (await terminal.get_error(script))["message"]
    await wait_for_session_count(stand, "heavy", 0)


async def test_running_scripts_are_limited_in_number_and_time(stand):
    terminal = Terminal(stand, timeout_seconds=3)
    script = "SET statement_timeout = 0; SELECT pg_sleep(100)"
    tasks = [asyncio.create_task(terminal.get_error(script)) for _ in range(MAX_RUNNING_COUNT)]
    await asyncio.sleep(0)
    with pytest.raises(StandError, match="3 scripts are already running"):
        await terminal.run_script("SELECT 1")
    for error in await asyncio.gather(*tasks):
        assert "did not finish in 3 s" in error["message"]
    await wait_for_session_count(stand, "pg_sleep", 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("service", "language", "script"), [("postgres", "sql", "SELECT 1"), ("redis", "redis", "PING")]
)
async def test_a_script_works_again_after_a_restart(stand, terminal, service, language, script):
    await terminal.run_script(script, language)
    stand.runtime.kill_service(service)
    error = await terminal.get_error(script, language)
    assert error["message"] == "the connection to the server failed"
    stand.runtime.start_services(service)
    await terminal.run_script(script, language)
