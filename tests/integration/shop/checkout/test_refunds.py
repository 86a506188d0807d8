import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.support import reserve_ports, wait_until
from tests.support.audit import REPAIR_KNOBS


def create_zombie_charges(stand, audit, buyer, product_id=1):
    """The lesson: four attempts time out, and each of them charges."""
    stand.set_knobs(lose_reply_rate=1, delay_ms=0, payment_timeout=0.5)
    response = buyer.place_order(product_id)
    stand.set_knobs(lose_reply_rate=0, payment_timeout=10)
    assert response.status_code == 504
    order_id = audit.wait_for_log_line(status=504)["order_id"]
    wait_until(lambda: audit.get_ledger_counts(order_id)[0] == 4)
    return order_id


@pytest.mark.proves("refund_fail_rate")
def test_zombie_charges_remain_by_default_and_are_refunded_even_if_refunds_fail_first(stand, audit):
    order_id = create_zombie_charges(stand, audit, stand.log_in_buyer())
    surplus_query = "SELECT FROM unmatched_charges WHERE order_id = $1 AND surplus"
    wait_until(lambda: len(stand.run_sql(surplus_query, order_id)) == 4)
    wait_until(lambda: audit.get_worker_metric("shop_money_without_order") >= 4 * 137)
    assert audit.get_ledger_counts(order_id) == (4, 0)

    stand.set_knobs(refund_fail_rate=1)
    stand.set_knobs(refund_enabled=True)
    failed = audit.wait_for_log_line("worker", msg="refund", level="WARNING")
    assert failed["error"] == "payment failed"
    stand.set_knobs(refund_fail_rate=0)
    assert audit.wait_until_balanced() == 0
    assert audit.get_ledger_counts(order_id) == (4, 4)
    wait_until(lambda: audit.get_worker_metric("shop_money_without_order") == 0)
    assert audit.get_worker_metric("shop_refunds_total", result="failed") > 0
    wait_until(lambda: stand.telemetry.get_spans(service="worker", name="refund"))


def test_an_order_about_to_commit_is_not_refunded_and_then_keeps_one_charge(stand, audit):
    stand.set_knobs(refund_enabled=True, mail_mode="queue", delay_ms=0)
    other_buyer = stand.log_in_buyer(2)
    # Queueing the mail is the last step between the charge and the commit.
    with audit.hold_locks("LOCK pgqueuer IN SHARE MODE"):
        order = audit.start_order(stand.log_in_buyer())
        [order_id] = wait_until(audit.list_payment_order_ids)
        database = stand.run_sql("SELECT database_id FROM seed")[0][0]
        again = {"order_id": order_id, "amount": 137, "database": database}
        stand.payment.post("/pay", json=again).raise_for_status()
        assert "money_without_order" not in audit.get_discrepancies()
        # Later zombies are refunded, so the worker has examined this order too.
        later = create_zombie_charges(stand, audit, other_buyer, product_id=2)
        wait_until(lambda: audit.get_ledger_counts(later) == (4, 4))
        assert audit.get_ledger_counts(order_id) == (2, 0)
    assert order.result().status_code == 201
    assert audit.wait_until_balanced() == 1
    assert audit.get_ledger_counts(order_id) == (2, 1)


@contextmanager
def run_second_worker(stand, directory):
    with reserve_ports() as ports:
        variables = stand.get_service_environment() | {
            "WORKER_PORT": str(ports[0]),
            "RUN_DIR": str(directory),
        }
        with subprocess.Popen([sys.executable, "-m", "shop.worker"], env=variables) as worker:
            try:
                wait_until((directory / "worker-knobs.json").exists)
                yield
            finally:
                worker.kill()


@pytest.mark.slow
def test_two_concurrent_reconcilers_settle_and_refund_each_order_once(stand, audit, tmp_path):
    stand.set_knobs(checkout_mode="two_phase", payment_timeout=1, payment_retries=1, delay_ms=0)
    buyers = [stand.log_in_buyer(user) for user in range(1, 9)]
    for fault, group in (("lose_reply_rate", buyers[:4]), ("hang_rate", buyers[4:])):
        stand.set_knobs(**{fault: 1})
        orders = [audit.start_order(buyer, buyer.user_id) for buyer in group]
        assert [order.result().status_code for order in orders] == [202] * 4
    wait_until(lambda: audit.get_report()["net_charges"]["count"] == 8)

    with run_second_worker(stand, tmp_path):
        with audit.hold_locks("SELECT FROM orders WHERE status = 'pending' FOR UPDATE"):
            stand.set_knobs(**REPAIR_KNOBS)
            # A worker has four connections, so by now both are settling the same orders.
            wait_until(lambda: audit.count_lock_waiters() > 4)
        assert audit.wait_until_balanced() == 4
        wait_until(lambda: not stand.run_sql("SELECT FROM unsettled_orders"))
    assert (
        sorted(map(audit.get_ledger_counts, audit.get_order_statuses()))
        == [(0, 0)] * 4 + [(2, 1)] * 4
    )
    assert [buyer.get_cart() for buyer in buyers] == [{}] * 4 + [{id: 1} for id in range(5, 9)]
