"""The payment stub's faults, called as the shop calls it."""

import select
from collections import Counter

import pytest

from tests.support import wait_until
from tests.support.helpers import (
    ORDER_IDS,
    STALLED_CAPACITY,
    log_in_with_cart,
    waiting_caller,
)


def request_payment(stand, **request):
    body = {"order_id": next(ORDER_IDS), "amount": 1}
    return stand.payment.post("/pay", json=body, **request)


def count_charges(stand):
    return stand.get_counter_increase("payment_charges_total", "payment")


@pytest.mark.parametrize(
    ("faults", "status", "charged"),
    [({}, 200, 10), ({"fail_rate": 1}, 500, 0), ({"decline_rate": 1}, 402, 0)],
)
def test_only_a_success_charges(stand, faults, status, charged):
    stand.set_knobs(delay_ms=0, **faults)
    assert Counter(request_payment(stand).status_code for _ in range(10)) == {status: 10}
    assert count_charges(stand) == charged


@pytest.mark.proves("slow_ms")
def test_a_slow_payment_takes_slow_ms(stand):
    stand.set_knobs(delay_ms=0, slow_rate=1, slow_ms=3500)  # longer than the default can take
    assert request_payment(stand).elapsed.total_seconds() >= 0.8 * 3.5


@pytest.mark.parametrize(("fault", "charged"), [("hang_rate", 0), ("lose_reply_rate", 1)])
def test_a_hang_and_a_lost_reply_both_never_respond_and_only_the_second_charges(
    stand, fault, charged
):
    stand.set_knobs(delay_ms=0, **{fault: 1})
    with waiting_caller(stand) as socket:
        wait_until(lambda: count_charges(stand) == charged)
        readable, _, _ = select.select([socket], [], [], 0.3)
        assert not readable
    wait_until(lambda: stand.get_logs("payment", path="/pay"))
    assert count_charges(stand) == charged


def test_expired_work_is_dropped_and_charges_nothing(stand):
    stand.set_knobs(delay_ms=30_000)
    assert request_payment(stand, headers={"X-Deadline-Ms": "100"}).status_code == 504
    assert stand.get_counter_increase("payment_expired_total", "payment") == 1
    assert count_charges(stand) == 0


def test_a_disconnected_callers_payment_stays_queued_and_is_charged(stand):
    stand.set_knobs(capacity=STALLED_CAPACITY)
    with waiting_caller(stand):
        wait_until(lambda: stand.get_metric("payment_queue_depth", "payment") == 1)
    assert (stand.get_metric("payment_queue_depth", "payment"), count_charges(stand)) == (1, 0)
    stand.set_knobs(capacity=100)
    wait_until(lambda: count_charges(stand) == 1)


def test_the_ledger_survives_a_kill_and_a_restart(stand):
    order_id = log_in_with_cart(stand).post("/api/orders").json()["id"]
    totals = stand.payment.get("/admin/ledger").json()
    stand.runtime.kill_service("payment")
    stand.runtime.recreate_service("payment")
    assert stand.payment.get("/admin/ledger").json() == totals
    assert stand.payment.get(f"/admin/ledger/{order_id}").json() == {"charges": 1, "refunds": 0}
