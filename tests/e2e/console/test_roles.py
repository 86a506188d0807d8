"""What TEAM_TOKEN may and may not do over HTTP and the WebSocket."""

import json
import re
import sys

import pytest

from stand.console.ui.layout import ROUTES
from tests.e2e.console.test_auth import get_handshake_status
from tests.support.console import ADMIN_TOKEN, HOSTED, TEAM_TOKEN
from tests.support.stand import Client

pytestmark = pytest.mark.slow

# A new route fails the test until it is in one of these sets.
TEAM_ROUTES = {
    *(f"POST /admin/incident/{name}" for name in ("status", "hint", "causes", "answer", "check")),
    "POST /admin/sql",
    "POST /admin/redis",
}
INSTRUCTOR_ROUTES = {
    *(f"POST /admin/incident/{name}" for name in ("start", "stop", "progress", "host-outcome")),
    "GET /admin/incident/answers",
    "POST /admin/load/stop",
    "POST /admin/progress",
    "PUT /admin/course",
    "POST /admin/faults",
    "DELETE /admin/faults",
    "GET /admin/class/progress",
    "GET /admin/class/results",
    "DELETE /admin/class/drill",
}
HEALTH_ROUTES = {"GET /healthz", "HEAD /healthz", "GET /health", "HEAD /health"}
LIST_ROUTES = """
import json
from nicegui import app as pages
from stand.console.app import create_app
routes = [*create_app().routes, *pages.routes]
print(json.dumps([f"{m} {r.path}" for r in routes for m in getattr(r, "methods", ())]))
"""


def log_in(stand, token, **headers):
    """Return the Cookie header of that login."""
    response = Client(stand.get_url("console")).post(
        "/login", data={"token": token}, headers=headers
    )
    assert response.status_code == 303
    return {"Cookie": response.headers["Set-Cookie"].partition(";")[0]}


def test_every_route_is_classified_and_refuses_a_team_unless_it_is_marked(stand, start_console):
    start_console(**HOSTED)
    listing = stand.run_command(
        sys.executable, "-c", LIST_ROUTES, PYTEST_CURRENT_TEST="", **HOSTED
    ).stdout
    routes = {route for route in json.loads(listing) if not route.startswith("GET /_nicegui/")}
    pages = {f"GET {path}" for path in ROUTES}
    assert routes == TEAM_ROUTES | INSTRUCTOR_ROUTES | HEALTH_ROUTES | pages

    url = stand.get_url("console")
    team, instructor_cookie = Client(url, TEAM_TOKEN), log_in(stand, ADMIN_TOKEN)
    browser = Client(url)
    for route in TEAM_ROUTES | INSTRUCTOR_ROUTES:
        status = team.request(*route.split(), json={}, headers=instructor_cookie).status_code
        assert status in ({403} if route in INSTRUCTOR_ROUTES else {200, 409, 422}), route
        assert browser.request(*route.split(), json={}).status_code == 401, route
    team_cookie = log_in(stand, TEAM_TOKEN)
    for route in INSTRUCTOR_ROUTES:
        assert browser.request(*route.split(), json={}, headers=team_cookie).status_code == 401


def test_a_login_is_bound_to_its_role_and_its_stand(stand, start_console):
    console = start_console(**HOSTED)
    http = Client(stand.get_url("console"))
    team, instructor = log_in(stand, TEAM_TOKEN), log_in(stand, ADMIN_TOKEN)
    client_id = re.search(r"client_id\W+([\w-]{36})", http.get("/", headers=instructor).text)[1]
    assert get_handshake_status(stand, f"&client_id={client_id}", **team) == 403
    assert get_handshake_status(stand, f"&client_id={client_id}", **instructor) == 101

    ingress = {"Host": "team-1.class.example", "Origin": "https://team-1.class.example"}
    response = http.post("/login", data={"token": TEAM_TOKEN}, headers=ingress)
    assert "Secure" in response.headers["Set-Cookie"]
    assert response.headers["Location"] == "/"
    assert get_handshake_status(stand, **team, **ingress) == 101
    sibling = ingress | {"Origin": "https://team-2.class.example"}
    assert get_handshake_status(stand, **team, **sibling) == 403
    assert http.post("/logout", headers=team | sibling).status_code == 403

    console.terminate()
    console.wait(60)
    start_console(**HOSTED | {"TEAM_TOKEN": "another-team"})
    http = Client(stand.get_url("console"))
    assert http.post("/login", data={"token": TEAM_TOKEN}).status_code == 401
    name = log_in(stand, ADMIN_TOKEN)["Cookie"].partition("=")[0]
    for other_stand in (team, instructor):
        other_name, _, value = other_stand["Cookie"].partition("=")
        assert other_name != name
        assert http.get("/", headers={"Cookie": f"{name}={value}"}).status_code == 401
