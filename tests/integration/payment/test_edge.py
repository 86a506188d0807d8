"""The provider's API keys, endpoints and network faults, as the shop and a raw socket see them."""

import socket
import time

import pytest

from servicekit.provider import INITIAL_API_KEY
from tests.support import wait_until

CHARGES_REQUEST = b"GET /charges?database=none HTTP/1.1\r\nHost: payment\r\n\r\n"
PAYMENT = {"order_id": 1, "amount": 1, "database": "edge"}
NOW = "2026-01-01T00:00:00Z"
ROTATED_KEYS = [
    {"key": INITIAL_API_KEY, "created_at": NOW, "revoked_at": NOW},
    {"key": "key-second", "created_at": NOW},
]


@pytest.fixture
def change_account(stand):
    yield lambda **body: stand.payment.patch("/admin/lab/account", json=body).raise_for_status()
    stand.payment.delete("/admin/lab/account").raise_for_status()
    stand.shop.put("/admin/provider", json={}).raise_for_status()


def open_connection(stand, timeout):
    return socket.create_connection(("127.0.0.1", stand.folder.get_port("payment")), timeout)


def test_a_revoked_key_is_rejected_until_the_shop_has_the_new_one(stand, change_account):
    buyer = stand.log_in_buyer()
    change_account(api_keys=ROTATED_KEYS)
    for headers in ({}, {"X-Api-Key": INITIAL_API_KEY}, {"X-Api-Key": "ключ".encode()}):
        response = stand.payment.post("/pay", json=PAYMENT, headers=headers)
        assert (response.status_code, response.json()) == (401, {"detail": "invalid api key"})
    assert buyer.place_order().status_code == 502
    assert wait_until(lambda: stand.get_logs(status=502))[0]["payment_error"] == "HTTP 401"

    stand.shop.put("/admin/provider", json={"api_key": "key-second"}).raise_for_status()
    assert buyer.post("/api/orders").status_code == 201
    stand.set_knobs(checkout_mode="queue")  # the worker has the key too
    order_id = buyer.place_order().json()["id"]
    wait_until(lambda: buyer.get(f"/api/orders/{order_id}").json()["status"] == "paid")
    assert "key-second" not in stand.get_output("shop") + stand.get_output("payment")
    assert "/admin/lab/account" not in stand.get_output("payment")


def test_an_idle_connection_is_reset_unless_the_shop_closes_it_first(stand, change_account):
    change_account(idle_timeout_seconds=0.05)
    with open_connection(stand, timeout=30) as connection:
        connection.sendall(CHARGES_REQUEST)
        response = b""
        while not response.endswith(b"}"):
            response += connection.recv(4096)
        time.sleep(0.5)
        connection.sendall(CHARGES_REQUEST)
        with pytest.raises(ConnectionResetError):
            connection.recv(4096)

    def place_orders_with_pauses():
        for _ in range(3):
            time.sleep(0.2)
            yield buyer.place_order().status_code

    buyer = stand.log_in_buyer()
    stand.set_knobs(payment_retries=0)
    assert 502 in list(place_orders_with_pauses())
    assert "reset by peer" in wait_until(lambda: stand.get_logs(status=502))[0]["payment_error"]
    stand.shop.put("/admin/provider", json={"keep_alive_seconds": 0}).raise_for_status()
    assert list(place_orders_with_pauses()) == [201, 201, 201]


def test_a_black_hole_leaves_no_signal_and_the_other_endpoint_works(stand, change_account):
    change_account(unreachable_endpoint="primary")
    with open_connection(stand, timeout=0.3) as connection:
        connection.sendall(CHARGES_REQUEST * 2)
        with pytest.raises(TimeoutError):
            connection.recv(4096)
    buyer = stand.log_in_buyer()
    stand.set_knobs(payment_timeout=0.2, payment_retries=0)
    assert buyer.place_order().status_code == 504
    assert stand.get_counter_increase("payment_requests_total", "payment") == 0
    assert stand.get_metric("payment_in_progress", "payment") == 0

    stand.set_knobs(payment_timeout=10)
    stand.shop.put("/admin/provider", json={"endpoint": "standby"}).raise_for_status()
    assert buyer.post("/api/orders").status_code == 201
    assert stand.get_counter_increase("payment_requests_total", "payment", status=200) == 1
