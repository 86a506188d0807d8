"""After a kill a buyer has the order or the cart: never both, never neither."""

from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.support import wait_until

COUNT_ORDERS_IN_PAYMENT = """SELECT count(*) FROM pg_stat_activity
    WHERE state = 'idle in transaction' AND backend_xid IS NOT NULL"""


def count_orders(stand, buyer):
    return stand.run_sql("SELECT count(*) FROM orders WHERE user_id = $1", buyer.user_id)[0][0]


def test_a_kill_before_the_commit_leaves_the_cart_and_no_order(stand):
    """One buyer is waiting for payment, the other for a connection."""
    buyers = [stand.log_in_buyer(701), stand.log_in_buyer(702)]
    for buyer in buyers:
        buyer.add_item(5, 2).raise_for_status()
    before = [count_orders(stand, buyer) for buyer in buyers]
    stand.set_knobs(hang_rate=1, db_pool_max=1, db_pool_timeout=60, payment_timeout=60)

    with ThreadPoolExecutor() as executor:
        orders = [executor.submit(buyer.post, "/api/orders") for buyer in buyers]
        wait_until(lambda: stand.get_metric("shop_db_pool_waiting") == 1)
        wait_until(lambda: stand.run_sql(COUNT_ORDERS_IN_PAYMENT)[0][0] == 1)
        stand.runtime.kill_service("shop")
    assert all(isinstance(order.exception(), httpx.TransportError) for order in orders)
    assert stand.redis.keys("cart:*") == []

    stand.runtime.start_services("shop")
    wait_until(lambda: all(buyer.get_cart() == {5: 2} for buyer in buyers), seconds=10)
    assert [count_orders(stand, buyer) for buyer in buyers] == before


def test_a_kill_after_the_commit_leaves_the_order_and_no_cart(stand):
    buyer = stand.log_in_buyer(703)
    buyer.add_item(5, 2).raise_for_status()
    before = count_orders(stand, buyer)

    # Redis blocks writes, so the shop commits but cannot delete the cart reservation.
    stand.runtime.pause_service("payment")
    with ThreadPoolExecutor() as executor:
        executor.submit(buyer.post, "/api/orders")
        wait_until(lambda: stand.run_sql(COUNT_ORDERS_IN_PAYMENT)[0][0] == 1)
        stand.redis.client_pause(30_000, all=False)
        try:
            stand.runtime.resume_service("payment")
            wait_until(lambda: count_orders(stand, buyer) == before + 1)
            stand.runtime.kill_service("shop")
            wait_until(lambda: stand.redis.info("clients")["blocked_clients"] == 0)
        finally:
            stand.redis.client_unpause()
    assert stand.redis.keys("stash:*")

    stand.runtime.start_services("shop")
    wait_until(lambda: not stand.redis.keys("stash:*"), seconds=10)
    assert buyer.get_cart() == {}
    assert count_orders(stand, buyer) == before + 1
