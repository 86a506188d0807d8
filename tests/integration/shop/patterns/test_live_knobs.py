import pytest

from tests.support import wait_until
from tests.support.helpers import (
    block_orders_at_payment,
    count_payment_attempts,
    get_request_telemetry,
    get_status_and_detail,
    log_in_with_cart,
    submit_order,
)


def get_config(client):
    return client.get("/admin/config").json()


@pytest.mark.parametrize(
    ("service", "change", "message"),
    [
        ("shop", {"cache_ttl": 5, "retry_budgte": 0.1}, "did you mean retry_budget?"),
        ("shop", {"cache_ttl": 5, "retry_budget": 2}, "retry_budget"),
        ("shop", {"cache_ttl": 5, "retry_jitter": "some"}, "decorrelated"),
        ("shop", {"cache_ttl": 5, "db_pool_min": 9}, "DB_POOL_MAX"),
        ("shop", {"bulkhead_orders": 1, "bulkhead_vip": 2}, "BULKHEAD_ORDERS"),
        ("payment", {"delay_ms": 5, "failrate": 1}, "did you mean fail_rate?"),
        ("payment", {"delay_ms": 5, "fail_rate": "often"}, "fail_rate"),
    ],
)
def test_a_bad_change_is_named_and_changes_nothing(stand, service, change, message):
    client = stand.get_client(service)
    before = get_config(client)
    response = client.post("/admin/config", json=change)
    assert response.status_code == 422
    assert message in response.json()["detail"][0]["msg"]
    assert get_config(client) == before


@pytest.mark.parametrize(("service", "key"), [("shop", "db_delay_ms"), ("payment", "slow_ms")])
def test_a_change_is_logged_exported_and_undone_by_delete(stand, service, key):
    client = stand.get_client(service)
    start = get_config(client)
    assert client.post("/admin/config", json={key: 7}).json() == start | {key: 7}
    assert client.post("/admin/config", json={key: None}).json()[key] == 7
    assert stand.get_metric("knob_value", service, key=key) == 7
    wait_until(lambda: stand.get_logs(service, msg="knob changed", key=key, old=start[key], new=7))
    assert client.delete("/admin/config").json() == start


def test_a_request_in_flight_keeps_the_values_that_it_started_with(stand):
    stand.set_knobs(fail_rate=1, delay_ms=0)
    with block_orders_at_payment(stand, 1) as [order]:
        stand.set_knobs(payment_retries=0)
    assert get_status_and_detail(order.result()) == (502, "payment failed")
    assert count_payment_attempts(stand) == 4
    submit_order(log_in_with_cart(stand))
    assert count_payment_attempts(stand) == 5


@pytest.mark.proves("db_pool_min", "db_pool_max")
def test_the_pool_is_resized_while_orders_hold_its_connections(stand):
    stand.set_knobs(db_pool_max=7)
    with block_orders_at_payment(stand, *range(1, 8)) as orders:
        stand.set_knobs(db_pool_max=2)
        assert stand.get_metric("shop_db_pool_size") == 7
    assert {order.result().status_code for order in orders} == {201}
    assert stand.get_metric("shop_db_pool_size") == 2
    stand.set_knobs(db_pool_min=4, db_pool_max=4)
    wait_until(lambda: stand.get_metric("shop_db_pool_available") == 4)


def test_knobs_survive_a_flush_and_a_crash_but_not_a_restart(stand):
    stand.set_knobs(cache_ttl=7)
    stand.redis.flushall()
    stand.runtime.kill_service("shop")
    stand.runtime.start_services("shop")
    assert get_config(stand.shop)["cache_ttl"] == 7
    stand.run_cli("restart", "shop")
    assert get_config(stand.shop)["cache_ttl"] == 60


@pytest.mark.parametrize("path", ["/api/products/1", "/api/products", "/api/categories"])
def test_db_delay_ms_delays_each_catalogue_read_inside_postgres(stand, path):
    stand.set_knobs(db_delay_ms=100)
    line, _ = get_request_telemetry(stand, stand.shop.get(path))
    [read] = stand.telemetry.get_spans(trace_id=line["trace_id"], name="SELECT")
    assert read.seconds >= 0.1
    assert "pg_sleep" not in read.attributes["db.statement"]  # it would reveal a hidden fault
