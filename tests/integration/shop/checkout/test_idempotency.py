from concurrent.futures import as_completed
from uuid import uuid4

import pytest

from tests.support import wait_until
from tests.support.audit import with_idempotency_key


@pytest.fixture
def unique_key():
    """Keys outlive a test, so each has its own."""
    return with_idempotency_key(uuid4().hex)


@pytest.fixture
def send_payment(stand):
    """Call the stub as another shop would."""
    database = uuid4().hex

    def send_payment(order_id=1, amount=10):
        body = {"order_id": order_id, "amount": amount, "database": database}
        return stand.payment.post("/pay", json=body, **with_idempotency_key("k"))

    send_payment.list_charges = lambda: stand.payment.get(f"/charges?database={database}").json()[
        "charges"
    ]
    return send_payment


def test_concurrent_repeats_share_the_first_payment(stand, audit, send_payment):
    stand.set_knobs(delay_ms=300)
    assert [response.status_code for response in audit.executor.map(send_payment, [1] * 4)] == [
        200
    ] * 4
    assert len(send_payment.list_charges()) == 1
    assert stand.get_counter_increase("payment_replays_total", "payment") == 3


def test_the_stub_rejects_a_key_of_another_payment_or_of_a_refunded_one(stand, send_payment):
    assert [
        send_payment().status_code,
        send_payment(amount=11).status_code,
        send_payment(2).status_code,
    ] == [200, 422, 422]
    [charge] = send_payment.list_charges()
    stand.payment.post(f"/charges/{charge['id']}/refund").raise_for_status()
    assert send_payment().status_code == 409


@pytest.mark.proves("lose_reply_rate")
def test_four_attempts_that_time_out_make_one_charge(stand, audit):
    stand.set_knobs(idempotency_enabled=True, lose_reply_rate=1, payment_timeout=0.5)
    assert stand.log_in_buyer().place_order().status_code == 504
    wait_until(lambda: len(audit.list_payment_order_ids()) == 4)
    assert audit.get_ledger_counts(audit.wait_for_log_line(status=504)["order_id"]) == (1, 0)


@pytest.mark.parametrize("mode", ["in_transaction", "two_phase", "queue"])
def test_a_repeated_key_gets_the_first_response_and_leaves_the_new_cart(
    stand, audit, unique_key, mode
):
    stand.set_knobs(idempotency_enabled=True, checkout_mode=mode)
    buyer = stand.log_in_buyer()
    first = buyer.place_order(3, 2, **unique_key)
    audit.wait_for_order_status(first.json()["id"], "paid")
    again = buyer.place_order(4, **unique_key)
    assert (again.status_code, again.json()) == (first.status_code, first.json())
    assert again.headers["Idempotent-Replayed"] == "true"
    assert "Idempotent-Replayed" not in first.headers
    assert buyer.get_cart() == {4: 1}
    assert audit.wait_until_balanced() == 1


def test_a_key_gets_409_while_its_order_runs_and_shows_in_telemetry(stand, audit, unique_key):
    stand.set_knobs(idempotency_enabled=True)
    buyer = stand.log_in_buyer()
    with audit.hold_locks("SELECT FROM products WHERE id = 1 FOR UPDATE"):
        first = audit.start_order(buyer, **unique_key)
        wait_until(audit.count_lock_waiters)
        concurrent_response = buyer.post("/api/orders", **unique_key)
    assert concurrent_response.status_code == 409
    assert concurrent_response.headers["Retry-After"] == "1"
    assert first.result().status_code == 201
    assert stand.get_counter_increase("shop_idempotency_total", result="running") == 1
    assert audit.wait_for_log_line(status=409)["idempotency"] == "running"
    audit.wait_for_span_event("idempotency key", idempotency="running")


def test_ten_concurrent_requests_with_one_key_make_one_order(stand, audit, unique_key):
    stand.set_knobs(idempotency_enabled=True)
    buyer = stand.log_in_buyer()
    buyer.add_item()
    clicks = [audit.executor.submit(buyer.post, "/api/orders", **unique_key) for _ in range(10)]
    responses = [click.result() for click in clicks]
    assert {response.status_code for response in responses} <= {201, 409}
    assert {
        a.json()["id"] for a in responses if a.status_code == 201
    } == audit.get_order_statuses().keys()
    assert audit.wait_until_balanced() == 1


def test_postgresql_allows_one_order_for_a_key_without_the_redis_lease(stand, audit, unique_key):
    stand.set_knobs(idempotency_enabled=True)
    buyer, text = stand.log_in_buyer(), unique_key["headers"]["Idempotency-Key"]
    # The row of another shop worker's transaction, uncommitted and with no lease in Redis.
    other = f"INSERT INTO idempotency_keys VALUES (1, '{text}', 1, false, now() + '1 hour')"
    with audit.hold_locks(other, final_statement="COMMIT"):
        second = audit.start_order(buyer, **unique_key)
        wait_until(audit.count_lock_waiters)
    assert second.result().status_code == 409
    assert buyer.get_cart() == {1: 1}
    assert audit.wait_until_balanced() == 0


def test_a_key_belongs_to_its_buyer(stand, audit, unique_key):
    stand.set_knobs(idempotency_enabled=True)
    orders = [audit.start_order(stand.log_in_buyer(user), user, **unique_key) for user in (1, 2)]
    bought = {order.result().json()["items"][0]["product_id"] for order in as_completed(orders)}
    assert bought == {1, 2}
    assert stand.log_in_buyer(3).post("/api/orders", **unique_key).json() == {
        "detail": "cart is empty"
    }


@pytest.mark.proves("idempotency_ttl")
def test_a_key_expires(stand, audit, unique_key):
    stand.set_knobs(idempotency_enabled=True, idempotency_ttl=1)
    buyer = stand.log_in_buyer()
    first = buyer.place_order(**unique_key).json()["id"]
    buyer.add_item()
    wait_until(lambda: buyer.post("/api/orders", **unique_key).json()["id"] != first, pause=0.2)
    assert audit.wait_until_balanced() == 2


@pytest.mark.parametrize("mode", ["in_transaction", "two_phase"])
def test_a_key_whose_order_failed_can_be_tried_again(stand, audit, unique_key, mode):
    stand.set_knobs(idempotency_enabled=True, checkout_mode=mode, fail_rate=1, delay_ms=0)
    buyer = stand.log_in_buyer()
    assert buyer.place_order(**unique_key).status_code == 502
    stand.set_knobs(fail_rate=0)
    assert buyer.post("/api/orders", **unique_key).status_code == 201
    assert audit.wait_until_balanced() == 1


def test_a_key_is_any_text_of_up_to_255_bytes(stand, audit):
    stand.set_knobs(idempotency_enabled=True)
    buyer, unusual_key = (
        stand.log_in_buyer(),
        with_idempotency_key(f"заказ '{uuid4()}' %s {{}}".encode()),
    )
    assert (
        buyer.place_order(**unusual_key).json() == buyer.post("/api/orders", **unusual_key).json()
    )
    assert buyer.place_order(**with_idempotency_key("k" * 256)).status_code == 422


def test_by_default_the_key_is_ignored(stand, audit, unique_key):
    buyer = stand.log_in_buyer()
    assert (
        buyer.place_order(**unique_key).json()["id"] != buyer.place_order(**unique_key).json()["id"]
    )
