"""Disconnects, duplicate submissions, and concurrent orders of the same products."""

import asyncio
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.support import wait_until
from tests.support.concurrent_buyers import create_concurrent_buyers


def count_orders(stand, user_id):
    return stand.run_sql("SELECT count(*) FROM orders WHERE user_id = $1", user_id)[0][0]


@pytest.mark.parametrize(("fail_rate", "new_orders", "cart"), [(0, 1, {}), (1, 0, {3: 2})])
def test_a_buyer_who_disconnects_has_the_order_or_the_cart(stand, fail_rate, new_orders, cart):
    stand.set_knobs(delay_ms=1000, fail_rate=fail_rate, payment_retries=0)
    buyer, before = stand.log_in_buyer(11), count_orders(stand, 11)
    with pytest.raises(httpx.ReadTimeout):
        buyer.place_order(3, 2, timeout=0.3)
    wait_until(lambda: stand.get_logs(route="/api/orders"))

    assert (count_orders(stand, 11) - before, buyer.get_cart()) == (new_orders, cart)
    assert stand.get_metric("http_requests_in_progress") == 0


def test_orders_sent_at_once_from_one_cart_make_one_order(stand):
    buyer, before = stand.log_in_buyer(12), count_orders(stand, 12)
    buyer.add_item(4, 2)
    with ThreadPoolExecutor(8) as executor:
        responses = list(executor.map(buyer.post, ["/api/orders"] * 8))

    assert Counter(response.status_code for response in responses) == {201: 1, 400: 7}
    assert (count_orders(stand, 12) - before, buyer.get_cart()) == (1, {})


@pytest.mark.parametrize("mode", ["in_transaction", "two_phase"])
async def test_the_last_item_is_sold_once_and_the_others_keep_their_carts(stand, mode):
    stand.set_knobs(checkout_mode=mode, db_pool_max=20)
    [(product,)] = stand.run_sql(
        "INSERT INTO products VALUES (DEFAULT, 'Last', 5, 1, 1) RETURNING id"
    )
    try:
        async with create_concurrent_buyers(stand, 40, product) as buyers:
            statuses = await asyncio.gather(*(buyer.place_order() for buyer in buyers))

        assert Counter(statuses) == {201: 1, 409: 39}
        assert stand.run_sql("SELECT stock FROM products WHERE id = $1", product)[0][0] == 0
        assert [stand.redis.hvals(key) for key in stand.redis.keys("cart:*")] == [["1"]] * 39
    finally:
        stand.run_sql("DELETE FROM order_items WHERE product_id = $1", product)
        stand.run_sql("DELETE FROM products WHERE id = $1", product)


async def test_carts_of_the_same_products_in_any_order_do_not_deadlock(stand):
    stand.set_knobs(delay_ms=0, db_pool_max=20, db_pool_timeout=60)
    rng = random.Random(1)
    async with create_concurrent_buyers(stand, 60, product_id=9001) as buyers:
        for buyer in buyers:
            products = rng.sample(range(9002, 9010), 6)
            stand.redis.hset(f"cart:{buyer.user_id}", mapping=dict.fromkeys(products, 1))
            stand.redis.hdel(f"cart:{buyer.user_id}", 9001)
        assert set(await asyncio.gather(*(buyer.place_order() for buyer in buyers))) == {201}
