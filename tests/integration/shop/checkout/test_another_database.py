"""The shop starts on a database that was replaced with one of an older schema."""

import asyncio

import asyncpg
import pytest

from shop.storage.migrate import MIGRATIONS
from tests.support import wait_until
from tests.support.audit import REPAIR_KNOBS, AuditHelper

OTHER_CONNECTIONS = "backend_type = 'client backend' AND pid != pg_backend_pid()"
STUDENT_CHANGES = """
    CREATE INDEX orders_user_id_idx ON orders (user_id);
    INSERT INTO orders (user_id, status, total) VALUES (1, 'paid', 274);
    INSERT INTO order_items (order_id, product_id, qty, price) VALUES (200001, 1, 2, 137);
    UPDATE products SET stock = stock - 2 WHERE id = 1"""


async def replace_with_the_first_schema(url):
    connection = await asyncpg.connect(url)
    async with connection.transaction():
        await connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        await connection.execute("CREATE TABLE schema_migrations (name text PRIMARY KEY)")
        for migration in MIGRATIONS[:2]:
            await connection.execute(migration.read_text(encoding="utf-8"))
            await connection.execute("INSERT INTO schema_migrations VALUES ($1)", migration.stem)
        await connection.execute(STUDENT_CHANGES)
    await connection.close()


@pytest.mark.slow
def test_an_older_database_is_migrated_in_place_and_is_isolated_from_earlier_charges(start_stand):
    stand = start_stand()
    AuditHelper(stand).set_knobs(checkout_mode="queue", **REPAIR_KNOBS)
    old_ids = [stand.log_in_buyer(user).place_order(5).json()["id"] for user in (1, 2, 3)]
    wait_until(lambda: stand.get_counter_increase("payment_charges_total", "payment") == 3)

    stand.runtime.kill_service("shop")
    stand.runtime.pause_service("worker")  # the same process then uses the new database
    stand.run_sql(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE " + OTHER_CONNECTIONS
    )
    asyncio.run(replace_with_the_first_schema(stand.database_url))
    stand.runtime.start_services("shop")
    stand.runtime.resume_service("worker")

    assert stand.run_sql("SELECT FROM pg_indexes WHERE indexname = 'orders_user_id_idx'")
    buyer, audit = stand.log_in_buyer(1), AuditHelper(stand)
    assert buyer.get("/api/orders/200001").json()["total"] == 274
    # The same id and key, for another amount.
    assert buyer.place_order(9).json()["id"] == old_ids[1]
    assert audit.wait_until_balanced() == 1
    wait_until(lambda: stand.run_sql("SELECT FROM order_payments"))
    assert audit.get_ledger_counts(old_ids[1]) == (1, 0)
    assert stand.get_counter_increase("payment_refunds_total", "payment") == 0
