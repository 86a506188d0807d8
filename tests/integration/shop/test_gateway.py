"""The gateway and the sidecar, against real Traefik."""

import httpx
import pytest

from tests.support import wait_until
from tests.support.stand import Client


@pytest.fixture
def gateway(stand):
    stand.runtime.start_services("gateway")
    with Client(stand.get_url("gateway")) as client:
        yield client


def test_twelve_calls_are_one_trace_while_the_shop_counts_four(stand, gateway):
    stand.run_cli("set", "fail_rate=1", "delay_ms=0", "sidecar_enabled=1", "sidecar_retries=2")
    buyer = stand.log_in_buyer()
    buyer.base_url = gateway.base_url

    assert buyer.place_order().status_code == 502

    assert stand.get_counter_increase("shop_payment_requests_total") == 4
    assert stand.get_counter_increase("payment_requests_total", "payment") == 12
    [line] = wait_until(lambda: stand.get_logs(route="/api/orders"))

    def get_service_chains():
        spans = {
            span.span_id: span for span in stand.telemetry.get_spans(trace_id=line["trace_id"])
        }
        found = []
        for span in [span for span in spans.values() if span.name == "POST /pay"]:
            found.append([span.service])
            while span.parent_id:
                assert span.parent_id in spans
                span = spans[span.parent_id]
                found[-1] += [span.service] * (span.service != found[-1][-1])
        assert len(found) == 12
        return found

    assert wait_until(get_service_chains) == [["payment", "gateway", "shop", "gateway"]] * 12


def test_only_the_public_routes_are_forwarded(stand, gateway):
    for path in ("/api/products/1", "/healthz", "/readyz", "/openapi.json"):
        assert gateway.get(path).status_code == 200, path
    for path in ("/admin/config", "/admin/gateway", "/metrics", "/api/../admin/config"):
        # As it is written: the client would otherwise resolve the dots itself.
        response = gateway.get("/", extensions={"target": path.encode()})
        assert (response.status_code, response.text) == (404, "404 page not found\n"), path
    assert gateway.post("/admin/config", json={"payment_retries": 0}).status_code == 404
    assert stand.shop.get("/admin/config").json()["payment_retries"] == 3
    with Client(stand.get_url("sidecar")) as sidecar:
        assert sidecar.get("/admin/ledger").status_code == 404
        assert sidecar.post("/pay", json={}).status_code == 422


def test_a_forwarded_address_is_trusted_only_from_the_gateway(stand, gateway):
    stand.set_knobs(rate_limit=0.01, rate_limit_burst=1)

    def get_status(client, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        return client.get("/api/products/1", headers=headers).status_code

    assert get_status(stand.shop) == 200
    assert get_status(stand.shop, x_forwarded_for="192.0.2.1") == 429
    assert get_status(stand.shop, x_forwarded_for="192.0.2.2", x_gateway_key="wrong") == 429
    assert get_status(gateway, x_forwarded_for="192.0.2.3") == 429

    # The shop's peer is still Traefik, so only the header identifies this client.
    try:
        transport = httpx.HTTPTransport(local_address="127.0.0.2")
        with Client(stand.get_url("gateway"), transport=transport) as other_client:
            assert [get_status(other_client), get_status(other_client)] == [200, 429]
    except httpx.ConnectError:
        pytest.skip("this machine has only one loopback address")


def test_a_change_is_applied_when_set_returns(stand, gateway):
    buyer = stand.log_in_buyer()
    buyer.base_url = gateway.base_url
    output = stand.run_cli("set", "hang_rate=1", "payment_timeout=1", "sidecar_timeout=0.1").stdout
    assert "sidecar_timeout has no effect: it needs sidecar_enabled=1" in output

    stand.run_cli("set", "sidecar_enabled=1", "payment_timeout=600", "payment_retries=0")
    response = buyer.place_order()
    assert (response.status_code, response.json()) == (504, {"detail": "payment timeout"})


def test_set_says_how_to_start_a_gateway_that_is_not_running(stand):
    output = stand.run_cli("set", "gateway_retries=1", "sidecar_enabled=1").stdout
    assert "stand start gateway" in output
    assert "Payments fail" in output


@pytest.mark.proves("sidecar_timeout")
def test_the_sidecar_times_out_a_payment_that_the_shop_would_wait_for(stand, gateway):
    stand.set_knobs(delay_ms=2000, payment_retries=0, sidecar_timeout=0.1)
    stand.run_cli("set", "sidecar_enabled=1")  # returns when Traefik has the configuration
    assert stand.log_in_buyer().place_order().status_code == 504
