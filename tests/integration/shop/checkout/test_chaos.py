"""Faults and kills at random moments. `scripts/test --long -s -k ten_thousand` prints the audit."""

import random
import time

import pytest

from tests.support.audit import REPAIR_KNOBS, AuditHelper
from tests.support.chaos_buyers import ChaosBuyers

FAULTS = {
    "fail_rate": 0.1,
    "decline_rate": 0.02,
    "hang_rate": 0.02,
    "lose_reply_rate": 0.03,
    "slow_rate": 0.03,
    "refund_fail_rate": 0.5,
}
SHOP_KNOBS = {
    "payment_timeout": 0.5,
    "payment_retries": 1,
    "retry_on": "transient",
    "db_pool_max": 10,
}


def run_with_kills(audit, mode, order_count, services_to_kill, buyer_count, seed, **knobs):
    """Kill each service during its own share of the orders. Return a one-line summary."""
    stand, rng, share = audit.stand, random.Random(seed), order_count / len(services_to_kill)
    audit.set_knobs(
        checkout_mode=mode,
        queue_workers=50,
        slow_ms=800,
        **REPAIR_KNOBS,
        **SHOP_KNOBS,
        **FAULTS,
        **knobs,
    )
    with ChaosBuyers(stand, buyer_count, seed) as chaos_buyers:
        for index, service in enumerate(services_to_kill):
            chaos_buyers.order_limit = share * (index + 1)
            chaos_buyers.wait_for_accepted(share * (index + rng.uniform(0.2, 0.6)))
            if service == "postgres":
                stand.runtime.bounce_service(service)
            else:
                stand.runtime.kill_service(service)
                stand.runtime.start_services(service)
        chaos_buyers.wait_for_accepted(order_count)
        chaos_buyers.order_limit = 0
    stand.set_knobs(**dict.fromkeys(FAULTS, 0))
    faults_ended_at = time.monotonic()
    paid = audit.wait_until_balanced(seconds=30)
    chaos_buyers.check_against(audit)
    assert paid > order_count / 2
    seconds = time.monotonic() - faults_ended_at
    return f"{mode}: balanced after {seconds:.1f} s; statuses {dict(chaos_buyers.status_counts)}"


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["in_transaction", "two_phase", "queue"])
def test_the_audit_balances_after_each_process_is_killed_under_load(audit, mode):
    services_to_kill = ["shop", "payment", "postgres", "worker"]
    run_with_kills(audit, mode, 200, services_to_kill, buyer_count=8, seed=mode, reconcile_after=3)


@pytest.mark.long
@pytest.mark.parametrize("mode", ["two_phase", "queue"])
def test_ten_thousand_orders_balance_to_the_cent_after_fifty_kills(start_stand, mode):
    stand = start_stand()
    services_to_kill = [*(["shop", "worker", "payment"] * 17)[:50], "postgres"]
    random.Random(1).shuffle(services_to_kill)
    print(
        run_with_kills(AuditHelper(stand), mode, 10_000, services_to_kill, buyer_count=50, seed=1)
    )
    print(stand.run_cli("audit").stdout)
    for service in ("shop", "worker", "payment"):
        assert not [line for line in stand.get_logs(service) if "exception" in line]
