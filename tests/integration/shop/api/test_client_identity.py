"""The log line of every API request identifies its client."""

import httpx
import pytest

from tests.support import wait_until
from tests.support.helpers import get_request_telemetry, get_status_and_detail


def get_log_line(stand, response):
    return wait_until(lambda: stand.get_logs(request_id=response.headers["x-request-id"]))[0]


def test_public_routes_and_rejections_log_the_user_id(stand):
    buyer = stand.log_in_buyer(42)
    responses = [
        buyer.get("/api/products/1"),
        buyer.get("/api/products?size=0"),
        buyer.get("/api/unknown"),
        buyer.put("/api/cart"),
    ]
    stand.set_knobs(rate_limit=0.001)
    responses += [buyer.get("/api/categories") for _ in range(2)]
    assert [response.status_code for response in responses] == [200, 422, 404, 405, 200, 429]
    for response in responses:
        line = get_log_line(stand, response)
        assert (line["user_id"], line["client"]) == (42, "127.0.0.1")


def test_an_unknown_token_does_not_fail_a_public_route(stand):
    response = stand.shop.get("/api/products/1", headers={"Authorization": "Bearer unknown"})
    assert response.status_code == 200
    assert "user_id" not in get_log_line(stand, response)


def test_the_session_is_read_once_for_a_request(stand):
    stand.set_knobs(rate_limit=100, waiting_room_rate=100)
    _, span_names = get_request_telemetry(stand, stand.log_in_buyer().get("/api/cart"))
    assert span_names.count("GET") == 1


def test_while_redis_hangs_public_routes_stop_waiting_for_it(stand):
    buyer = stand.log_in_buyer(42)
    stand.runtime.pause_service("redis")
    try:
        assert buyer.get("/api/products/1").status_code == 200
        response = buyer.get("/api/products/1")
        assert response.status_code == 200
        assert "GET" not in get_request_telemetry(stand, response)[1]
        assert get_status_and_detail(buyer.get("/api/cart")) == (503, "redis unavailable")
    finally:
        stand.runtime.resume_service("redis")
    assert get_log_line(stand, buyer.get("/api/cart"))["user_id"] == 42
    assert get_log_line(stand, buyer.get("/api/products/1"))["user_id"] == 42


@pytest.mark.parametrize(("has_key", "expected"), [(True, "192.0.2.7"), (False, "127.0.0.1")])
def test_a_forwarded_address_is_trusted_only_from_the_gateway(stand, has_key, expected):
    middlewares = stand.shop.get("/admin/gateway").json()["http"]["middlewares"]
    headers = httpx.Headers({"X-Forwarded-For": "192.0.2.1, 192.0.2.7"})
    if has_key:
        headers.update(middlewares["gateway-headers"]["headers"]["customRequestHeaders"])
    response = stand.shop.get("/api/categories", headers=headers)
    assert get_log_line(stand, response)["client"] == expected
