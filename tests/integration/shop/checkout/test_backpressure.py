import pytest

from tests.support import wait_until


def test_a_full_queue_rejects_before_reserving_the_cart_and_drops_nothing(stand, audit):
    audit.set_knobs(checkout_mode="queue", queue_workers=0, queue_max=2)
    buyer = stand.log_in_buyer()
    assert [buyer.place_order().status_code for _ in range(2)] == [202, 202]
    rejected = buyer.place_order(9)
    assert (rejected.status_code, rejected.json()) == (503, {"detail": "queue full"})
    assert (rejected.headers["Retry-After"], buyer.get_cart()) == ("1", {9: 1})
    assert stand.get_counter_increase("shop_backpressure_total", action="rejected") == 1
    assert audit.wait_for_log_line(status=503)["backpressure"] == "rejected"
    audit.wait_for_span_event("queue full", backpressure="rejected")
    stand.set_knobs(queue_workers=4)
    assert audit.wait_until_balanced() == 2


@pytest.mark.proves("queue_overflow")
def test_a_blocked_order_is_accepted_when_a_slot_is_free(stand, audit):
    audit.set_knobs(checkout_mode="queue", queue_workers=0, queue_max=1, queue_overflow="block")
    stand.log_in_buyer(1).place_order()
    stand.run_sql("SELECT pg_stat_statements_reset()")
    blocked = audit.start_order(stand.log_in_buyer(2))
    rechecked = "SELECT FROM pg_stat_statements WHERE query ~ 'FROM pgqueuer WHERE' AND calls > 2"
    wait_until(lambda: stand.run_sql(rechecked))
    assert not blocked.done()
    stand.set_knobs(queue_workers=1)
    assert blocked.result().status_code == 202
    assert stand.get_counter_increase("shop_backpressure_total", action="blocked") == 1
    assert audit.wait_until_balanced() == 2
