"""A PostgreSQL error gives a 503 with the server's message, and the shop recovers by itself."""

from contextlib import contextmanager

import pytest

from tests.support import wait_until
from tests.support.audit import AuditHelper
from tests.support.helpers import (
    get_request_telemetry,
    get_status_and_detail,
    log_in_with_cart,
    submit_order,
)

DATABASE_UNAVAILABLE = (503, "database unavailable")
NOT_READY = (503, {"unavailable": ["postgres"]})
DISCONNECT_CLIENTS = """SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity
    WHERE backend_type = 'client backend' AND pid != pg_backend_pid()"""


@contextmanager
def apply_fault(stand, statement, repair_statement):
    stand.run_sql(statement)
    try:
        yield
    finally:
        stand.run_sql(repair_statement)


@contextmanager
def override_server_setting(stand, name, value):
    """Like a role's or a database's setting, it stays on each connection opened meanwhile."""
    stand.run_sql(f"ALTER DATABASE shop SET {name} = '{value}'")
    try:
        stand.run_sql(DISCONNECT_CLIENTS)
        yield
    finally:
        with AuditHelper(stand).hold_locks(
            f"SET TRANSACTION READ WRITE; ALTER DATABASE shop RESET {name}", "COMMIT"
        ):
            pass


def get_readiness(stand):
    return get_status_and_detail(stand.shop.get("/readyz"))


def assert_order_fails(stand, buyer, kind, sqlstate):
    response = submit_order(buyer)
    assert get_status_and_detail(response) == DATABASE_UNAVAILABLE
    line, _ = get_request_telemetry(stand, response)
    assert line["storage_error"].startswith(f"postgres: {sqlstate}: ")
    assert stand.get_counter_increase("shop_storage_errors_total", server="postgres", kind=kind)
    assert stand.redis.hgetall(f"cart:{buyer.user_id}") == {str(buyer.user_id): "1"}


def assert_shop_recovers(stand, buyer):
    wait_until(lambda: get_readiness(stand) == (200, None))
    wait_until(lambda: submit_order(buyer).status_code == 201)
    assert not stand.get_logs(status=500)
    assert not stand.get_logs("worker", level="ERROR")


@pytest.mark.parametrize(
    ("statement", "repair_statement", "sqlstate"),
    [
        ("ALTER TABLE orders RENAME TO orders2", "ALTER TABLE orders2 RENAME TO orders", "42P01"),
        (
            "ALTER TABLE products RENAME stock TO n",
            "ALTER TABLE products RENAME n TO stock",
            "42703",
        ),
    ],
    ids=["missing table", "missing column"],
)
def test_a_broken_schema_fails_orders_and_readiness(stand, statement, repair_statement, sqlstate):
    buyer = log_in_with_cart(stand)
    with apply_fault(stand, statement, repair_statement):
        assert_order_fails(stand, buyer, "schema", sqlstate)
        assert get_readiness(stand) == NOT_READY
    assert_shop_recovers(stand, buyer)


@pytest.mark.parametrize(
    ("sqlstate", "kind"),
    [("53100", "resources"), ("40P01", "locks"), ("42501", "credentials"), ("XX001", "other")],
)
def test_any_error_inside_the_transaction_is_a_503_and_keeps_the_cart(stand, sqlstate, kind):
    buyer = log_in_with_cart(stand)
    create_function = f"""CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN RAISE SQLSTATE ''{sqlstate}''; END'"""
    with apply_fault(stand, create_function, "DROP FUNCTION fail CASCADE"):
        stand.run_sql("CREATE TRIGGER fail BEFORE INSERT ON orders EXECUTE FUNCTION fail()")
        assert_order_fails(stand, buyer, kind, sqlstate)
    assert_shop_recovers(stand, buyer)


def test_a_read_only_server_serves_the_catalogue_but_is_not_ready(stand):
    buyer = log_in_with_cart(stand)
    with override_server_setting(stand, "default_transaction_read_only", "on"):
        assert_order_fails(stand, buyer, "failover", "25006")
        assert get_readiness(stand) == NOT_READY
        assert stand.shop.get("/api/products/1").status_code == 200
    assert_shop_recovers(stand, buyer)


@pytest.mark.parametrize(
    ("setting", "sqlstate"), [("lock_timeout", "55P03"), ("statement_timeout", "57014")]
)
def test_a_timeout_on_a_lock_is_a_503(stand, setting, sqlstate):
    buyer = log_in_with_cart(stand)
    with (
        override_server_setting(stand, setting, "1500ms"),
        AuditHelper(stand).hold_locks("SELECT FROM products WHERE id = 1 FOR UPDATE"),
    ):
        assert_order_fails(stand, buyer, "locks", sqlstate)
    stand.run_sql(DISCONNECT_CLIENTS)  # the setting must not remain for the next test
    assert_shop_recovers(stand, buyer)


def test_rejected_credentials_are_a_503_until_the_role_is_repaired(stand):
    buyer = log_in_with_cart(stand)
    # The open transaction repairs the role, because no new connection can be made.
    fault = f"ALTER ROLE shop NOLOGIN; COMMIT; BEGIN; {DISCONNECT_CLIENTS}"
    with AuditHelper(stand).hold_locks(fault, "ALTER ROLE shop LOGIN; COMMIT"):
        response, readiness = submit_order(buyer), get_readiness(stand)
    assert (get_status_and_detail(response), readiness) == (DATABASE_UNAVAILABLE, NOT_READY)
    assert (
        "is not permitted to log in" in get_request_telemetry(stand, response)[0]["storage_error"]
    )
    assert_shop_recovers(stand, buyer)


@pytest.mark.parametrize(
    ("column", "new_type", "old_type"),
    [("stock", "bigint", "integer"), ("price", "numeric(12, 2)", "numeric(18, 2)")],
)
def test_a_changed_column_type_fails_no_request(stand, column, new_type, old_type):
    stand.set_knobs(db_pool_max=1)
    assert stand.log_in_buyer().place_order().status_code == 201  # prepares the statements
    buyer, alter = log_in_with_cart(stand), f"ALTER TABLE products ALTER {column} TYPE "
    with apply_fault(stand, alter + new_type, alter + old_type):
        assert submit_order(buyer).status_code == 201
    assert buyer.place_order().status_code == 201
