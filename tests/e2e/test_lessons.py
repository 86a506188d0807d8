"""The results that the two lessons print. Delays are shortened where only counts matter."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import wait_until

ATTEMPTS = "shop_payment_requests_total"
CARD_SQL = "SELECT id, name, price, category_id, stock FROM products WHERE id%"


def get_statement_call_count(stand, sql_pattern):
    query = "SELECT coalesce(sum(calls), 0) FROM pg_stat_statements WHERE query LIKE $1"
    return int(stand.run_sql(query, sql_pattern)[0][0])


def test_ten_orders_take_ten_attempts(stand):
    buyer = stand.log_in_buyer()
    assert [buyer.place_order().status_code for _ in range(10)] == [201] * 10
    assert (
        stand.get_counter_increase(ATTEMPTS)
        == stand.get_counter_increase(ATTEMPTS, result="ok")
        == 10
    )
    assert stand.get_counter_increase("shop_orders_created_total") == 10
    assert stand.get_counter_increase("payment_requests_total", "payment", status=200) == 10


@pytest.mark.parametrize(
    ("knobs", "orders", "attempts"),
    [({}, 5, 20), ({"payment_retries": 5}, 3, 18), ({"payment_retries": 0}, 2, 2)],
    ids=["20 for 5", "18 for 3 with five retries", "2 for 2 with none"],
)
def test_retries_multiply_the_load_on_a_failing_payment(stand, knobs, orders, attempts):
    stand.set_knobs(fail_rate=1, delay_ms=1, **knobs)
    buyer = stand.log_in_buyer()
    for _ in range(orders):
        response = buyer.place_order()
        assert (response.status_code, response.json()) == (502, {"detail": "payment failed"})
    assert (
        stand.get_counter_increase(ATTEMPTS)
        == stand.get_counter_increase(ATTEMPTS, result="error")
        == attempts
    )
    assert stand.get_counter_increase("payment_requests_total", "payment", status=500) == attempts
    assert stand.get_counter_increase("shop_orders_created_total") == 0


def test_a_504_after_four_seconds_leaves_four_zombie_charges_and_the_cart(stand):
    stand.set_knobs(payment_timeout=1, delay_ms=3000)
    buyer = stand.log_in_buyer()
    orders, ledger = buyer.get("/api/orders").json(), stand.payment.get("/admin/ledger").json()

    response = buyer.place_order(product_id=7, qty=2)

    assert (response.status_code, response.json()) == (504, {"detail": "payment timeout"})
    assert response.elapsed.total_seconds() >= 3.99
    assert (
        stand.get_counter_increase(ATTEMPTS)
        == stand.get_counter_increase(ATTEMPTS, result="timeout")
        == 4
    )
    assert buyer.get_cart() == {7: 2}
    assert buyer.get("/api/orders").json() == orders
    wait_until(
        lambda: stand.get_counter_increase("payment_requests_total", "payment", status=200) == 4
    )
    assert stand.payment.get("/admin/ledger").json()["charges"] == ledger["charges"] + 4


def test_slow_payment_drains_the_pool_but_a_cached_card_is_still_served(stand):
    stand.set_knobs(cache_enabled=True)
    stand.shop.get("/api/products/100").raise_for_status()
    buyers = [stand.log_in_buyer(user_id) for user_id in range(1, 7)]
    for buyer in buyers:
        buyer.add_item(product_id=buyer.user_id).raise_for_status()
    stand.set_knobs(payment_timeout=60, db_pool_timeout=60)

    # A paused payment service is as slow as the test needs it to be, on any machine.
    stand.runtime.pause_service("payment")
    with ThreadPoolExecutor(len(buyers)) as threads:
        try:
            orders = [threads.submit(buyer.post, "/api/orders") for buyer in buyers]
            wait_until(lambda: stand.get_metric("shop_db_pool_waiting") == 1)
            wait_until(lambda: stand.get_metric("shop_db_pool_size") == 5)
            assert stand.get_metric("shop_db_pool_available") == 0
            assert stand.get_metric("http_requests_in_progress") == 6

            stand.shop.post("/admin/config", json={"db_pool_timeout": 0.2}).raise_for_status()
            assert stand.shop.get("/api/products/100").status_code == 200
            for path in ("/api/products/101", "/api/products", "/api/categories"):
                response = stand.shop.get(path)
                assert response.status_code == 503
                assert response.json() == {"detail": "database pool timeout"}
        finally:
            stand.runtime.resume_service("payment")
    assert [order.result().status_code for order in orders] == [201] * 6


def test_the_cache_misses_once_for_each_card_and_only_misses_read_the_database(stand):
    stand.set_knobs(cache_enabled=True, cache_ttl=600)
    generator = random.Random(1)
    cards = [generator.randint(1, 10 if generator.random() < 0.8 else 10_000) for _ in range(300)]
    before = get_statement_call_count(stand, CARD_SQL)

    for card in cards:
        assert stand.shop.get(f"/api/products/{card}").json()["id"] == card

    misses = stand.get_counter_increase("shop_cache_requests_total", result="miss")
    hits = stand.get_counter_increase("shop_cache_requests_total", result="hit")
    assert misses == len(set(cards)) == get_statement_call_count(stand, CARD_SQL) - before
    assert hits / (hits + misses) == pytest.approx(0.8, abs=0.05)


def test_without_the_cache_every_card_is_one_database_read(stand):
    before = get_statement_call_count(stand, CARD_SQL)
    for _ in range(5):
        stand.shop.get("/api/products/1").raise_for_status()
    stand.shop.get("/api/products").raise_for_status()
    stand.log_in_buyer().place_order().raise_for_status()
    assert get_statement_call_count(stand, CARD_SQL) - before == 5
    assert stand.get_counter_increase("shop_cache_requests_total") == 0
    assert stand.redis.keys("product:*") == []


def test_flushall_is_a_cold_start(stand):
    stand.set_knobs(cache_enabled=True)
    for _ in range(2):
        stand.redis.flushall()
        for _ in range(3):
            stand.shop.get("/api/products/1").raise_for_status()
    assert stand.get_counter_increase("shop_cache_requests_total", result="miss") == 2


@pytest.fixture
def stale_price(stand):
    """Product 9001 is cached at its old price, which is returned, and costs 999 in the database."""
    stand.set_knobs(cache_enabled=True)
    old_price = stand.shop.get("/api/products/9001").json()["price"]
    stand.run_sql("UPDATE products SET price = 999 WHERE id = 9001")
    yield old_price
    stand.run_sql("UPDATE products SET price = $1 WHERE id = 9001", old_price)


def test_a_cached_price_is_stale_until_its_ttl_ends(stand, stale_price):
    assert stand.shop.get("/api/products/9001").json()["price"] == stale_price
    assert 0 < stand.redis.ttl("product:9001") <= 60
    stand.redis.pexpireat("product:9001", int(time.time() * 1000) + 100)
    wait_until(lambda: stand.shop.get("/api/products/9001").json()["price"] == 999, seconds=10)


def test_an_order_pays_the_real_price_and_drops_the_stale_card(stand, stale_price):
    assert stand.log_in_buyer().place_order(product_id=9001).json()["total"] == 999
    assert stand.shop.get("/api/products/9001").json()["price"] == 999


@pytest.mark.parametrize(("bug", "statements"), [(True, 21), (False, 2)])
def test_the_order_list_is_n_plus_one(stand, bug, statements):
    buyer = stand.log_in_buyer(500)
    expected = buyer.get("/api/orders").json()
    stand.set_knobs(bug_n_plus_one=bug)
    before = (
        get_statement_call_count(stand, "%FROM orders%"),
        get_statement_call_count(stand, "%order_items oi%"),
    )

    assert buyer.get("/api/orders").json() == expected

    assert get_statement_call_count(stand, "%FROM orders%") - before[0] == 1
    assert get_statement_call_count(stand, "%order_items oi%") - before[1] == statements - 1


def test_the_leak_keeps_ten_kibibytes_a_request(stand):
    def measure_memory_growth(request_count):
        before = stand.get_metric("process_resident_memory_bytes")
        for _ in range(request_count):
            stand.shop.get("/api/cart")
        return stand.get_metric("process_resident_memory_bytes") - before

    # A process that other tests have used holds freed memory, which would hide the leak.
    stand.runtime.bounce_service("shop")
    stand.set_knobs(tracing_enabled=False)
    measure_memory_growth(100)
    baseline_growth = measure_memory_growth(400)
    stand.set_knobs(leak_enabled=True)
    assert baseline_growth < 400 * 5 * 1024 < measure_memory_growth(400)
