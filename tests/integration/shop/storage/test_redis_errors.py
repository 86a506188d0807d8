"""After a Redis error optional work fails open, required work is a 503, and the shop recovers."""

from contextlib import contextmanager

import pytest

from tests.support import wait_until
from tests.support.helpers import get_request_telemetry, get_status_and_detail, submit_order

REDIS_UNAVAILABLE = (503, "redis unavailable")
# The error code, its kind, and the commands that cause and repair it.
WRITE_FAULTS = [
    ("OOM", "resources", "CONFIG SET maxmemory 1", "CONFIG SET maxmemory 0"),
    (
        "NOREPLICAS",
        "failover",
        "CONFIG SET min-replicas-to-write 1",
        "CONFIG SET min-replicas-to-write 0",
    ),
    (
        "NOPERM",
        "credentials",
        "ACL SETUSER default -@write -@scripting",
        "ACL SETUSER default +@all",
    ),
]


@contextmanager
def apply_fault(stand, command, repair_command):
    stand.redis.execute_command(*command.split())
    try:
        yield
    finally:
        stand.redis.execute_command(*repair_command.split())


@pytest.mark.parametrize(("code", "kind", "command", "repair_command"), WRITE_FAULTS)
def test_a_server_that_rejects_writes_fails_only_required_work(
    stand, code, kind, command, repair_command
):
    # For a second, the waiting room admits an earlier case's buyer without asking Redis.
    buyer = stand.log_in_buyer(901 + [fault[0] for fault in WRITE_FAULTS].index(code))
    buyer.add_item(3)
    stand.set_knobs(cache_enabled=True, cache_stale_on_error=True, cache_single_flight=True)
    stand.set_knobs(rate_limit=100, waiting_room_rate=100)
    with apply_fault(stand, command, repair_command):
        assert buyer.get("/api/products/7").json()["name"] == "Товар 7"
        assert stand.get_counter_increase("shop_cache_errors_total", operation="write") == 1
        assert stand.get_counter_increase("shop_rate_limit_total", result="failed_open") == 1
        assert stand.get_counter_increase("shop_waiting_room_total", result="failed_open") == 1

        for response in (buyer.add_item(4), submit_order(buyer)):
            assert get_status_and_detail(response) == REDIS_UNAVAILABLE
            line, _ = get_request_telemetry(stand, response)
            assert line["storage_error"].startswith(f"redis: {code}: ")
        assert stand.get_counter_increase("shop_storage_errors_total", server="redis", kind=kind)
        assert stand.shop.get("/readyz").json() == {"detail": {"unavailable": ["redis"]}}

    assert stand.shop.get("/readyz").status_code == 200
    assert [line["product_id"] for line in submit_order(buyer).json()["items"]] == [3]
    assert not stand.get_logs(status=500)


def test_a_key_of_the_wrong_type_fails_only_the_work_that_requires_it(stand):
    buyer = stand.log_in_buyer()
    stand.set_knobs(cache_enabled=True)
    stand.redis.rpush("product:7", "a list")
    stand.redis.set("cart:1", "a string")
    assert buyer.get("/api/products/7").json()["name"] == "Товар 7"
    assert stand.get_counter_increase("shop_cache_errors_total", operation="read") == 1
    assert get_status_and_detail(buyer.get("/api/cart")) == REDIS_UNAVAILABLE


def test_invalid_fields_of_a_cart_are_ignored(stand):
    buyer = stand.log_in_buyer()
    stand.redis.hset("cart:1", mapping={"2": "many", "abc": "1", "3": "-1", "4": "2"})
    assert buyer.get_cart() == {4: 2}
    stand.set_knobs(fail_rate=1)
    assert submit_order(buyer).status_code == 502
    assert buyer.get_cart() == {4: 2}
    wait_until(lambda: not stand.redis.exists("stashes"))
