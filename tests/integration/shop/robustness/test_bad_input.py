"""Invalid input gets a 4xx that names the cause, and cannot corrupt metrics or logs."""

import json
import socket

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings

from servicekit.http.limits import MAX_BODY_BYTES, MAX_HEAD_BYTES
from shop.storage.carts import MAX_LINE_COUNT, MAX_QUANTITY
from tests.support import wait_until

JSON = {"Content-Type": "application/json"}


def fuzz_operation(operation, token):
    valid, invalid = (operation.as_strategy(mode) for mode in schemathesis.GenerationMode)

    @settings(
        max_examples=25,
        deadline=None,
        derandomize=True,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(valid | invalid)
    def check_status(case):
        response = case.call(headers={"Authorization": f"Bearer {token}"}, timeout=60)
        if response.status_code == 504:  # the correct response to a deadline that cannot be met
            assert float(response.request.headers["X-Deadline-Ms"]) < 1000
        else:
            assert response.status_code < 500, response.text

    check_status()


@pytest.mark.slow
@pytest.mark.parametrize("service", ["shop", "payment"])
def test_schemathesis_finds_no_500(start_stand, service):
    stand = start_stand(BCRYPT_ROUNDS=4, PAYMENT_DELAY_MS=0, PAYMENT_MAIL_DELAY_MS=0)
    schema = schemathesis.openapi.from_url(stand.get_url(service) + "/openapi.json")
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) >= 12
    for operation in operations:
        fuzz_operation(operation, stand.log_in_buyer().token)
    assert {line.get("error") for line in stand.get_logs(service, level="ERROR")} <= {
        "deadline expired"
    }


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("/api/cart/items", '{"product_id": 1, "qty": 0}', "qty"),
        ("/api/cart/items", '{"product_id": 1, "qty": NaN}', "qty"),
        ("/api/cart/items", '{"product_id": 1, "qty": true}', "qty"),
        ("/api/cart/items", '{"product_id": 1e30, "qty": 1}', "product_id"),
        ("/api/cart/items", f'{{"product_id": {2**63}, "qty": 1}}', "product_id"),
        ("/api/cart/items", f'{{"product_id": {2**40}, "qty": 1}}', "product not found"),
        ("/api/cart/items", f'{{"product_id": 1, "qty": {MAX_QUANTITY + 1}}}', "qty"),
        ("/api/cart/items", '{"product_id": 1, "qty": 1', "JSON"),
        ("/api/cart/items", "[" * 20_000, "JSON"),
        ("/api/cart/items", '{"qty": ' + "9" * 5000 + "}", "JSON"),
        ("/api/cart/items", b'{"qty": "\xff"}', "JSON"),
        ("/api/cart/items", " " * (MAX_BODY_BYTES + 1), f"at most {MAX_BODY_BYTES} bytes"),
        ("/api/register", '{"email": "a\\u0000@b.lab", "password": "password"}', "email"),
        ("/api/register", '{"email": "\\ud800@b.lab", "password": "password"}', "email"),
        ("/api/login", '{"email": "a\\u0000@b.lab", "password": "password"}', "email"),
        ("/api/login", '{"email": "user0001@shop.lab", "password": "\\ud800"}', "password"),
        ("/admin/config", '{"\\ud800": 1}', "knob|JSON"),
        ("/admin/config", '{"payment_timeout": Infinity}', "payment_timeout"),
        ("/admin/config", '{"_env_file": ".env"}', "not a knob"),
    ],
    ids=lambda value: repr(value[:40]),
)
def test_a_bad_body_is_a_4xx_that_names_the_cause(stand, path, body, cause):
    buyer = stand.log_in_buyer()
    response = buyer.post(path, content=body, headers=JSON)
    assert 400 <= response.status_code < 500
    assert any(word in json.dumps(response.json()["detail"]) for word in cause.split("|"))
    assert buyer.get_cart() == {}


@pytest.mark.parametrize("text", ["%", "_", "\\", "Товар_1", "' OR 1=1 --"])
def test_search_text_is_literal(stand, text):
    assert stand.shop.get("/api/products", params={"q": text}).json()["total"] == 0


def test_a_full_cart_rejects_more_and_is_unchanged(stand):
    buyer, full = (
        stand.log_in_buyer(21),
        dict.fromkeys(range(1, MAX_LINE_COUNT + 1), 1) | {1: MAX_QUANTITY},
    )
    stand.redis.hset("cart:21", mapping=full)
    for rejected in (buyer.add_item(MAX_LINE_COUNT + 1), buyer.add_item(1)):
        assert rejected.status_code == 422
        assert f"at most {MAX_LINE_COUNT} products" in rejected.json()["detail"]
    assert buyer.get_cart() == full
    assert buyer.add_item(2).status_code == 201


@pytest.mark.parametrize(
    ("head", "status"),
    [
        (b"GET /healthz HTTP/1.1\r\nX-Endless: ", b"431"),
        (b"GET /healthz?", b"431"),
        (b"POST /api/login HTTP/1.1\r\nHost: a\r\nContent-Length: 9999999999\r\n\r\n", b"413"),
        (
            b"POST /api/login HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\nfffffff\r\n",
            b"413",
        ),
    ],
)
def test_an_oversized_request_is_rejected_before_its_end(stand, head, status):
    limit = MAX_HEAD_BYTES - len(head) if status == b"431" else MAX_BODY_BYTES
    with socket.create_connection(("127.0.0.1", stand.folder.get_port("shop")), 30) as connection:
        connection.sendall(head + b"a" * (limit + 1))
        assert connection.recv(4096).split()[1] == status


def test_a_client_cannot_grow_the_set_of_labels(stand):
    def send_unusual_requests(word):
        stand.shop.get(f"/{word}")
        stand.shop.get(f"/api/products/{word}", headers={"X-Request-ID": word})
        stand.shop.request({"one": "PURGE", "two": "LINK"}[word], "/api/products")
        stand.payment.post(f"/{word}")
        return {
            (sample.name, *sample.labels.values())
            for service in ("shop", "payment")
            for sample in stand.get_samples(service)
        }

    assert send_unusual_requests("one") == send_unusual_requests("two")


def test_a_client_cannot_break_a_log_line(stand):
    forged = 'x", "level": "ERROR'
    stand.shop.get('/a%0A{"level": "ERROR"}%0D%1B[31m%FF', headers={"X-Request-ID": forged})
    [line] = wait_until(lambda: stand.get_logs(route="other"))
    assert (line["level"], line["request_id"]) == ("INFO", forged)
    assert all(text.isprintable() and json.loads(text) for text in stand.get_output().splitlines())


def test_no_password_or_token_reaches_logs_or_spans(stand):
    stand.set_knobs(log_level="DEBUG", bcrypt_rounds=4, rate_limit=1000, waiting_room_rate=1000)
    account = {"email": "secretive@shop.lab", "password": "correct-horse-battery"}
    stand.shop.post("/api/register", json=account | {"email": "no address"})
    stand.shop.post("/api/register", json=account)
    token = stand.shop.post("/api/login", json=account).json()["token"]
    stand.shop.get(f"/api/cart?token={token}", headers={"Authorization": f"Bearer {token}"})
    wait_until(lambda: stand.telemetry.get_spans(name="GET /api/cart"))

    sent = b"".join(body for bodies in stand.telemetry.bodies.values() for body in bodies)
    for secret in (account["password"], token):
        assert secret.encode() not in sent + stand.get_output().encode()
