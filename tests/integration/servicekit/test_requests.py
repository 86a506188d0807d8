"""What every service does with a request, whatever its route."""

import json
import socket

import pytest

from tests.support import wait_until


def send_raw_request(stand, target, host=b"localhost"):
    address, port = stand.folder.get_address("shop").split(":")
    with socket.create_connection((address, int(port)), timeout=30) as connection:
        connection.sendall(b"GET %b HTTP/1.1\r\nHost: %b\r\n\r\n" % (target, host))
        return int(connection.recv(4096).split()[1])


@pytest.mark.parametrize("service", ["shop", "payment", "worker"])
def test_head_works_on_the_health_route(stand, service):
    assert stand.get_client(service).head("/healthz").status_code == 200


def test_a_validation_error_names_the_limit_and_does_not_repeat_the_input(stand):
    [error] = stand.shop.get("/api/products?size=101").json()["detail"]
    assert error == {
        "type": "less_than_equal",
        "loc": ["query", "size"],
        "msg": "Input should be less than or equal to 100",
        "ctx": {"le": 100},
    }
    response = stand.shop.post("/api/register", json={"email": "no-at", "password": "secret"})
    assert response.status_code == 422
    assert "secret" not in response.text


@pytest.mark.parametrize(
    ("target", "host"),
    [
        (b"/api/products?q=\xd2\xee\xe2\xe0\xf0", b"localhost"),
        (b"/api/products?q=%ff%00[", b"localhost"),
        (b"/api/products", b"["),
        (b"/api/products", b"\xff:x"),
        (b"//[/x?a", b"localhost"),
    ],
)
def test_a_malformed_url_or_host_is_no_server_error(stand, target, host):
    assert send_raw_request(stand, target, host) < 500
    assert "Traceback" not in stand.get_output()


def test_a_log_line_has_the_clients_address(stand):
    request_id = stand.shop.get("/api/products/1").headers["x-request-id"]
    [line] = wait_until(lambda: stand.get_logs(request_id=request_id))
    assert line["client"] == "127.0.0.1"


def test_each_worker_process_logs_its_pid_once(start_stand):
    stand = start_stand(WEB_CONCURRENCY=2)

    def list_started_pids():
        lines = stand.runtime.launchers["shop"].log_file.read_text().splitlines()
        return [json.loads(line)["pid"] for line in lines if "worker process started" in line]

    wait_until(lambda: len(list_started_pids()) == 2)
    assert len(set(list_started_pids())) == 2


def test_the_hidden_fault_route_tells_only_whether_one_is_set(stand):
    try:
        stand.payment.put("/admin/lab/hidden", json={"delay_ms": 777}).raise_for_status()
        assert stand.payment.get("/admin/lab/hidden").json() == {"active": True}
    finally:
        stand.payment.put("/admin/lab/hidden", json={})
    assert stand.payment.get("/admin/lab/hidden").json() == {"active": False}


def test_a_server_span_has_the_method_route_and_status_and_no_text_from_the_client(stand):
    stand.shop.get("/api/products?q=private")
    [span] = wait_until(lambda: stand.telemetry.get_spans(name="GET /api/products"))
    expected = {"http.method": "GET", "http.route": "/api/products", "http.status_code": 200}
    assert span.attributes == expected | {"service.version": "1.0.0"}
