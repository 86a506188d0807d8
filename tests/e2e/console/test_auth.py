"""The console's pages, API and WebSocket have the admin routes' access rules and request limits."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import aiohttp
from playwright.sync_api import expect

from servicekit.http.limits import MAX_BODY_BYTES, MAX_HEAD_BYTES
from tests.support import wait_until
from tests.support.console import click_link, submit_field
from tests.support.stand import Client

SOCKET_PATH = "/_nicegui_ws/socket.io/?EIO=4&transport="
PATHS = ("/", "/logs", f"/traces/{'a' * 32}", SOCKET_PATH + "polling")
TOKEN = "s3cret+/="


def get_handshake_status(stand, query="", **headers):
    async def connect_websocket():
        url = stand.get_url("console") + SOCKET_PATH + "websocket" + query
        try:
            async with aiohttp.ClientSession() as http, http.ws_connect(url, headers=headers):
                return 101
        except aiohttp.WSServerHandshakeError as error:
            return error.status

    with ThreadPoolExecutor() as executor:  # Playwright uses this thread's event loop
        return executor.submit(asyncio.run, connect_websocket()).result()


def test_without_a_token_it_rejects_another_origin_or_host(stand, start_console):
    start_console()
    url = stand.get_url("console")
    http = Client(url)
    assert get_handshake_status(stand, Origin=url) == 101
    assert http.get("/").headers["X-Frame-Options"] == "DENY"
    for headers in ({"Origin": "http://other.example"}, {"Origin": "null"}, {"Host": "a.example"}):
        assert get_handshake_status(stand, **headers) == 403
        assert {http.get(path, headers=headers).status_code for path in PATHS} == {403}
        for path in ("/admin/incident/start", "/admin/load/stop"):
            assert http.post(path, json={}, headers=headers).status_code == 403
    assert http.post("/admin/incident/start", data={"seed": 1}).status_code == 415
    response = http.post("/admin/incident/status", json={})
    assert response.status_code == 409
    assert "stand incident start" in response.json()["detail"]


def test_it_has_the_request_limits_and_errors_of_the_other_services(stand, start_console):
    start_console()
    http = Client(stand.get_url("console"))
    http.headers["Content-Type"] = "application/json"

    def start_incident(content):
        return http.post("/admin/incident/start", content=content)

    assert http.head("/healthz").status_code == 200
    oversized = b'{"name": "%b"}' % (b"x" * MAX_BODY_BYTES)
    for response in (
        start_incident(oversized),
        start_incident(iter([oversized])),  # chunked, without Content-Length
    ):
        assert response.status_code == 413
        assert str(MAX_BODY_BYTES) in response.json()["detail"]
    for path in ("/", "/healthz"):
        assert http.get(path, headers={"X-Padding": "x" * MAX_HEAD_BYTES}).status_code == 431
    for content in (b'{"seed": NaN}', b'{"seed": Infinity}', b'{"seed": "s3cret"}', b'{"s3cret'):
        response = start_incident(content)
        assert response.status_code == 422
        assert "s3cret" not in response.text
    assert start_incident(b"[" * 30_000).status_code == 400
    response = start_incident(b'{"name": "%b"}' % (b"x" * 10_000))
    assert response.status_code in range(400, 500)
    assert len(response.text) < 500


def test_with_a_token_everything_needs_the_login(stand, start_console, open_page):
    start_console(ADMIN_TOKEN=TOKEN)
    http = Client(stand.get_url("console"))
    assert {http.get(path).status_code for path in PATHS} == {401}
    assert http.post("/admin/incident/start", json={}).status_code == 401
    assert http.post("/admin/load/stop").status_code == 401
    assert get_handshake_status(stand) == 403
    assert get_handshake_status(stand, Authorization=f"Bearer {TOKEN}") == 101
    other_origin = {"Origin": "http://other.example"}
    assert http.post("/login", data={"token": TOKEN}, headers=other_origin).status_code == 403
    assert http.post("/login", content=b"token=\xff%ff").status_code == 401
    assert http.post("/login", content=b"x" * (MAX_BODY_BYTES + 1)).status_code == 413
    for next_url in ("//other.example", "/\\other.example", "http://other.example"):
        response = http.post("/login", data={"token": TOKEN, "next": next_url})
        assert response.next_request.url.host == "127.0.0.1"
        assert "\\" not in response.headers["Location"]

    page = open_page("/logs?status=5xx&since=5m")
    submit_field(page, "This stand's ADMIN_TOKEN", "пароль")
    expect(page.get_by_role("alert")).to_have_text("The token is not this stand's ADMIN_TOKEN.")
    submit_field(page, "This stand's ADMIN_TOKEN", TOKEN)
    expect(page.get_by_label("Status")).to_have_value("5xx")
    click_link(page, "Overview")
    page.locator("[data-knob=adaptive_timeout]").get_by_role("switch").click()
    wait_until(lambda: stand.shop.get("/admin/config").json()["adaptive_timeout"])

    [cookie] = page.context.cookies()
    assert cookie["httpOnly"]
    assert "s3cret" not in cookie["value"] + page.content()
    logged_in = {"Cookie": f"{cookie['name']}={cookie['value']}"}
    assert get_handshake_status(stand, **logged_in) == 101
    assert get_handshake_status(stand, **logged_in, **other_origin) == 403
