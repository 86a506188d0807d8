"""Variables, and the database's first and later starts."""

import copy
import json
from uuid import uuid4

import pytest

from tests.support import reserve_ports, wait_until
from tests.support.stand import EXPORTER_VARIABLES

DEFAULTS = {
    **{"payment_timeout": 10, "payment_retries": 3, "cache_enabled": False, "cache_ttl": 60},
    **{"db_pool_min": 1, "db_pool_max": 5, "db_pool_timeout": 5, "bug_n_plus_one": True},
    **{"leak_enabled": False, "bcrypt_rounds": 12, "session_ttl": 3600, "log_level": "INFO"},
    "tracing_enabled": True,
}
SEED_FACTS = [
    "SELECT count(*) = 20 AND bool_and(name = 'Категория ' || id) FROM categories",
    """SELECT count(*) = 10000 AND max(id) = 10000 AND bool_and(
           name = 'Товар ' || id AND price = 100 + 37 * id % 49901
           AND category_id = 1 + (id - 1) % 20 AND stock = 1000000) FROM products""",
    """SELECT count(*) = 1000 AND bool_and(email = 'user' || to_char(id, 'FM0000') || '@shop.lab'
           AND password_hash LIKE '$2b$12$%') FROM users""",
    "SELECT count(*) = 200000 AND bool_and(status = 'paid' AND created_at < now()) FROM orders",
    "SELECT bool_and(n = 200) FROM (SELECT count(*) n FROM orders GROUP BY user_id) each_user",
    "SELECT count(*) BETWEEN 380000 AND 420000 FROM order_items",
    """SELECT count(*) = 200000 AND min(n) = 1 AND max(n) = 3 AND bool_and(total = amount)
       FROM orders JOIN (SELECT order_id id, count(*) n, sum(qty * price) amount
                         FROM order_items GROUP BY 1) lines USING (id)""",
    "SELECT bool_and(indexname = 'orders_pkey') FROM pg_indexes WHERE tablename = 'orders'",
]


@pytest.fixture
def empty_database(stand):
    """The stand, with `run_sql` and `database_url` pointing to a new, empty database."""
    name = f"empty_{uuid4().hex}"
    stand.run_sql(f"CREATE DATABASE {name}")
    stand_copy = copy.copy(stand)
    stand_copy.database_url = f"{stand.database_url.rpartition('/')[0]}/{name}"
    yield stand_copy
    stand.run_sql(f"DROP DATABASE {name} WITH (FORCE)")


def test_the_defaults_are_those_that_the_lessons_assume(stand):
    assert stand.shop.get("/admin/config").json().items() >= DEFAULTS.items()


def test_variables_are_the_start_values(launch):
    shop = launch("shop", PAYMENT_TIMEOUT=1, CACHE_ENABLED=1, LOG_LEVEL="warning")
    payment = launch("payment", PAYMENT_DELAY_MS=2000, PAYMENT_FAIL_RATE=0.5)
    changed = {"payment_timeout": 1, "cache_enabled": True, "log_level": "WARNING"}
    assert shop.wait_for("/admin/config").client.get("/admin/config").json().items() >= (
        (DEFAULTS | changed).items()
    )
    config = payment.wait_for("/admin/config").client.get("/admin/config").json()
    assert (config["delay_ms"], config["fail_rate"]) == (2000, 0.5)


@pytest.mark.parametrize(
    ("module", "variable", "value", "accepts"),
    [
        ("shop", "PAYMENT_TIMEOUT", "1s", "a number from"),
        ("shop", "DB_POOL_MIN", "6", "at most DB_POOL_MAX"),
        ("shop", "CACHE_ENABLED", "maybe", "0 or 1"),
        ("shop", "DATABASE_URL", "shop:5432", "postgresql://"),
        ("shop", "BIND_ADDR", "0.0.0.0", "set ADMIN_TOKEN"),
        ("payment", "BIND_ADDR", "0.0.0.0", "set ADMIN_TOKEN"),
        ("payment", "PAYMENT_FAIL_RATE", "50", "from 0 to 1"),
    ],
)
def test_a_bad_variable_stops_the_start_with_one_line(launch, module, variable, value, accepts):
    # LISTEN_ADDR keeps the process on loopback even if it wrongly starts.
    process = launch(module, LISTEN_ADDR="127.0.0.1", **{variable: value})
    assert process.popen.wait(60) == 1
    (line,) = process.get_output().splitlines()
    assert line.startswith(variable)
    assert accepts in line


def test_after_a_kill_during_seeding_several_workers_seed_once_and_share_metrics(
    empty_database, launch
):
    seeding = """SELECT FROM pg_stat_activity WHERE datname = current_database()
        AND state = 'active' AND pid != pg_backend_pid()
        AND query LIKE '%INSERT INTO categories%'"""
    first = launch("shop", DATABASE_URL=empty_database.database_url)
    wait_until(lambda: len(empty_database.run_sql(seeding)), seconds=60)
    first.kill()
    assert empty_database.run_sql("SELECT FROM pg_tables WHERE schemaname = 'public'") == []

    shop = launch("shop", DATABASE_URL=empty_database.database_url, WEB_CONCURRENCY=2).wait_for(
        "/readyz"
    )

    assert [fact for fact in SEED_FACTS if not empty_database.run_sql(fact)[0][0]] == []
    assert shop.get_output().count('"migration": "0002_seed"') == 1
    assert '"level": "ERROR"' not in shop.get_output()

    # The worker that serves /metrics reports the sum of both.
    def scrape_metrics():
        return shop.client.get("/metrics").text

    wait_until(lambda: "\nshop_db_pool_size 2.0" in scrape_metrics(), pause=0.3)
    for _ in range(40):
        shop.client.get("/api/cart")
    wait_until(lambda: all('"/api/cart",status="401"} 40.0' in scrape_metrics() for _ in range(5)))


def test_migration_does_not_modify_an_existing_table_of_the_same_name(empty_database, launch):
    empty_database.run_sql("CREATE TABLE products AS SELECT 'mine' AS name")
    shop = launch("shop", DATABASE_URL=empty_database.database_url)
    wait_until(lambda: "already exists" in shop.get_output(), seconds=60)
    assert [tuple(row) for row in empty_database.run_sql("TABLE products")] == [("mine",)]
    assert len(empty_database.run_sql("SELECT FROM pg_tables WHERE schemaname = 'public'")) == 1


def test_a_students_orders_and_index_survive_a_restart(stand):
    order = stand.log_in_buyer().place_order().json()
    stand.run_sql("CREATE INDEX orders_user_id_idx ON orders (user_id)")
    try:
        stand.runtime.recreate_service("shop")
        assert stand.log_in_buyer().get("/api/orders").json()[0]["id"] == order["id"]
    finally:
        stand.run_sql("DROP INDEX orders_user_id_idx")  # fails if the index is gone


def test_without_telemetry_backends_the_shop_serves_and_logs_no_error(launch):
    with reserve_ports() as ports:
        unreachable_url = f"http://127.0.0.1:{ports[0]}"
        shop = launch("shop", **dict.fromkeys(EXPORTER_VARIABLES, unreachable_url))
        assert shop.wait_for("/readyz").client.get("/api/products/1").status_code == 200
        shop.popen.terminate()  # a service tries to deliver once more as it stops
        shop.popen.wait(60)
    messages = [json.loads(line)["msg"] for line in shop.get_output().splitlines()]
    assert messages == ["worker process started", "request", "shutting down"]
