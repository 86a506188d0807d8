"""An outage affects only the routes that need the dependency, and ends when it restarts."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import wait_until
from tests.support.concurrent_buyers import create_concurrent_buyers


@pytest.mark.parametrize("outage", ["kill", "pause"])
def test_without_redis_products_come_from_the_database_and_the_cart_is_a_503(stand, outage):
    stand.set_knobs(cache_enabled=True)
    buyer = stand.log_in_buyer()
    getattr(stand.runtime, f"{outage}_service")("redis")

    assert stand.shop.get("/api/products/7").json()["name"] == "Товар 7"
    cart = buyer.get("/api/cart")
    assert (cart.status_code, cart.json()) == (503, {"detail": "redis unavailable"})
    assert stand.shop.get("/readyz").json() == {"detail": {"unavailable": ["redis"]}}

    stand.runtime.start_services("redis")
    assert stand.log_in_buyer().place_order().status_code == 201


def test_an_order_that_commits_while_redis_is_down_gets_201(stand):
    stand.set_knobs(delay_ms=2000)
    buyer = stand.log_in_buyer()
    with ThreadPoolExecutor() as background:
        ordering = background.submit(buyer.place_order)
        wait_until(lambda: stand.redis.keys("stash:*"))
        stand.runtime.kill_service("redis")
        assert not ordering.done()
        response = ordering.result()
    assert response.status_code == 201
    assert (
        stand.run_sql("SELECT status FROM orders WHERE id = $1", response.json()["id"])[0][0]
        == "paid"
    )


@pytest.mark.parametrize("stop", ["bounce", "kill"])
def test_no_request_uses_a_closed_connection_after_postgres_restarts(stand, stop):
    stand.set_knobs(db_pool_min=5)
    wait_until(lambda: stand.get_metric("shop_db_pool_available") == 5)
    getattr(stand.runtime, f"{stop}_service")("postgres")
    stand.runtime.start_services("postgres")

    with ThreadPoolExecutor(10) as readers:
        responses = list(readers.map(stand.shop.get, ["/api/products/1"] * 30))
    assert {response.status_code for response in responses} == {200}
    assert stand.log_in_buyer().place_order().status_code == 201


def test_a_shop_that_starts_without_postgres_becomes_ready_when_it_returns(stand):
    stand.runtime.kill_service("postgres")
    stand.runtime.kill_service("shop")
    with ThreadPoolExecutor() as background:
        starting = background.submit(stand.runtime.start_services, "shop")
        wait_until(lambda: stand.get_logs(route="/readyz", status=503))
        assert stand.shop.get("/api/products/1").json() == {"detail": "database unavailable"}
        stand.runtime.start_services("postgres")
        starting.result()
    assert stand.shop.get("/api/products/1").status_code == 200


async def test_the_next_order_succeeds_after_400_timed_out_payments(stand):
    stand.set_knobs(hang_rate=1, payment_timeout=0.2, db_pool_max=50, db_pool_timeout=60)
    async with create_concurrent_buyers(stand, 100) as buyers:
        assert set(await asyncio.gather(*(buyer.place_order() for buyer in buyers))) == {504}
    assert stand.get_counter_increase("shop_payment_requests_total", result="timeout") == 400

    stand.set_knobs(hang_rate=0, payment_timeout=10, payment_retries=0)
    assert stand.log_in_buyer(500).place_order().status_code == 201


async def test_health_metrics_and_admin_respond_with_1000_orders_stuck_on_payment(stand):
    stand.set_knobs(hang_rate=1, payment_timeout=600, db_pool_timeout=600)
    async with create_concurrent_buyers(stand, 1000) as buyers:
        orders = asyncio.gather(*(buyer.place_order() for buyer in buyers), return_exceptions=True)
        await asyncio.to_thread(wait_until, lambda: stand.get_metric("shop_db_pool_waiting") == 995)

        for path in ("/healthz", "/readyz", "/metrics", "/admin/config", "/admin/lab/mark"):
            assert stand.shop.get(path).status_code == 200
        assert stand.get_metric("http_requests_in_progress") == 1000
        stand.runtime.kill_service("shop")
        await orders
    stand.runtime.start_services("shop")
    wait_until(lambda: len(stand.redis.keys("cart:*")) == 1000)
