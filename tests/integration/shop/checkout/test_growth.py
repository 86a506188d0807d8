"""Carts expire, and an audit of recent orders does not read the earlier ones."""

from shop.storage.carts import CART_TTL_SECONDS


def get_unaccounted_stock(stand, after_order_id):
    response = stand.shop.get("/admin/lab/audit", params={"after_order": after_order_id})
    return response.raise_for_status().json()["stock_unaccounted"]["examples"]


def test_a_cart_expires_whether_it_was_filled_or_returned(stand):
    buyer = stand.log_in_buyer(3)
    buyer.add_item()
    assert CART_TTL_SECONDS - 600 < stand.redis.ttl("cart:3") <= CART_TTL_SECONDS
    for checkout_mode in ("in_transaction", "two_phase"):
        stand.set_knobs(decline_rate=1, checkout_mode=checkout_mode)
        stand.redis.expire("cart:3", 1000)
        assert buyer.post("/api/orders").is_error
        assert buyer.get_cart() == {1: 1}
        assert stand.redis.ttl("cart:3") > CART_TTL_SECONDS - 600


def test_the_stock_check_reads_earlier_orders_only_in_a_full_audit_or_after_a_finding(stand, audit):
    order_id = stand.log_in_buyer().place_order(5, qty=2).json()["id"]
    assert get_unaccounted_stock(stand, order_id) == []

    stand.run_sql("UPDATE order_items SET qty = 3 WHERE order_id = $1", order_id)
    assert get_unaccounted_stock(stand, order_id) == []
    assert get_unaccounted_stock(stand, 0) == [5]

    # The stock now matches the edited order, and not the checkpoint.
    stand.run_sql("UPDATE products SET stock = stock - 1 WHERE id = 5")
    assert get_unaccounted_stock(stand, order_id) == []
    stand.run_sql("UPDATE products SET stock = stock - 1 WHERE id = 6")
    assert get_unaccounted_stock(stand, order_id) == [6]
