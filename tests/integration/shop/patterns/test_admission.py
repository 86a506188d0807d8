"""Rate limit, waiting room, shedding and fail fast on the real shop."""

from functools import partial

import pytest

from tests.support import wait_until
from tests.support.helpers import (
    block_orders_at_payment,
    get_request_telemetry,
    get_status_and_detail,
    log_in_with_cart,
    run_concurrently,
    submit_order,
)

PRODUCT_PATH = "/api/products/1"
LIMITED = (429, "rate limit exceeded")
# Requests per second; no token is added during a test.
MINIMUM_RATE = 0.001


def get_statuses(client, request_count, **request):
    return [client.get(PRODUCT_PATH, **request).status_code for _ in range(request_count)]


def test_only_the_client_above_the_limit_gets_429_with_retry_after(stand):
    limited_buyer, other_buyer = log_in_with_cart(stand, 1), stand.log_in_buyer(2)
    stand.set_knobs(rate_limit=MINIMUM_RATE, rate_limit_burst=2)
    first = limited_buyer.get(PRODUCT_PATH)
    assert first.headers["ratelimit-policy"] == '"regular";q=1;w=1000'
    assert first.headers["ratelimit"] == '"regular";r=1;t=1000'
    assert get_statuses(limited_buyer, 2) == [200, 429]
    response = submit_order(limited_buyer)
    assert get_status_and_detail(response) == LIMITED
    assert 900 < int(response.headers["retry-after"]) <= 1000
    assert get_statuses(other_buyer, 1) == get_statuses(stand.shop, 1) == [200]
    assert (
        stand.get_counter_increase(
            "shop_rate_limit_total", result="limited", **{"class": "regular"}
        )
        == 2
    )
    line, trace = get_request_telemetry(stand, response)
    assert line["rate_limit"] == "limited"
    assert "rate limited" in trace
    stand.set_knobs(rate_limit=0)
    assert limited_buyer.get_cart() == {1: 1}


@pytest.mark.proves("rate_limit_burst", "rate_limit_vip_factor", "rate_limit_background_factor")
def test_each_class_has_its_own_limit(stand):
    stand.set_knobs(rate_limit=MINIMUM_RATE, rate_limit_burst=4)
    stand.set_knobs(rate_limit_vip_factor=1.5, rate_limit_background_factor=0.5)
    served = [get_statuses(stand.log_in_buyer(user_id), 7).count(200) for user_id in (1, 901, 951)]
    assert served == [4, 6, 2]


def test_no_header_chooses_a_class_or_an_address_or_becomes_a_label(stand):
    stand.set_knobs(rate_limit=MINIMUM_RATE, rate_limit_burst=1)
    buyer = stand.log_in_buyer(1)
    assert get_statuses(stand.shop, 1) == get_statuses(buyer, 1) == [200]
    spoofed_headers = {
        "X-Forwarded-For": "127.9.9.9",
        "X-Real-IP": "127.9.9.9",
        "Forwarded": "for=127.9.9.9",
        "X-Gateway-Key": "made-up",
        "X-Client-Class": "vip",
        "X-User-Id": "901",
    }
    assert get_statuses(buyer, 1, headers=spoofed_headers) == [429]
    assert get_statuses(
        stand.shop, 1, headers=spoofed_headers | {"Authorization": "Bearer made-up"}
    ) == [429]
    assert stand.get_counter_increase("shop_rate_limit_total", **{"class": "vip"}) == 0
    labels = {value for sample in stand.get_samples() for value in sample.labels.values()}
    assert not {"127.9.9.9", "made-up"} & labels
    keys = stand.redis.keys("limit:*")
    assert len(keys) == 2
    assert all(stand.redis.ttl(key) > 0 for key in keys)


@pytest.mark.parametrize("key", ["rate_limit", "payment_rate_limit", "waiting_room_rate"])
def test_a_rate_below_the_minimum_is_a_422(stand, key):
    response = stand.shop.post("/admin/config", json={key: 1e-300})
    assert response.status_code == 422
    assert "at least 0.001" in response.text


