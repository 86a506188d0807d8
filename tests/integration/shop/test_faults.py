"""The shop's own faults, and the pool timeout that they lead to."""

import pytest

from tests.support.helpers import (
    block_orders_at_payment,
    get_request_telemetry,
    get_status_and_detail,
)


@pytest.mark.proves("bug_n_plus_one")
def test_the_order_history_takes_21_statements_with_the_bug_and_2_without(stand):
    buyer = stand.log_in_buyer(600)

    def count_statements():
        _, names = get_request_telemetry(stand, buyer.get("/api/orders"))
        return names.count("SELECT")

    assert count_statements() == 21
    stand.set_knobs(bug_n_plus_one=False)
    assert count_statements() == 2


@pytest.mark.slow
@pytest.mark.proves("leak_enabled")
def test_the_leak_keeps_10_kib_per_request(stand):
    def send_requests(count):
        for _ in range(count):
            stand.shop.get("/api/cart")
        return stand.get_metric("process_resident_memory_bytes")

    stand.runtime.bounce_service("shop")  # an old process would first reuse its free memory
    stand.set_knobs(leak_enabled=True, tracing_enabled=False)
    before = send_requests(200)
    assert send_requests(1000) - before > 0.7 * 1000 * 10 * 1024


@pytest.mark.proves("db_pool_timeout")
def test_a_request_waits_db_pool_timeout_for_a_connection(stand):
    stand.set_knobs(db_pool_max=1)
    with block_orders_at_payment(stand, 1):
        stand.set_knobs(db_pool_timeout=6)  # above the default, so that a lower bound proves it
        response = stand.shop.get("/api/products/1")
    assert get_status_and_detail(response) == (503, "database pool timeout")
    assert response.elapsed.total_seconds() > 5.9
