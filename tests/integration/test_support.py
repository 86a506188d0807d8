"""The test harness isolates tests that share a stand, and rejects misspelt queries."""

import re

import httpx
import pytest

from tests.support import wait_until


def test_a_request_that_its_client_abandoned_does_not_reach_the_next_test(stand):
    stand.set_knobs(db_delay_ms=1500)
    with pytest.raises(httpx.ReadTimeout):
        stand.shop.get("/api/products/1", timeout=0.1)
    wait_until(lambda: stand.get_metric("http_requests_in_progress"))
    stand.reset()
    stand.start_recording()

    stand.set_knobs(db_delay_ms=1500)
    stand.shop.get("/api/categories")
    assert stand.get_counter_increase("http_requests_total") == 1
    assert wait_until(lambda: stand.get_logs(route="/api/categories"))
    assert not stand.get_logs(route="/api/products/{id}")


def test_telemetry_that_was_not_sent_yet_does_not_reach_the_next_test(stand):
    stand.shop.get("/api/products/1")
    stand.start_recording()

    stand.shop.get("/api/categories")
    wait_until(lambda: stand.telemetry.get_spans(name="GET /api/categories"))
    wait_until(lambda: "/api/categories" in "".join(stand.telemetry.get_log_lines()))
    assert not stand.telemetry.get_spans(name="GET /api/products/{id}")
    assert "/api/products/1" not in "".join(stand.telemetry.get_log_lines())


def test_a_misspelt_name_fails_the_query_instead_of_matching_nothing(stand):
    stand.shop.get("/api/categories")
    [line] = wait_until(lambda: stand.get_logs(route="/api/categories"))
    get_increase, get_spans = stand.get_counter_increase, stand.telemetry.get_spans
    queries = {
        "http_request_total": lambda: get_increase("http_request_total"),
        "staus": lambda: get_increase("http_requests_total", staus=500),
        "timeuot": lambda: get_increase("shop_payment_requests_total", result="timeuot"),
        "/api/product/{id}": lambda: get_increase("http_requests_total", route="/api/product/{id}"),
        "levle": lambda: stand.get_logs(levle="ERROR"),
        "EROR": lambda: stand.get_logs(level="EROR"),
        "breaker change": lambda: stand.get_logs(msg="breaker change"),
        "traceid": lambda: "traceid" in line,
        "eror": lambda: line.get("eror"),
        "nmae": lambda: get_spans(nmae="POST"),
        "GET /api/category": lambda: get_spans(name="GET /api/category"),
        "job pya": lambda: get_spans(name="job pya"),
        "servce": lambda: stand.telemetry.get_log_lines(servce="shop"),
    }
    for misspelt, query in queries.items():
        with pytest.raises(AssertionError, match=re.escape(misspelt)):
            query()


def test_a_correct_name_that_has_not_occurred_matches_nothing(stand):
    assert (
        stand.get_counter_increase("http_requests_total", route="/api/orders/{id}", status=418) == 0
    )
    assert stand.get_logs(msg="breaker changed", level="ERROR", paused_ms=1) == []
    for name in ("POST /api/orders", "job pay", "HINCRBY", "db.pool.getconn"):
        assert stand.telemetry.get_spans(name=name) == []
