"""POST /admin/lab/settle, with reconciliation and refunds off."""

from tests.support import wait_until

NOTHING_SETTLED = {"paid": 0, "failed": 0, "refunded": 0, "dead_letters": 0, "unresolved": 0}


def settle_orders(stand, after_order):
    response = stand.shop.post("/admin/lab/settle", json={"after_order": after_order})
    return response.raise_for_status().json()


def create_zombie_charge(stand, user_id):
    charge_count = stand.get_metric("payment_charges_total", "payment")
    stand.set_knobs(lose_reply_rate=1, payment_timeout=0.5, payment_retries=0)
    response = stand.log_in_buyer(user_id).place_order()
    wait_until(lambda: stand.get_metric("payment_charges_total", "payment") > charge_count)
    stand.set_knobs(lose_reply_rate=0, payment_timeout=10)
    return response


def test_pending_orders_surplus_charges_and_dead_letters_are_all_settled(stand, audit):
    assert create_zombie_charge(stand, 1).status_code == 504
    stand.set_knobs(checkout_mode="two_phase")
    charged_id = create_zombie_charge(stand, 2).json()["id"]
    audit.set_knobs(checkout_mode="queue", fail_rate=1, queue_max_attempts=1)
    buyer = stand.log_in_buyer(3)
    dead_id = buyer.place_order().json()["id"]
    wait_until(audit.list_dead_letters)
    audit.set_knobs(queue_workers=0)
    queued_id = stand.log_in_buyer(4).place_order().json()["id"]

    assert settle_orders(stand, queued_id) == NOTHING_SETTLED
    expected = NOTHING_SETTLED | {"paid": 1, "failed": 2, "refunded": 1, "dead_letters": 1}
    assert settle_orders(stand, audit.last_order_before) == expected

    assert audit.get_order_statuses() == {
        charged_id: "paid",
        dead_id: "failed",
        queued_id: "failed",
    }
    assert (audit.get_report()["balanced"], audit.list_dead_letters()) == (True, [])
    assert buyer.get_cart() == {1: 1}
    assert settle_orders(stand, audit.last_order_before) == NOTHING_SETTLED


def test_a_failed_refund_is_reported_as_unresolved(stand, audit):
    create_zombie_charge(stand, 1)
    stand.set_knobs(refund_fail_rate=1)
    assert settle_orders(stand, audit.last_order_before) == NOTHING_SETTLED | {"unresolved": 1}
    stand.set_knobs(refund_fail_rate=0)
    assert settle_orders(stand, audit.last_order_before) == NOTHING_SETTLED | {"refunded": 1}
