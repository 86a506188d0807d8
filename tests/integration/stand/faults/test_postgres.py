"""Each fault has its signature in the metrics, and leaves the student's own objects alone."""

import asyncio
from contextlib import contextmanager

import asyncpg
import pytest

from servicekit.polling import wait_until
from stand.errors import StandError
from stand.faults.commands import run_sql

LIST_INDEXES = "SELECT indexdef FROM pg_indexes WHERE tablename = 'order_items' ORDER BY 1"


async def wait_for_metric(stand, condition, name, **labels):
    def read_value():
        return sum(
            sample.value
            for sample in stand.get_samples("worker")
            if sample.name == f"shop_postgres_{name}" and labels.items() <= sample.labels.items()
        )

    async def is_met():
        return condition(await asyncio.to_thread(read_value))

    assert await wait_until(is_met, timeout=60, interval=0.25), f"{name} is {read_value()}"


@contextmanager
def run_student_sql(stand, statement, cleanup):
    stand.run_sql(statement)
    try:
        yield
    finally:
        stand.run_sql(cleanup)


async def test_a_queued_migration_is_measured_while_its_table_is_blocked(stand, run_fault):
    async with run_fault("alter-table-queued"):
        await wait_for_metric(
            stand, bool, "lock_waits", object="products", mode="AccessExclusiveLock"
        )
        await wait_for_metric(stand, bool, "blocked_sessions", application="flyway")
        await wait_for_metric(
            stand,
            bool,
            "transaction_age_seconds",
            application="DBeaver",
            state="idle in transaction",
        )
    assert stand.shop.get("/api/products/1").status_code == 200


async def test_a_students_role_of_the_same_name_is_not_used_or_dropped(stand, run_fault):
    with run_student_sql(stand, "CREATE ROLE loyalty", "DROP ROLE loyalty"):
        async with run_fault("deadlocking-batch"):
            sessions = "SELECT usename FROM pg_stat_activity WHERE application_name = 'bonus-batch'"
            assert stand.run_sql(sessions)[0][0] == "loyalty_2"
        roles = stand.run_sql("SELECT rolname, rolcanlogin FROM pg_roles WHERE rolname ~ 'loyalty'")
        assert list(map(tuple, roles)) == [("loyalty", False)]


async def test_an_order_deadlocks_with_the_batch_and_keeps_its_cart(stand, run_fault):
    buyer = stand.log_in_buyer()

    async def place_failing_order():
        return (await asyncio.to_thread(buyer.place_order)).status_code == 503

    async with run_fault("deadlocking-batch"):
        assert await wait_until(place_failing_order, timeout=60)
        await wait_for_metric(stand, bool, "deadlocks_total")
    assert "40P01" in stand.get_logs(status=503)[0]["storage_error"]
    assert await wait_until(lambda: buyer.get_cart() == {1: 1}, timeout=30)


async def test_the_dropped_index_returns_beside_the_students_own(stand, run_fault):
    indexes = stand.run_sql(LIST_INDEXES)
    try:
        async with run_fault("dropped-index"):
            assert len(stand.run_sql(LIST_INDEXES)) == len(indexes) - 1
            stand.run_sql("CREATE INDEX a_repair ON order_items (order_id)")
        assert stand.run_sql(LIST_INDEXES)[1:] == indexes
        with pytest.raises(StandError, match="your index a_repair would hide this fault"):
            async with run_fault("dropped-index"):
                pass
    finally:
        stand.run_sql("DROP INDEX IF EXISTS a_repair")
    assert stand.run_sql(LIST_INDEXES) == indexes


async def test_dead_rows_change_no_product_and_are_removed_afterwards(stand, run_fault):
    select_state = "SELECT md5(string_agg(p::text, '' ORDER BY id)) FROM products p"
    select_size = "SELECT pg_relation_size('products')"
    state, size = stand.run_sql(select_state), stand.run_sql(select_size)[0][0]
    async with run_fault("old-snapshot", dead_rows=30_000):
        stand.run_sql("VACUUM products")
        await wait_for_metric(stand, lambda count: count >= 30_000, "dead_rows", table="products")
    assert stand.run_sql(select_state) == state
    assert stand.run_sql(select_size)[0][0] < 1.2 * size


async def test_no_id_is_issued_again_after_a_restart_of_the_sequence(stand, run_fault):
    buyer = stand.log_in_buyer()
    async with run_fault("sequence-exhausted", remaining_ids=1):
        first_order = buyer.place_order().raise_for_status().json()
        assert buyer.place_order().status_code == 503
        await wait_for_metric(
            stand, lambda ratio: ratio == 1, "sequence_used_ratio", sequence="order_items_id_seq"
        )
        stand.run_sql("ALTER SEQUENCE order_items_id_seq RESTART CYCLE")
    assert buyer.place_order().raise_for_status().json()["id"] > first_order["id"]
    assert not stand.run_sql("SELECT FROM pg_sequences WHERE cycle OR max_value < 2e9")


async def test_read_only_mode_restores_the_students_own_value(stand, run_fault):
    setting = "default_transaction_read_only"
    with run_student_sql(
        stand, f"ALTER SYSTEM SET {setting} = no", f"ALTER SYSTEM RESET {setting}"
    ):
        async with run_fault("writes-disabled"):
            await wait_for_metric(stand, bool, "read_only")
        assert (
            stand.run_sql("SELECT setting FROM pg_file_settings WHERE name = $1", setting)[0][0]
            == "no"
        )
    await wait_for_metric(stand, lambda value: value == 0, "read_only")


@pytest.mark.slow
async def test_psql_and_the_metrics_work_without_a_free_connection(stand, client, run_fault):
    async with run_fault("connection-hog"):
        reserved = []
        try:
            with pytest.raises(asyncpg.TooManyConnectionsError):  # noqa: PT012
                for _ in range(50):
                    reserved.append(await asyncpg.connect(stand.database_url))
            await wait_for_metric(
                stand, lambda count: count > 250, "connections", application="sales-report"
            )
            result = await asyncio.to_thread(stand.run_cli, "psql", "-Atc", "SELECT 6 * 7")
            assert result.stdout == "42\n"
            assert "uses a replication connection" in result.stderr
            await run_sql(client, None, "ALTER ROLE reporting CONNECTION LIMIT 1")
        finally:
            for connection in reserved:
                await connection.close()
    assert stand.run_cli("psql", "-Atc", "SELECT 6 * 7").stderr == ""
