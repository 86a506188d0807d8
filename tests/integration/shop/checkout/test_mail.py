import pytest

from tests.support import wait_until


def count_mails(stand):
    return stand.get_counter_increase("payment_mails_total", "payment")


@pytest.mark.parametrize("mail_mode", ["inline", "queue"])
def test_each_paid_order_gets_one_mail_in_every_mode_and_a_failed_one_none(stand, audit, mail_mode):
    audit.set_knobs(mail_mode=mail_mode, delay_ms=0)
    for user, mode in enumerate(["in_transaction", "two_phase", "queue"], 1):
        stand.set_knobs(checkout_mode=mode, decline_rate=1)
        stand.log_in_buyer(user).place_order()
        assert audit.wait_until_balanced() == user - 1
        stand.set_knobs(decline_rate=0)
        stand.log_in_buyer(user).place_order()
        assert audit.wait_until_balanced() == user
    wait_until(lambda: not audit.list_job_statuses() and count_mails(stand) >= 3)
    assert count_mails(stand) == 3


@pytest.mark.proves("mail_delay_ms", "mail_fail_rate")
def test_inline_mail_delays_the_response_and_its_failure_does_not_undo_the_order(stand, audit):
    stand.set_knobs(mail_mode="inline", mail_delay_ms=300, mail_fail_rate=1)
    response = stand.log_in_buyer().place_order()
    assert response.status_code == 201
    assert response.elapsed.total_seconds() >= 0.3
    assert stand.get_counter_increase("shop_mail_total", result="failed") == 1
    assert audit.wait_for_log_line(route="/api/orders")["mail"] == "failed"
    audit.wait_for_span_event("mail", mail="failed")


@pytest.mark.slow
def test_slow_mail_does_not_delay_queued_payments(stand, audit):
    audit.set_knobs(checkout_mode="queue", mail_mode="queue", queue_workers=2, mail_delay_ms=60_000)
    buyer = stand.log_in_buyer()
    for _ in range(12):
        buyer.place_order()
    assert audit.wait_until_balanced() == 12
    unsent = "SELECT count(*) FROM pgqueuer WHERE entrypoint = 'mail' AND status = 'queued'"
    assert stand.run_sql(unsent)[0][0] > 0
    stand.set_knobs(mail_delay_ms=0)
    stand.runtime.kill_service("payment")  # or the reset would wait a minute for these mails


@pytest.mark.proves("mail_max_attempts")
def test_mail_has_its_own_attempts_and_dead_letters(stand, audit):
    audit.set_knobs(mail_mode="queue", mail_fail_rate=1, mail_max_attempts=2, queue_max_attempts=1)
    order_id = stand.log_in_buyer().place_order().json()["id"]
    [dead_letter] = wait_until(audit.list_dead_letters)
    assert dead_letter["kind"] == "mail"
    assert dead_letter["order_id"] == order_id
    assert dead_letter["attempts"] == 2
    assert audit.wait_until_balanced() == 1
    stand.set_knobs(mail_fail_rate=0)
    stand.shop.post("/admin/lab/dead-letters/replay", json={}).raise_for_status()
    wait_until(lambda: count_mails(stand) == 1)
