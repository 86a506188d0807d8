"""After a reset, no query from before it holds a pool connection."""

import httpx
import pytest

from tests.support import wait_until
from tests.support.audit import AuditHelper


def count_sessions(stand, wait_event):
    query = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = $1"
    return stand.run_sql(query, wait_event)[0][0]


def count_running_reads(stand):
    query = """SELECT count(*) FROM pg_stat_activity
        WHERE state = 'active' AND query LIKE 'SELECT id, name, price, category_id, stock FROM%'"""
    return stand.run_sql(query)[0][0]


def abandon_reads(stand, client, path, count):
    for _ in range(count):
        with pytest.raises(httpx.ReadTimeout):
            client.get(path, timeout=0.2)
    wait_until(lambda: stand.get_metric("http_requests_in_progress") == count)


def test_stand_reset_ends_the_reads_that_db_delay_ms_holds(stand):
    stand.set_knobs(db_delay_ms=120_000, db_pool_timeout=120)
    abandon_reads(stand, stand.shop, "/api/products/1", 7)
    wait_until(lambda: count_running_reads(stand) == 5)
    stand.run_cli("reset")
    assert stand.shop.get("/api/products/1").status_code == 200
    wait_until(lambda: not stand.get_metric("http_requests_in_progress"))
    assert count_running_reads(stand) == 0


def test_a_client_that_still_waits_gets_its_response_when_the_delay_is_lowered(stand):
    stand.set_knobs(db_delay_ms=120_000)
    read = AuditHelper(stand).executor.submit(stand.shop.get, "/api/products/7")
    wait_until(lambda: count_running_reads(stand) == 1)
    stand.set_knobs(db_delay_ms=0)
    assert read.result().json()["name"] == "Товар 7"


def test_only_reads_without_a_client_are_cancelled_and_their_statements_end(stand):
    audit, buyer = AuditHelper(stand), stand.log_in_buyer()
    with audit.hold_locks("LOCK order_items"):
        abandon_reads(stand, buyer, "/api/orders", 4)
        waiting_read = audit.executor.submit(buyer.get, "/api/orders")
        wait_until(lambda: count_sessions(stand, "relation") == 5)

        stand.shop.post("/admin/lab/cancel-abandoned").raise_for_status()

        wait_until(lambda: count_sessions(stand, "relation") == 1)
        wait_until(lambda: len(stand.get_logs(status=499)) == 4)
        assert stand.shop.get("/api/products/1").status_code == 200
    assert len(waiting_read.result().json()) == 20
