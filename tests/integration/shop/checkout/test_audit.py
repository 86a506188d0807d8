import json

import pytest

from tests.support import wait_until
from tests.support.audit import DISCREPANCIES


def run_audit_command(audit, *options):
    return audit.stand.run_cli(
        "audit", "--after-order", audit.last_order_before, *options, check=False
    )


def test_the_audit_finds_exactly_the_lessons_four_zombie_charges(stand, audit):
    stand.log_in_buyer(1).place_order(2)
    balanced = run_audit_command(audit)
    assert (balanced.returncode, balanced.stdout.splitlines()[-1]) == (0, "The books balance.")

    stand.set_knobs(delay_ms=1500, payment_timeout=0.5)
    assert stand.log_in_buyer(2).place_order(1).status_code == 504
    zombie_order_id = audit.wait_for_log_line(status=504)["order_id"]
    wait_until(lambda: audit.get_ledger_counts(zombie_order_id) == (4, 0))
    result = run_audit_command(audit, "--json")
    report = json.loads(result.stdout)
    assert (result.returncode, report["balanced"]) == (1, False)
    assert {name: report[name] for name in DISCREPANCIES if report[name]["count"]} == {
        "money_without_order": {"count": 4, "amount": 4 * 137, "examples": [zombie_order_id]}
    }
    assert (report["paid_orders"]["count"], report["net_charges"]["count"]) == (1, 5)
    lines = [" ".join(line.split()) for line in run_audit_command(audit).stdout.splitlines()]
    assert f"money without an order 4 548.00 e.g. order {zombie_order_id}" in lines


@pytest.mark.parametrize(
    ("change", "problems"),
    [
        ("UPDATE orders SET total = total + 0.01 WHERE id = {}", {"orders_without_money": 1}),
        ("UPDATE orders SET status = 'pending' WHERE id = {}", {"pending_orders": 1}),
        ("UPDATE order_items SET qty = 2 WHERE order_id = {}", {"stock_unaccounted": 1}),
        ("UPDATE products SET stock = stock + 1 WHERE id = 77", {"stock_unaccounted": 1}),
        ("DELETE FROM orders WHERE id = {}", {"money_without_order": 1, "stock_unaccounted": 1}),
    ],
)
def test_the_audit_finds_a_manually_changed_row(stand, audit, change, problems):
    order_id = stand.log_in_buyer().place_order().json()["id"]
    assert audit.get_discrepancies() == {}
    stand.run_sql(change.format(order_id))
    assert audit.get_discrepancies() == problems
    assert not audit.get_report()["balanced"]
    stand.run_sql("UPDATE orders SET status = 'paid' WHERE id = $1", order_id)


def test_the_audit_finds_a_second_charge_and_a_manual_refund(stand, audit):
    order_id = stand.log_in_buyer().place_order().json()["id"]
    database = stand.run_sql("SELECT database_id FROM seed")[0][0]
    stand.payment.post("/pay", json={"order_id": order_id, "amount": 137, "database": database})
    assert audit.get_discrepancies() == {"duplicate_charges": 1}
    listed = stand.payment.get("/charges", params={"database": database, "from_order": order_id})
    for charge in listed.json()["charges"]:
        stand.payment.post(f"/charges/{charge['id']}/refund")
    assert audit.get_discrepancies() == {"orders_without_money": 1}


def test_an_audit_after_the_highest_possible_order_finds_no_orders(stand):
    report = stand.shop.get("/admin/lab/audit", params={"after_order": 2**63 - 1}).json()
    assert (report["paid_orders"]["count"], report["net_charges"]["count"]) == (0, 0)


@pytest.mark.slow
def test_an_audit_that_cannot_reach_the_ledger_exits_with_2_and_names_the_stub(stand, audit):
    stand.runtime.kill_service("payment")
    result = run_audit_command(audit)
    assert (result.returncode, result.stdout) == (2, "")
    assert "the payment stub does not answer" in result.stderr
