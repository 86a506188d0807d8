"""`db_delay_ms` looks like a slow read in PostgreSQL's own views."""

from shop.storage.products import SELECT_PRODUCT
from tests.support import wait_until
from tests.support.audit import AuditHelper


def test_statement_statistics_show_only_the_slow_read(stand):
    stand.run_sql("SELECT pg_stat_statements_reset()")
    stand.shop.get("/api/products/1").raise_for_status()
    stand.set_knobs(db_delay_ms=200)
    for _ in range(2):
        assert stand.shop.get("/api/products/1").json()["price"] == 137
    [row] = stand.run_sql(
        "SELECT * FROM pg_stat_statements WHERE query !~ 'pg_stat_statements_reset'"
    )
    assert (row["query"], row["calls"]) == (SELECT_PRODUCT, 3)
    assert row["total_exec_time"] >= 400


def test_the_session_runs_the_read_and_has_no_sleep_event(stand):
    stand.set_knobs(db_delay_ms=120_000)
    read = AuditHelper(stand).executor.submit(stand.shop.get, "/api/products/7")
    select_session = """SELECT query, wait_event FROM pg_stat_activity
        WHERE application_name = 'shop' AND state = 'active' AND now() - query_start > '0.5 s'"""
    [session] = wait_until(lambda: stand.run_sql(select_session))
    stand.set_knobs(db_delay_ms=0)
    assert tuple(session) == (SELECT_PRODUCT, None)
    assert read.result().status_code == 200


def test_a_delayed_read_gives_the_same_rows_and_leaves_its_connection_usable(stand):
    paths = ["/api/categories", "/api/products?category_id=2&q=2&page=2", "/api/products?page=999"]
    paths += ["/api/products/5", "/api/products/999999"]
    expected = [stand.shop.get(path).json() for path in paths]
    stand.set_knobs(db_delay_ms=1, db_pool_max=1)
    assert [stand.shop.get(path).json() for path in paths] == expected
    assert stand.log_in_buyer().place_order().status_code == 201
