from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from decimal import Decimal

import pytest

from tests.support import wait_until


def get_stock(stand, product_id):
    return stand.run_sql("SELECT stock FROM products WHERE id = $1", product_id)[0][0]


def count_new_orders(stand):
    return stand.run_sql("SELECT count(*) FROM orders WHERE id > 200000")[0][0]


def test_quantities_add_up_in_a_cart_that_is_a_redis_hash(stand):
    buyer = stand.log_in_buyer(3)
    buyer.add_item(1, 2)
    added = buyer.add_item(1, 3)
    cart = {"items": [{"product_id": 1, "name": "Товар 1", "price": 137, "qty": 5}], "total": 685}
    assert (added.status_code, added.json()) == (201, cart)
    assert buyer.get("/api/cart").json() == cart
    assert stand.redis.hgetall("cart:3") == {"1": "5"}
    assert stand.log_in_buyer(4).get_cart() == {}


def test_removing_an_item_is_a_204_present_or_not(stand):
    buyer = stand.log_in_buyer()
    buyer.add_item(1)
    buyer.add_item(2)
    assert [buyer.delete("/api/cart/items/1").status_code for _ in range(2)] == [204, 204]
    assert buyer.get_cart() == {2: 1}


def test_a_bad_item_changes_nothing(stand):
    buyer = stand.log_in_buyer()
    unknown = buyer.add_item(10_001)
    assert (unknown.status_code, unknown.json()) == (404, {"detail": "product not found"})
    for qty in (0, -1, 1.5, "many", None, 10**30):
        response = buyer.add_item(1, qty)
        assert response.status_code == 422, qty
        assert response.json()["detail"][0]["loc"] == ["body", "qty"]
    [error] = buyer.add_item(0).json()["detail"]
    assert error["loc"] == ["body", "product_id"]
    assert buyer.post("/api/cart/items", content=b"{").status_code == 422
    assert buyer.get_cart() == {}


def test_an_order_is_paid_stored_and_taken_from_stock(stand):
    buyer, before = stand.log_in_buyer(), get_stock(stand, 2)
    buyer.add_item(2, 3)

    response = buyer.place_order(1)

    order = response.json()
    items = [
        {"product_id": 1, "name": "Товар 1", "price": 137, "qty": 1},
        {"product_id": 2, "name": "Товар 2", "price": 174, "qty": 3},
    ]
    assert response.status_code == 201
    assert order == {"id": order["id"], "status": "paid", "total": 659, "items": items}
    assert buyer.get_cart() == {}
    assert get_stock(stand, 2) == before - 3
    assert stand.payment.get(f"/admin/ledger/{order['id']}").json() == {"charges": 1, "refunds": 0}
    stored = buyer.get(f"/api/orders/{order['id']}").json()
    lines = [item | {"order_id": order["id"]} for item in items]
    assert stored == order | {"created_at": stored["created_at"], "items": lines}
    assert buyer.get("/api/orders").json()[0] == stored


def test_money_is_exact_to_the_cent(stand):
    (old_price,) = stand.run_sql("SELECT price FROM products WHERE id = 9002")[0]
    stand.run_sql("UPDATE products SET price = $1 WHERE id = 9002", Decimal("0.10"))
    try:
        buyer = stand.log_in_buyer()
        assert buyer.add_item(9002, 3).json()["total"] == 0.3
        assert buyer.post("/api/orders").json()["total"] == 0.3
    finally:
        stand.run_sql("UPDATE products SET price = $1 WHERE id = 9002", old_price)


def test_the_history_is_the_newest_twenty_and_only_your_own(stand):
    history = stand.log_in_buyer(600).get("/api/orders").json()
    newest = stand.run_sql(
        "SELECT id FROM orders WHERE user_id = 600 ORDER BY created_at DESC LIMIT 20"
    )
    assert [order["id"] for order in history] == [row["id"] for row in newest]
    assert datetime.fromisoformat(history[0]["created_at"]).tzinfo
    for order_id in (history[0]["id"], 2**40):
        response = stand.log_in_buyer(601).get(f"/api/orders/{order_id}")
        assert (response.status_code, response.json()) == (404, {"detail": "order not found"})


def test_an_empty_cart_is_a_400(stand):
    response = stand.log_in_buyer().post("/api/orders")
    assert (response.status_code, response.json()) == (400, {"detail": "cart is empty"})


def test_too_little_stock_is_a_409_that_charges_nothing_and_returns_the_cart(stand):
    buyer, before = stand.log_in_buyer(), get_stock(stand, 1)
    buyer.add_item(1)
    response = buyer.place_order(2, qty=1_000_001)
    assert (response.status_code, response.json()) == (409, {"detail": "not enough stock"})
    assert buyer.get_cart() == {1: 1, 2: 1_000_001}
    assert get_stock(stand, 1) == before
    assert stand.get_counter_increase("shop_payment_requests_total") == 0


def test_a_failed_order_rolls_back_and_merges_its_items_into_the_current_cart(stand):
    stand.set_knobs(fail_rate=1, delay_ms=1)
    buyer, before = stand.log_in_buyer(), (get_stock(stand, 1), count_new_orders(stand))
    buyer.add_item(1, 2)
    stand.runtime.pause_service("payment")
    with ThreadPoolExecutor() as executor:
        order = executor.submit(buyer.post, "/api/orders")
        wait_until(lambda: buyer.get_cart() == {})
        buyer.add_item(1, 5)
        stand.runtime.resume_service("payment")
    assert order.result().status_code == 502
    assert buyer.get_cart() == {1: 7}
    assert (get_stock(stand, 1), count_new_orders(stand)) == before


@pytest.mark.parametrize(
    ("first", "last", "status"),
    [({"hang_rate": 1}, {"fail_rate": 1}, 502), ({"fail_rate": 1}, {"hang_rate": 1}, 504)],
)
def test_the_last_attempt_decides_between_502_and_504(stand, first, last, status):
    stand.set_knobs(payment_retries=1, payment_timeout=1, retry_backoff_ms=2000, **first)
    with ThreadPoolExecutor() as executor:
        order = executor.submit(stand.log_in_buyer().place_order)
        wait_until(lambda: stand.get_counter_increase("shop_payment_requests_total") >= 1)
        stand.set_knobs(**dict.fromkeys(first, 0), **last)
    assert order.result().status_code == status
    assert stand.get_counter_increase("shop_payment_requests_total", result="timeout") == 1
    assert stand.get_counter_increase("shop_payment_requests_total", result="error") == 1


def test_one_cart_submitted_many_times_at_once_makes_one_order(stand):
    buyer = stand.log_in_buyer()
    buyer.add_item()
    with ThreadPoolExecutor(8) as executor:
        responses = executor.map(lambda _: buyer.post("/api/orders").status_code, range(8))
    assert sorted(responses) == [201] + [400] * 7


def test_buyers_of_the_same_products_in_any_order_neither_deadlock_nor_lose_stock(stand):
    stand.set_knobs(delay_ms=5, db_pool_timeout=60)
    buyers, before = [stand.log_in_buyer(user_id) for user_id in range(1, 11)], get_stock(stand, 11)
    for buyer in buyers:
        for product_id in (11, 12) if buyer.user_id % 2 else (12, 11):
            buyer.add_item(product_id)
    with ThreadPoolExecutor(10) as executor:
        responses = executor.map(lambda buyer: buyer.post("/api/orders").status_code, buyers)
    assert list(responses) == [201] * 10
    assert get_stock(stand, 11) == before - 10