def test_the_waiting_room_assigns_positions_in_order_and_keeps_admitted_buyers(stand):
    admitted, first, second = (
        stand.log_in_buyer(31),
        log_in_with_cart(stand, 32),
        stand.log_in_buyer(33),
    )
    stand.set_knobs(waiting_room_rate=MINIMUM_RATE)
    assert get_statuses(admitted, 1) == [200]
    responses = [submit_order(first), second.get(PRODUCT_PATH), first.get(PRODUCT_PATH)]
    assert {get_status_and_detail(response) for response in responses} == {(503, "waiting room")}
    assert [response.json()["position"] for response in responses] == [1, 2, 1]
    assert responses[1].headers["retry-after"] == "2000"
    wait_until(lambda: stand.get_metric("shop_waiting_room_line") == 2)
    assert get_statuses(admitted, 1) == [200]
    assert stand.get_counter_increase("shop_waiting_room_total", result="waiting") == 3
    line, trace = get_request_telemetry(stand, responses[0])
    assert (line["waiting_room"], line["position"]) == ("waiting", 1)
    assert "waiting room" in trace
    stand.set_knobs(waiting_room_rate=1000)
    wait_until(lambda: get_statuses(first, 1) == [200])
    assert first.get_cart() == {32: 1}


def test_without_redis_the_limiters_fail_open_and_count_it(stand):
    buyer = stand.log_in_buyer(34)
    stand.set_knobs(rate_limit=MINIMUM_RATE, waiting_room_rate=MINIMUM_RATE, cache_enabled=True)
    stand.runtime.kill_service("redis")
    assert get_statuses(stand.shop, 2) == [200, 200]
    response = buyer.get(PRODUCT_PATH)
    assert response.status_code == 200
    assert stand.get_counter_increase("shop_rate_limit_total", result="failed_open") == 3
    assert stand.get_counter_increase("shop_waiting_room_total", result="failed_open") == 3
    line, _ = get_request_telemetry(stand, response)
    assert line["rate_limit"] == line["waiting_room"] == "failed_open"


def test_shedding_rejects_the_catalogue_then_the_cart_then_checkout(stand):
    buyer = log_in_with_cart(stand, 9)
    stand.set_knobs(db_pool_max=8)
    with block_orders_at_payment(stand, 1, 2, 3, 4, 5, 6):
        stand.set_knobs(shed_max_in_flight=8)
        assert [buyer.get(path).status_code for path in (PRODUCT_PATH, "/api/cart")] == [503, 200]
        stand.set_knobs(shed_max_in_flight=7)
        assert buyer.get("/api/cart").status_code == 503
        # So it was admitted.
        assert get_status_and_detail(submit_order(stand.log_in_buyer(10))) == (
            400,
            "cart is empty",
        )
        stand.set_knobs(shed_max_in_flight=6)
        response = submit_order(buyer)
        assert get_status_and_detail(response) == (503, "overloaded")
        assert response.headers["retry-after"] == "1"
    for priority in ("catalogue", "cart", "checkout"):
        assert stand.get_counter_increase("shop_shed_total", priority=priority) == 1
    line, trace = get_request_telemetry(stand, response)
    assert line["shed"] == "checkout"
    assert "shed" in trace
    assert buyer.get_cart() == {9: 1}


@pytest.mark.proves("shed_slow_ms")
def test_slow_requests_lower_the_adaptive_limit(stand):
    stand.set_knobs(shed_adaptive=True, shed_slow_ms=5, db_delay_ms=10)
    before = stand.get_metric("shop_shed_limit")
    assert get_statuses(stand.shop, 3) == [200] * 3
    assert stand.get_metric("shop_shed_limit") == pytest.approx(before * 0.9**3)


def test_a_full_pool_queue_rejects_an_order_and_the_cart_is_kept(stand):
    buyer = log_in_with_cart(stand, 9)
    stand.set_knobs(db_pool_max=1, db_pool_max_waiting=1, db_pool_timeout=600)

    def order_when_queue_is_full():
        try:
            wait_until(lambda: stand.get_metric("shop_db_pool_waiting") == 1)
            return submit_order(buyer)
        finally:
            stand.set_knobs(capacity=0)

    with block_orders_at_payment(stand, 1):
        waited, response = run_concurrently(
            partial(stand.shop.get, PRODUCT_PATH), order_when_queue_is_full
        )
    assert waited.status_code == 200
    assert get_status_and_detail(response) == (503, "database busy")
    assert stand.get_counter_increase("shop_fail_fast_total") == 1
    line, trace = get_request_telemetry(stand, response)
    assert line["fail_fast_ahead"] == 1
    assert "failed fast" in trace
    assert buyer.get_cart() == {9: 1}


def test_health_metrics_and_admin_respond_when_other_routes_are_rejected(stand):
    stand.set_knobs(db_pool_max=1)
    with block_orders_at_payment(stand, 1):
        stand.set_knobs(
            shed_max_in_flight=1, rate_limit=MINIMUM_RATE, waiting_room_rate=MINIMUM_RATE
        )
        assert get_statuses(stand.shop, 2) == [503, 429]
        for path in ("/healthz", "/health", "/readyz", "/metrics", "/admin/lab/mark"):
            assert stand.shop.get(path).status_code == 200, path
