"""Releases under Compose, where the gateway and the canary are in different containers."""

import json
from collections import Counter

import pytest

from tests.e2e.compose.project import run_in_container
from tests.support import wait_until

pytestmark = pytest.mark.compose


def test_a_canary_is_promoted_from_the_consoles_container(compose_stand):
    stand = compose_stand

    def run_release_command(*arguments):
        run_in_container(stand, "console", "python", "-m", "stand", "release", *arguments)

    def count_versions():
        gateway = stand.get_client("gateway")
        return Counter(gateway.get("/api/products/1").headers["X-Shop-Version"] for _ in range(20))

    stand.runtime.start_services("gateway")
    run_release_command("deploy", "1.1.0", "--canary", "25")
    assert count_versions() == {"1.0.0": 15, "1.1.0": 5}
    wait_until(lambda: stand.query_prometheus('shop_build_info{job="shop-canary"}'), 60)

    run_release_command("promote")
    assert count_versions() == {"1.1.0": 20}
    stand.runtime.recreate_service("shop")
    assert stand.shop.get("/healthz").headers["X-Shop-Version"] == "1.1.0"
    run_release_command("rollback")
    assert stand.shop.get("/healthz").headers["X-Shop-Version"] == "1.0.0"


@pytest.mark.long
@pytest.mark.parametrize(
    "name",
    [
        "release-category-errors",
        "no-writes",
        "redis-out-of-memory",
        "revoked-api-key",
        "forgotten-maintenance",
        "timeout-in-wrong-unit",
    ],
)
def test_an_incident_of_each_area_runs_from_the_consoles_container(compose_stand, name):
    compose_stand.run_cli("incident", "start", name)
    check = compose_stand.run_cli("incident", "check", check=False)
    result = json.loads(compose_stand.run_cli("incident", "stop", "--json").stdout)
    assert check.returncode == 1, check.stdout + check.stderr
    assert result["score"] <= 30
    response = compose_stand.log_in_buyer().place_order()
    assert (response.status_code, response.headers["X-Shop-Version"]) == (201, "1.0.0")
