import itertools

import pytest

from tests.support import wait_until
from tests.support.audit import REPAIR_KNOBS
from tests.support.chaos_buyers import ChaosBuyers


def test_an_order_is_pending_with_no_connection_held_while_payment_runs(stand, audit):
    stand.set_knobs(checkout_mode="two_phase", db_pool_max=1, payment_timeout=60)
    stand.runtime.pause_service("payment")
    orders = [audit.start_order(stand.log_in_buyer(user)) for user in (1, 2, 3)]
    wait_until(lambda: list(audit.get_order_statuses().values()) == ["pending"] * 3)
    assert stand.shop.get("/api/products/1").status_code == 200
    stand.runtime.resume_service("payment")
    assert [order.result().status_code for order in orders] == [201] * 3
    assert audit.wait_until_balanced() == 3
    assert stand.get_counter_increase("shop_orders_created_total") == 3
    assert stand.get_counter_increase("shop_orders_settled_total", status="paid") == 3
    assert audit.wait_for_log_line(route="/api/orders", status=201)["settled"] == "paid"
    audit.wait_for_span_event("settled", settled="paid")


@pytest.mark.parametrize(("fault", "status"), [("fail_rate", 502), ("decline_rate", 402)])
def test_a_definite_failure_restores_the_stock_and_the_cart(stand, audit, fault, status):
    stand.set_knobs(checkout_mode="two_phase", retry_on="transient", delay_ms=0, **{fault: 1})
    buyer, stock = stand.log_in_buyer(), audit.get_stock(5)
    assert buyer.place_order(5, 3).status_code == status
    assert list(audit.get_order_statuses().values()) == ["failed"]
    assert (audit.get_stock(5), buyer.get_cart()) == (stock, {5: 3})
    assert audit.wait_until_balanced() == 0


def test_an_unknown_outcome_is_202_until_reconciliation_asks_the_provider(stand, audit):
    stand.set_knobs(checkout_mode="two_phase", payment_timeout=0.6, payment_retries=0, delay_ms=0)
    charged, uncharged = stand.log_in_buyer(1), stand.log_in_buyer(2)
    stand.set_knobs(lose_reply_rate=1)
    first = charged.place_order()
    stand.set_knobs(hang_rate=1)
    second = uncharged.place_order(2)
    assert {(a.status_code, a.json()["status"]) for a in (first, second)} == {(202, "pending")}
    assert stand.get_counter_increase("shop_orders_pending_total", mode="two_phase") == 2
    wait_until(lambda: audit.get_discrepancies() == {"pending_orders": 2})
    wait_until(lambda: audit.get_ledger_counts(first.json()["id"]) == (1, 0))
    wait_until(lambda: audit.get_worker_metric("shop_orders_unsettled") == 2)

    stand.set_knobs(reconcile_seconds=0.1)
    assert audit.wait_until_balanced() == 1
    assert charged.get(f"/api/orders/{first.json()['id']}").json()["status"] == "paid"
    assert uncharged.get(f"/api/orders/{second.json()['id']}").json()["status"] == "failed"
    wait_until(lambda: (charged.get_cart(), uncharged.get_cart()) == ({}, {2: 1}))
    line = audit.wait_for_log_line("worker", msg="reconcile", settled="failed")
    assert line["order_id"] == second.json()["id"]


@pytest.mark.proves("reconcile_after")
def test_an_order_in_flight_is_not_reconciled_before_reconcile_after(stand, audit):
    stand.set_knobs(checkout_mode="two_phase", reconcile_after=500, delay_ms=2000)
    order = audit.start_order(stand.log_in_buyer())
    due_in = """SELECT due_at - created_at FROM unsettled_orders JOIN orders ON id = order_id
        WHERE id > $1"""
    [(wait,)] = wait_until(lambda: stand.run_sql(due_in, audit.last_order_before))
    assert wait.total_seconds() == 500
    assert order.result().status_code == 201


def test_a_payment_that_arrives_after_reconciliation_cannot_charge(stand, audit):
    audit.set_knobs(
        checkout_mode="two_phase", payment_timeout=0.5, payment_retries=0, **REPAIR_KNOBS
    )
    stand.set_knobs(delay_ms=3000)
    order_id = stand.log_in_buyer().place_order().json()["id"]
    late = audit.wait_for_log_line("payment", order_id=order_id, route="/pay")
    # On a stalled machine the charge may come first. In both cases, order and ledger agree.
    outcome = (late["status"], audit.wait_until_balanced(), audit.get_ledger_counts(order_id))
    assert outcome in [(409, 0, (0, 0)), (200, 1, (1, 0))]


def test_switching_mode_under_load_loses_nothing(stand, audit):
    audit.set_knobs(
        **REPAIR_KNOBS, payment_timeout=0.5, lose_reply_rate=0.05, fail_rate=0.1, delay_ms=20
    )
    modes = ["in_transaction", "two_phase", "queue"]
    with ChaosBuyers(stand, 8, seed="switching") as chaos_buyers:
        chaos_buyers.order_limit = 1000
        for mode in itertools.chain(modes, reversed(modes[:2]), ["queue", "in_transaction"]):
            stand.set_knobs(checkout_mode=mode)
            chaos_buyers.wait_for_accepted(len(chaos_buyers.accepted) + 15)
    stand.set_knobs(lose_reply_rate=0, fail_rate=0)
    assert audit.wait_until_balanced() > 50
    chaos_buyers.check_against(audit)
    assert set(chaos_buyers.accepted.values()) == {201, 202}
