import httpx
import pytest

from tests.support import wait_until

CHARGE = {"order_id": 1, "amount": 137.0}


def test_pay_waits_for_delay_ms_and_responds_paid(stand):
    stand.set_knobs(delay_ms=200)
    response = stand.payment.post("/pay", json=CHARGE)
    assert response.json() == {"status": "paid", "order_id": 1}
    assert response.elapsed.total_seconds() >= 0.159


def test_a_charge_is_finished_counted_and_logged_after_its_caller_disconnects(stand):
    stand.set_knobs(delay_ms=1000)
    with pytest.raises(httpx.ReadTimeout):
        stand.payment.post("/pay", json=CHARGE, timeout=httpx.Timeout(10, read=0.1))
    wait_until(lambda: stand.get_logs("payment", route="/pay", status=200))
    assert stand.get_counter_increase("payment_requests_total", "payment", status=200) == 1
    assert stand.get_counter_increase("payment_duration_seconds_sum", "payment") >= 0.79


def test_config_starts_with_the_two_keys_that_lessons_print(stand):
    assert stand.payment.get("/admin/config").text.startswith('{"delay_ms":50.0,"fail_rate":0.0')


def test_a_change_touches_only_the_keys_given_and_ignores_nulls(stand):
    before = stand.payment.post("/admin/config", json={"delay_ms": 300}).json()
    after = stand.payment.post("/admin/config", json={"delay_ms": None, "fail_rate": 1}).json()
    assert after == before | {"delay_ms": 300, "fail_rate": 1}
    assert stand.payment.get("/admin/config").json() == after


@pytest.mark.parametrize(("key", "value"), [("fail_rate", 2), ("fail_rate", "x"), ("failrate", 1)])
def test_a_bad_key_or_value_is_a_422_that_changes_nothing(stand, key, value):
    response = stand.payment.post("/admin/config", json={"delay_ms": 1, key: value})
    assert response.status_code == 422
    assert response.json()["detail"][0]["loc"] == ["body", key]
    assert stand.payment.get("/admin/config").json()["delay_ms"] == 50
