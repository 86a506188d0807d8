import pytest

from tests.support import wait_until
from tests.support.audit import AuditHelper


@pytest.mark.slow
@pytest.mark.parametrize(
    "make_nextval_write_wal",
    ["SELECT setval('orders_id_seq', nextval('orders_id_seq'))", "CHECKPOINT"],
    ids=["log_cnt is 0", "after a checkpoint"],
)
def test_an_id_that_reached_the_provider_is_not_reissued_after_a_crash(
    stand, make_nextval_write_wal
):
    audit = AuditHelper(stand)
    stand.set_knobs(idempotency_enabled=True, lose_reply_rate=1, payment_timeout=60)
    stand.runtime.kill_service("worker")  # any commit of its own would flush the order's WAL
    stand.run_sql(make_nextval_write_wal)
    audit.start_order(stand.log_in_buyer(1))
    wait_until(lambda: stand.get_counter_increase("payment_charges_total", "payment") == 1)
    stand.runtime.kill_service("postgres")
    stand.runtime.kill_service("shop")
    [charged_id] = wait_until(audit.list_payment_order_ids)

    stand.runtime.start_services("postgres", "shop")
    stand.set_knobs(lose_reply_rate=0)
    order = stand.log_in_buyer(2).place_order().raise_for_status().json()
    assert order["id"] > charged_id
    assert audit.get_ledger_counts(order["id"]) == (1, 0)
    assert audit.get_report()["money_without_order"]["examples"] == [charged_id]
