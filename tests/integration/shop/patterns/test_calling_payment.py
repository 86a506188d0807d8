"""The patterns around a payment, and their combinations, on the real shop and stub."""

import time
from functools import partial
from random import Random

import pytest

from tests.support import wait_until
from tests.support.helpers import (
    block_orders_at_payment,
    count_payment_attempts,
    get_request_telemetry,
    get_status_and_detail,
    log_in_with_cart,
    run_concurrently,
    submit_order,
)

FAILED, TIMEOUT = (502, "payment failed"), (504, "payment timeout")
OPEN = (503, "circuit open")


def test_a_decline_takes_one_attempt_once_retries_are_transient(stand):
    stand.set_knobs(decline_rate=1, delay_ms=0)
    buyer = log_in_with_cart(stand)
    assert get_status_and_detail(submit_order(buyer)) == FAILED
    assert count_payment_attempts(stand) == 4
    stand.set_knobs(retry_on="transient")
    response = submit_order(buyer)
    assert get_status_and_detail(response) == (402, "payment declined")
    assert count_payment_attempts(stand) == 5
    assert stand.get_counter_increase("shop_retry_outcomes_total", outcome="permanent") == 1
    line, trace = get_request_telemetry(stand, response)
    assert line["retry"] == "permanent failure"
    assert "not retried" in trace
    assert buyer.get_cart() == {1: 1}


@pytest.mark.parametrize(
    ("jitter", "minimum_ms", "maximum_ms"),
    [("none", 100, 100), ("equal", 50, 100), ("decorrelated", 60, 120)],
)
def test_backoff_delays_appear_in_the_metric_the_log_and_the_trace(
    stand, jitter, minimum_ms, maximum_ms
):
    stand.set_knobs(fail_rate=1, delay_ms=0)
    stand.set_knobs(retry_backoff_ms=20, retry_backoff_max_ms=40, retry_jitter=jitter)
    line, trace = get_request_telemetry(stand, submit_order(log_in_with_cart(stand)))
    assert minimum_ms <= line["paused_ms"] <= maximum_ms
    paused = stand.get_counter_increase("shop_retry_pause_seconds_sum")
    assert paused * 1000 == pytest.approx(line["paused_ms"], abs=1)
    assert (trace.count("POST"), trace.count("retry")) == (4, 3)


def test_an_exhausted_budget_ends_the_retries_and_is_reset_by_turning_it_off(stand):
    stand.set_knobs(fail_rate=1, delay_ms=0, retry_budget=0.01)
    buyer = log_in_with_cart(stand)
    submit_order(buyer)
    line, trace = get_request_telemetry(stand, submit_order(buyer))
    assert line["attempts"] == 1
    assert line["retry_budget"] == "exhausted"
    assert count_payment_attempts(stand) == 4
    assert "retry budget exhausted" in trace
    assert stand.get_counter_increase("shop_retry_budget_exhausted_total") == 2
    stand.set_knobs(retry_budget=0)
    stand.set_knobs(retry_budget=0.01)
    submit_order(buyer)
    assert count_payment_attempts(stand) == 4 + 3


def test_an_attempt_that_cannot_be_sent_in_time_is_throttled(stand):
    stand.set_knobs(payment_rate_limit=0.01)
    assert submit_order(log_in_with_cart(stand)).status_code == 201
    buyer = log_in_with_cart(stand, 2)
    response = submit_order(buyer)
    assert get_status_and_detail(response) == (503, "payment throttled")
    assert count_payment_attempts(stand) == 1
    assert 1 < int(response.headers["retry-after"]) <= 100
    assert stand.get_counter_increase("shop_outbound_limit_total", result="throttled") == 1
    line, trace = get_request_telemetry(stand, response)
    assert line["outbound_limit"] == "throttled"
    assert "payment throttled" in trace
    assert buyer.get_cart() == {2: 1}


def test_the_deadline_ends_a_hang_whatever_the_timeout_and_retries(stand):
    stand.set_knobs(hang_rate=1, payment_timeout=600, payment_retries=100, order_deadline=0.5)
    buyer = log_in_with_cart(stand)
    response = submit_order(buyer)
    assert get_status_and_detail(response) == TIMEOUT
    assert stand.get_counter_increase("shop_deadline_exceeded_total") == 1
    line, trace = get_request_telemetry(stand, response)
    assert line["deadline"] == "exceeded"
    assert line["duration_ms"] > 490
    assert "deadline exceeded" in trace
    assert buyer.get_cart() == {1: 1}


