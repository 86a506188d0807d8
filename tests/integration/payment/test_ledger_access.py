from tests.support import wait_until


def test_reading_or_charging_another_database_does_not_change_the_totals(stand):
    stand.log_in_buyer().place_order().raise_for_status()
    expected = stand.payment.get("/admin/ledger").json()
    assert expected["charges"] > 0
    stand.payment.get("/charges?database=other").raise_for_status()
    assert stand.payment.get("/admin/ledger").json() == expected
    payment = {"order_id": 1, "amount": 1, "database": "other"}
    stand.payment.post("/pay", json=payment).raise_for_status()
    assert stand.payment.get("/admin/ledger").json() == expected


def test_a_foreign_page_cannot_refund_or_void(stand):
    headers = {"Origin": "http://attacker.example"}
    assert stand.payment.post("/charges/1/refund", headers=headers).status_code == 403
    assert stand.payment.post("/void", json={"order_id": 1}, headers=headers).status_code == 403


def test_refund_and_void_need_the_token_and_the_worker_sends_it(start_stand):
    stand = start_stand(ADMIN_TOKEN="secret", REFUND_ENABLED=1)
    wrong_token = {"Authorization": "Bearer wrong"}
    assert stand.payment.post("/charges/1/refund", headers=wrong_token).status_code == 401
    assert stand.payment.post("/void", json={"order_id": 1}, headers=wrong_token).status_code == 401

    stand.set_knobs(lose_reply_rate=1, payment_timeout=0.5, payment_retries=0)
    assert stand.log_in_buyer().place_order().status_code == 504
    wait_until(lambda: stand.payment.get("/admin/ledger").json()["refunds"] == 1)
