"""The cache's patterns on the real shop."""

from functools import partial

import pytest

from tests.support import wait_until
from tests.support.helpers import (
    block_orders_at_payment,
    get_request_telemetry,
    get_status_and_detail,
    run_concurrently,
)

PRODUCT_PATH = "/api/products/77"


def count_database_reads(stand):
    return stand.get_counter_increase("shop_db_statements_total", kind="card")


def test_concurrent_misses_of_one_product_share_one_database_read(stand):
    stand.set_knobs(
        cache_enabled=True, cache_single_flight=True, db_pool_max=1, db_pool_timeout=600
    )

    def release_connection():
        try:
            wait_until(lambda: stand.get_counter_increase("shop_single_flight_joined_total") == 19)
        finally:
            stand.set_knobs(capacity=0)

    with block_orders_at_payment(stand, 1):
        _, *responses = run_concurrently(
            release_connection, *[partial(stand.shop.get, PRODUCT_PATH)] * 20
        )
    assert {response.json()["id"] for response in responses} == {77}
    assert count_database_reads(stand) == 1
    wait_until(lambda: len(stand.get_logs(single_flight="joined")) == 19)
    joined = stand.get_logs(single_flight="joined")[0]["request_id"]
    [response] = [response for response in responses if response.headers["x-request-id"] == joined]
    assert "joined a flight" in get_request_telemetry(stand, response)[1]


def test_concurrent_misses_make_one_read_when_the_database_is_fast(stand):
    stand.set_knobs(cache_enabled=True, cache_single_flight=True)
    run_concurrently(*[partial(stand.shop.get, PRODUCT_PATH)] * 30)
    assert count_database_reads(stand) == 1


@pytest.mark.proves("cache_ttl")
def test_jitter_gives_each_cached_product_its_own_ttl(stand):
    stand.set_knobs(cache_enabled=True, cache_ttl=100_000, cache_ttl_jitter=0.5)
    responses = [stand.shop.get(f"/api/products/{number}") for number in range(1, 11)]
    ttls = [stand.redis.ttl(f"product:{number}") for number in range(1, 11)]
    assert 49_000 < min(ttls) < max(ttls) - 5000 < 145_000
    assert stand.get_counter_increase("shop_cache_ttl_shift_seconds_count") == 10
    line, trace = get_request_telemetry(stand, responses[0])
    assert abs(line["cache_ttl"] - ttls[0]) < 100
    assert "ttl spread" in trace


def test_warm_up_runs_when_enabled_and_after_a_flush(stand):
    cold = stand.shop.get(PRODUCT_PATH).json()
    stand.set_knobs(cache_enabled=True, cache_warmup=True)
    wait_until(lambda: stand.get_counter_increase("shop_cache_warmed_total") == 200)
    stand.redis.flushall()
    wait_until(lambda: stand.get_counter_increase("shop_cache_warmed_total") == 400)
    assert stand.shop.get(PRODUCT_PATH).json() == cold
    assert count_database_reads(stand) == 1
    line = wait_until(lambda: stand.get_logs(msg="cache warmed", cards=200))[0]
    wait_until(lambda: stand.telemetry.get_spans(trace_id=line["trace_id"], name="cache.warmup"))


def cache_and_expire_product(stand):
    stand.set_knobs(cache_enabled=True, cache_stale_on_error=True)
    product = stand.shop.get(PRODUCT_PATH).json()
    stand.redis.delete("product:77")
    return product


def test_an_expired_product_is_served_stale_when_the_database_fails(stand):
    product = cache_and_expire_product(stand)
    assert stand.redis.ttl("stale:product:77") > 0
    stand.set_knobs(db_pool_max=1)
    with block_orders_at_payment(stand, 1):
        stand.set_knobs(db_pool_timeout=0.01)
        response = stand.shop.get(PRODUCT_PATH)
        assert get_status_and_detail(stand.shop.get("/api/products/78")) == (
            503,
            "database pool timeout",
        )
    assert response.json() == product | {"stale": True}
    assert stand.get_counter_increase("shop_cache_stale_age_seconds_count") == 1
    line, trace = get_request_telemetry(stand, response)
    assert abs(line["stale_age_s"] - int(response.headers["age"])) <= 1
    assert "served stale" in trace
    assert get_status_and_detail(stand.shop.get("/api/products/99999")) == (
        404,
        "product not found",
    )


def test_with_a_paused_database_the_stale_product_is_served_and_the_late_read_refreshes_it(stand):
    product = cache_and_expire_product(stand)
    stand.set_knobs(cache_single_flight=True)
    stand.runtime.pause_service("postgres")
    assert stand.shop.get(PRODUCT_PATH).json() == product | {"stale": True}
    stand.runtime.resume_service("postgres")
    wait_until(lambda: stand.redis.exists("product:77"))
    assert stand.shop.get(PRODUCT_PATH).json() == product