def test_a_backoff_delay_that_would_exceed_the_deadline_is_skipped(stand):
    stand.set_knobs(
        fail_rate=1, order_deadline=20, retry_backoff_ms=30_000, retry_backoff_max_ms=30_000
    )
    assert get_status_and_detail(submit_order(log_in_with_cart(stand))) == TIMEOUT
    assert count_payment_attempts(stand) == 1
    assert stand.get_counter_increase("shop_retry_pause_seconds_count") == 0


def test_the_deadline_removes_an_order_from_the_pool_queue(stand):
    buyer = log_in_with_cart(stand, 9)
    stand.set_knobs(db_pool_max=1, db_pool_timeout=600)
    with block_orders_at_payment(stand, 1):
        stand.set_knobs(order_deadline=0.2)
        assert get_status_and_detail(submit_order(buyer)) == TIMEOUT
        assert stand.get_metric("shop_db_pool_waiting") == 0
    assert buyer.get_cart() == {9: 1}


def test_the_adaptive_timeout_is_a_gauge_a_log_field_and_an_event(stand):
    stand.set_knobs(adaptive_timeout=True, delay_ms=0, payment_timeout=600)
    stand.set_knobs(adaptive_timeout_percentile=0.5, adaptive_timeout_multiplier=50)
    buyer = stand.log_in_buyer()
    assert {buyer.place_order().status_code for _ in range(19)} == {201}
    assert stand.get_metric("shop_adaptive_timeout_seconds") == 600
    buyer.place_order()
    learned = stand.get_metric("shop_adaptive_timeout_seconds")
    assert 0.1 <= learned < 600
    line, trace = get_request_telemetry(stand, buyer.place_order())
    assert line["timeout_ms"] == round(learned * 1000)
    assert "adaptive timeout" in trace
    stand.set_knobs(adaptive_timeout=False)
    assert stand.get_metric("shop_adaptive_timeout_seconds") == 0


@pytest.mark.proves("adaptive_timeout_percentile", "adaptive_timeout_multiplier")
def test_the_adaptive_timeout_multiplies_the_chosen_percentile(stand):
    stand.set_knobs(adaptive_timeout=True, payment_timeout=600)
    stand.set_knobs(adaptive_timeout_percentile=0, adaptive_timeout_multiplier=100)
    buyer = stand.log_in_buyer()
    for delay_ms in [2000] + [50] * 19:
        stand.set_knobs(delay_ms=delay_ms)
        buyer.place_order().raise_for_status()
    assert 100 * 0.8 * 0.05 <= stand.get_metric("shop_adaptive_timeout_seconds") < 100 * 0.8 * 2


@pytest.mark.proves("breaker_min_calls", "breaker_open_seconds")
def test_an_open_breaker_sends_nothing_and_touches_neither_cart_nor_pool(stand):
    stand.set_knobs(
        fail_rate=1, breaker_enabled=True, breaker_min_calls=2, breaker_open_seconds=600
    )
    buyer = log_in_with_cart(stand)
    assert get_status_and_detail(submit_order(buyer)) == OPEN
    assert count_payment_attempts(stand) == 2  # opened between its retries
    response = submit_order(buyer)
    assert (get_status_and_detail(response), count_payment_attempts(stand)) == (OPEN, 2)
    assert 500 < int(response.headers["retry-after"]) <= 600
    assert stand.get_metric("shop_breaker_state") == 1
    assert stand.get_counter_increase("shop_breaker_refused_total") == 2
    line, trace = get_request_telemetry(stand, response)
    assert line["breaker"] == "open"
    assert "circuit open" in trace
    assert not {"POST", "DEL", "db.pool.getconn"} & set(trace)
    assert buyer.get_cart() == {1: 1}

    stand.set_knobs(fail_rate=0)
    stand.shop.post("/admin/breaker/reset").raise_for_status()
    assert submit_order(buyer).status_code == 201
    wait_until(lambda: stand.get_logs(msg="breaker changed", state="closed"))
    assert [line["state"] for line in stand.get_logs(msg="breaker changed")] == ["open", "closed"]


def test_a_rejection_by_the_breaker_uses_no_retry_budget(stand):
    stand.set_knobs(fail_rate=1, delay_ms=0, retry_budget=0.01)
    stand.set_knobs(breaker_enabled=True, breaker_min_calls=1, breaker_open_seconds=600)
    buyer = log_in_with_cart(stand)
    assert [get_status_and_detail(submit_order(buyer)) for _ in range(4)] == [OPEN] * 4
    assert count_payment_attempts(stand) == 1
    stand.set_knobs(breaker_enabled=False)
    assert get_status_and_detail(submit_order(buyer)) == FAILED
    assert count_payment_attempts(stand) == 1 + 3


