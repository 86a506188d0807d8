"""Every admin route is found in the service's own OpenAPI, so a new one is covered at once."""

import re

import pytest

SERVICES = ["shop", "payment"]
KNOB = {"shop": "cache_ttl", "payment": "delay_ms"}


def get_admin_statuses(client, headers):
    paths = client.get("/openapi.json").json()["paths"]
    routes = [
        (method, path) for path in paths if path.startswith("/admin") for method in paths[path]
    ]
    assert ("post", "/admin/config") in routes
    return {
        client.request(method, re.sub("{.*}", "1", path), headers=headers).status_code
        for method, path in routes
    }


@pytest.mark.parametrize("service", SERVICES)
def test_without_a_token_admin_routes_reject_a_foreign_origin_or_host(stand, service):
    client = stand.get_client(service)
    for headers in (
        {"Origin": "http://other.test"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "other.test"},
        {"Host": "localhost.other.test"},
    ):
        assert get_admin_statuses(client, headers) == {403}, headers


@pytest.mark.parametrize("service", SERVICES)
def test_a_non_json_body_is_a_415_and_changes_no_knob(stand, service):
    client = stand.get_client(service)
    before = client.get("/admin/config").json()
    for media_type in ("text/plain", "application/x-www-form-urlencoded", None):
        headers = {"Content-Type": media_type} if media_type else {}
        response = client.post(
            "/admin/config", content=f'{{"{KNOB[service]}": 7}}', headers=headers
        )
        assert response.status_code == 415
    assert client.get("/admin/config").json() == before


@pytest.mark.parametrize("service", SERVICES)
def test_admin_routes_accept_loopback_hosts_service_names_and_the_same_origin(stand, service):
    for headers in (
        {"Host": "localhost:8000"},
        {"Host": "[::1]:8000"},
        {"Host": f"{service}:8000"},
        {"Origin": stand.get_url(service)},
    ):
        assert stand.get_client(service).get("/admin/config", headers=headers).status_code == 200


@pytest.mark.parametrize("service", SERVICES)
def test_admin_token_guards_every_admin_route_and_nothing_else(launch, service):
    process = launch(service, ADMIN_TOKEN="s3cret").wait_for("/healthz")
    client = process.client
    for headers in ({}, {"Authorization": "Bearer s3cre"}, {"Authorization": "s3cret"}):
        assert get_admin_statuses(client, headers) == {401}, headers
    authorized = {"Authorization": "Bearer s3cret", "Host": "classroom.test"}
    changed = client.post("/admin/config", json={KNOB[service]: 7}, headers=authorized)
    assert changed.json()[KNOB[service]] == 7
    assert client.get("/metrics").status_code == 200
    assert "s3cret" not in process.get_output()
