import pytest

from tests.support import wait_until
from tests.support.audit import REPAIR_KNOBS

pytestmark = pytest.mark.slow


def test_sigterm_fails_readiness_and_lets_orders_in_flight_finish(stand, audit):
    stand.set_knobs(shutdown_grace=30)
    late_buyer = stand.log_in_buyer(2)
    with audit.hold_locks("SELECT FROM products WHERE id = 1 FOR UPDATE"):
        order = audit.start_order(stand.log_in_buyer())
        wait_until(audit.count_lock_waiters)
        bounce = audit.executor.submit(stand.runtime.bounce_service, "shop")
        wait_until(lambda: stand.shop.get("/readyz").status_code == 503)
        assert stand.get_metric("shop_draining") == 1
        rejected = late_buyer.place_order(2)
        assert (rejected.status_code, rejected.json()) == (503, {"detail": "shutting down"})
    assert order.result().status_code == 201
    bounce.result()
    assert audit.wait_for_log_line(order_id=order.result().json()["id"])["shutdown"] == "drained"
    audit.wait_for_span_event("finished while draining", shutdown="drained")
    assert late_buyer.get_cart() == {2: 1}
    assert audit.wait_until_balanced() == 1


def test_an_order_slower_than_the_grace_period_is_interrupted_and_reconciled(stand, audit):
    stand.set_knobs(checkout_mode="two_phase", shutdown_grace=0.3, reconcile_after=1)
    stand.set_knobs(lose_reply_rate=1, payment_timeout=60)
    order = audit.start_order(stand.log_in_buyer())
    wait_until(lambda: audit.get_report()["net_charges"]["count"])
    stand.runtime.bounce_service("shop")
    assert order.exception()
    assert audit.wait_for_log_line(msg="killed with orders in flight")["cut_off"] == 1
    assert audit.get_discrepancies() == {"pending_orders": 1}
    stand.set_knobs(**REPAIR_KNOBS)
    assert audit.wait_until_balanced() == 1