def test_declines_do_not_open_the_breaker(stand):
    stand.set_knobs(decline_rate=1, delay_ms=0, breaker_enabled=True, breaker_min_calls=1)
    assert get_status_and_detail(submit_order(log_in_with_cart(stand))) == FAILED
    assert count_payment_attempts(stand) == 4
    assert stand.get_metric("shop_breaker_state") == 0


def test_a_full_bulkhead_rejects_before_reserving_the_cart_and_keeps_vip_slots(stand):
    buyer = log_in_with_cart(stand, 9)
    stand.set_knobs(bulkhead_orders=3, bulkhead_vip=1)
    in_use = partial(stand.get_metric, "shop_bulkhead_in_use")
    with block_orders_at_payment(stand, 1, 2, 901) as orders:
        assert (in_use(compartment="shared"), in_use(compartment="vip")) == (2, 1)
        response = submit_order(buyer)
        assert get_status_and_detail(response) == (503, "bulkhead full")
        assert buyer.get_cart() == {9: 1}
    assert [order.result().status_code for order in orders] == [201] * 3
    assert (in_use(), stand.get_counter_increase("shop_bulkhead_refused_total")) == (0, 1)
    line, trace = get_request_telemetry(stand, response)
    assert line["bulkhead"] == "full"
    assert "bulkhead full" in trace
    assert not {"DEL", "db.pool.getconn"} & set(trace)


ALL_ON = {
    "retry_on": "transient",
    "retry_backoff_ms": 5,
    "retry_jitter": "full",
    "retry_budget": 0.2,
    "payment_rate_limit": 40,
    "order_deadline": 0.3,
    "adaptive_timeout": True,
    "breaker_enabled": True,
    "bulkhead_orders": 3,
    "db_pool_max_waiting": 2,
    "db_pool_max": 2,
    "rate_limit": 50,
    "shed_max_in_flight": 6,
    "shed_adaptive": True,
    "waiting_room_rate": 50,
    "cache_enabled": True,
    "cache_single_flight": True,
    "cache_stale_on_error": True,
    "cache_warmup": True,
}


def test_switching_every_pattern_under_load_leaks_no_permit_connection_or_cart(stand):
    stand.set_knobs(fail_rate=0.4, delay_ms=20, breaker_open_seconds=0.1, breaker_min_calls=3)
    off, random, switching = stand.shop.get("/admin/config").json(), Random(1), [True]
    buyers = [stand.log_in_buyer(user_id) for user_id in range(21, 27)]
    mark = stand.shop.get("/admin/lab/mark").json()["last_order"]

    def buy_repeatedly(buyer):
        cart_quantity = 0
        while switching:
            buyer.get(f"/api/products/{buyer.user_id}")
            cart_quantity += buyer.add_item(buyer.user_id).status_code == 201
            response = submit_order(buyer)
            assert response.status_code in (201, 400, 429, 502, 503, 504), response.text
            if response.status_code == 201:
                cart_quantity -= response.json()["items"][0]["qty"]
        return cart_quantity

    def switch_patterns():
        try:
            for _ in range(25):
                mix = {key: random.choice([value, off[key]]) for key, value in ALL_ON.items()}
                stand.shop.post("/admin/config", json=mix).raise_for_status()
                time.sleep(0.1)
        finally:
            switching.clear()

    _, *cart_quantity = run_concurrently(
        switch_patterns, *(partial(buy_repeatedly, buyer) for buyer in buyers)
    )
    stand.shop.delete("/admin/config")
    assert count_payment_attempts(stand) > 0
    wait_until(lambda: [sum(buyer.get_cart().values()) for buyer in buyers] == cart_quantity)
    assert stand.get_metric("shop_bulkhead_in_use") == stand.get_metric("shop_db_pool_waiting") == 0
    wait_until(
        lambda: stand.get_metric("shop_db_pool_available") == stand.get_metric("shop_db_pool_size")
    )
    audit = stand.shop.get("/admin/lab/audit", params={"after_order": mark}).json()
    assert audit["stock_unaccounted"]["count"] == audit["orders_without_money"]["count"] == 0
    stand.set_knobs(shed_max_in_flight=1)
    assert buyers[0].get("/api/products/1").status_code == 200


@pytest.mark.proves("breaker_window_seconds")
def test_failures_older_than_the_window_do_not_open_the_breaker(stand):
    stand.set_knobs(breaker_enabled=True, breaker_min_calls=5, breaker_window_seconds=0.5)
    stand.set_knobs(fail_rate=1, delay_ms=0)
    buyer = log_in_with_cart(stand)
    assert get_status_and_detail(submit_order(buyer)) == FAILED  # four failed attempts
    time.sleep(0.6)
    stand.set_knobs(fail_rate=0)
    assert submit_order(buyer).status_code == 201
    assert stand.get_counter_increase("shop_breaker_opened_total") == 0
