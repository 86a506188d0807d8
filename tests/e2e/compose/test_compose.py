"""The real compose.yaml and Dockerfile, from a CRLF checkout, on stub base images.

The tests share one stand. Docker is configured with a proxy that refuses connections, so every
test also checks that probes and calls between services bypass it.
"""

import json
import sys

import httpx
import pytest

from tests.e2e.compose.project import (
    OLDEST_COMPOSE,
    PROXY_URL,
    README_COMMAND,
    README_SERVICES,
    get_container_ids,
    run_compose,
    run_in_container,
    select_compose_version,
)
from tests.support import ROOT, wait_until
from tests.support.faults import FAULT_DRILL
from tests.support.sampling import mark_unsampled_as_long

pytestmark = pytest.mark.compose

INFRASTRUCTURE_DRILLS = (
    "payment-gone",
    "postgres-paused",
    "postgres-restarted",
    "redis-lost",
    "shop-killed",
    "graceful-shutdown",
)


def test_the_readme_command_starts_every_service_even_if_cadvisor_fails(compose_stand):
    assert compose_stand.runtime.get_states() == dict.fromkeys(README_SERVICES, "running")
    assert compose_stand.log_in_buyer().place_order().status_code == 201
    wait_until(lambda: compose_stand.query_prometheus("shop_orders_created_total > 0"))


def test_prometheus_scrapes_every_target_and_does_not_alert_on_cadvisor(compose_stand):
    def check_targets():
        samples = compose_stand.query_prometheus("up")
        values = {sample["metric"]["job"]: sample["value"][1] for sample in samples}
        jobs = [
            "shop",
            "shop-canary",
            "payment",
            "worker",
            "telemetry",
            "prometheus",
            "alertmanager",
            "node",
            "postgres",
        ]
        assert values == dict.fromkeys(jobs, "1") | {"cadvisor": "0"}
        return True

    wait_until(check_targets, 60)
    assert compose_stand.query_prometheus('ALERTS{job="cadvisor"}') == []


def test_calls_between_services_bypass_the_injected_proxy(compose_stand):
    assert f"https_proxy={PROXY_URL}\n" in run_in_container(compose_stand, "grafana", "env")
    for datasource_url in (
        "$PROMETHEUS_URL/-/ready",
        "$ALERTMANAGER_URL/-/ready",
        "$LOKI_URL/ready",
        "$TEMPO_URL/ready",
    ):
        run_in_container(compose_stand, "grafana", "sh", "-c", f"wget -qO- {datasource_url}")
    for service, path in (("loki", "/loki/api/v1/push"), ("tempo", "/v1/traces")):

        def has_received_data(service=service, path=path):
            compose_stand.shop.get("/api/categories")
            return (
                f'POST {path} HTTP/1.1" 200' in run_compose(compose_stand, "logs", service).stdout
            )

        wait_until(has_received_data, 60)


def test_grafana_becomes_healthy_without_tempo(compose_stand):
    compose_stand.runtime.kill_service("tempo")
    compose_stand.runtime.bounce_service("grafana")
    assert compose_stand.runtime.get_state("grafana") == "running"
    assert compose_stand.runtime.repair_services() == ["tempo"]


def test_the_console_serves_its_page_and_runs_an_incident_from_its_container(compose_stand):
    wait_until(lambda: "hang_rate" in compose_stand.get_client("console").get("/").text)
    compose_stand.run_cli("incident", "start", "partition-down")
    result = compose_stand.run_cli("incident", "check", check=False)
    assert "down_shard=1" in compose_stand.run_cli("incident", "stop").stdout
    assert result.returncode == 1, result.stderr


def test_a_drill_on_the_host_runs_its_fault_in_the_console_and_its_sql_in_psql(
    compose_stand, tmp_path
):
    drill = tmp_path / "fault.yaml"
    drill.write_text(FAULT_DRILL)
    assert "Passed" in compose_stand.run_cli("drill", drill).stdout
    overrides = "SELECT count(*) FROM pg_file_settings WHERE name ~ 'read_only'"
    assert compose_stand.run_cli("psql", "-Atc", overrides).stdout == "0\n"


def test_the_image_is_unprivileged_and_has_the_consoles_files_but_no_local_runner(compose_stand):
    script = "import os, importlib.util as u; print(os.getuid(), u.find_spec('rattler'))"
    assert run_in_container(compose_stand, "console", "python", "-c", script) == "10001 None\n"
    files = ("docs/runbook.md", "grafana/dashboards/shop-overview.json")
    assert "## ShopDown" in run_in_container(compose_stand, "console", "cat", *files)


def test_the_lessons_command_recreates_only_the_shop(compose_stand):
    compose_stand.set_knobs(delay_ms=70)
    before = get_container_ids(compose_stand)
    variables = {"PAYMENT_TIMEOUT": 1, "LOG_LEVEL": "DEBUG", "TRACING_ENABLED": 0}
    run_compose(compose_stand, *README_COMMAND, "shop", **variables)

    after = get_container_ids(compose_stand)
    assert [name for name in before if before[name] != after[name]] == ["shop"]
    assert "PAYMENT_TIMEOUT=1\n" in run_in_container(compose_stand, "shop", "env")
    assert compose_stand.payment.get("/admin/config").json()["delay_ms"] == 70


def test_a_bounce_keeps_live_knobs_and_a_restart_discards_them(compose_stand):
    compose_stand.set_knobs(payment_retries=1)
    compose_stand.run_cli("bounce", "shop")
    assert compose_stand.shop.get("/admin/config").json()["payment_retries"] == 1
    before = get_container_ids(compose_stand)
    compose_stand.run_cli("restart", "shop")
    assert compose_stand.shop.get("/admin/config").json()["payment_retries"] == 3
    after = get_container_ids(compose_stand)
    assert [name for name in before if before[name] != after[name]] == ["shop"]


def test_repair_starts_killed_and_paused_services(compose_stand):
    compose_stand.run_cli("kill", "redis")
    compose_stand.run_cli("pause", "payment")
    with pytest.raises(httpx.ReadTimeout):
        compose_stand.payment.get("/healthz", timeout=1)
    states = compose_stand.runtime.get_states()
    assert (states["redis"], states["payment"]) == ("stopped", "paused")

    assert sorted(compose_stand.runtime.repair_services()) == ["payment", "redis"]
    wait_until(lambda: compose_stand.shop.get("/readyz").is_success)
    assert compose_stand.log_in_buyer().place_order().status_code == 201


@pytest.mark.parametrize("drill", mark_unsampled_as_long(INFRASTRUCTURE_DRILLS, 2))
def test_an_infrastructure_drill_passes(compose_stand, drill):
    assert "Passed" in compose_stand.run_cli("drill", drill).stdout


def test_the_lessons_scripts_reach_a_compose_stand(compose_stand):
    scripts = ROOT / "scripts"
    query = "SELECT price FROM products WHERE id = 1"
    assert compose_stand.run_command(scripts / "psqlshop", "-tAc", query).stdout == "137.00\n"
    assert compose_stand.run_cli("redis-cli", "PING").stdout == "PONG\n"
    compose_stand.run_command(scripts / "set-env.sh", "DB_POOL_MAX=15")
    assert compose_stand.shop.get("/admin/config").json()["db_pool_max"] == 15
    assert ": 201 in" in compose_stand.run_command(scripts / "order.sh", 2).stdout
    assert '"route": "/api/orders"' in compose_stand.run_cli("logs", "shop").stdout


def test_lessons_prepare_changes_the_variables_and_the_database(compose_stand):
    output = compose_stand.run_cli("lessons", "prepare", "cache").stdout
    assert "created the index orders_user_id_idx" in output
    assert not compose_stand.shop.get("/admin/config").json()["bug_n_plus_one"]
    assert "dropped the index" in compose_stand.run_cli("lessons", "prepare", "patterns").stdout


def test_an_invalid_variable_is_named(compose_stand):
    result = compose_stand.run_cli("restart", "shop", check=False, DB_POOL_MAX="many")
    compose_stand.run_cli("restart", "shop")
    assert result.returncode == 2
    assert "DB_POOL_MAX must be" in result.stderr


def test_the_gateway_starts_on_demand_and_forwards_requests(compose_stand):
    compose_stand.runtime.start_services("gateway")
    assert compose_stand.get_client("gateway").get("/api/products/1").json()["id"] == 1
    assert "http://tempo:4318/" in run_in_container(
        compose_stand, "gateway", "cat", "/tmp/traefik.yml"
    )


def test_without_loki_and_tempo_the_embedded_store_gets_logs_and_spans(compose_stand):
    run_compose(compose_stand, "stop", "loki", "tempo")
    compose_stand.runtime.bounce_service("gateway")
    # By its own id: the store can also hold earlier requests, whose gateway spans went to Tempo.
    headers = {"X-Request-ID": "without-loki"}
    response = compose_stand.get_client("gateway").get("/api/products/2", headers=headers)
    assert response.status_code == 200

    def has_stored_trace():
        filters = ("--service", "shop", "--request-id", "without-loki", "--json")
        records = json.loads(compose_stand.run_cli("search", "logs", *filters).stdout)
        assert records
        spans = json.loads(compose_stand.run_cli("trace", records[0]["trace_id"], "--json").stdout)
        return {span["service"] for span in spans} == {"gateway", "shop"}

    wait_until(has_stored_trace, 90)


def test_off_loopback_grafana_requires_a_token_and_has_no_anonymous_access(compose_stand, tmp_path):
    (tmp_path / "run.sh").write_text("#!/bin/sh\nenv\n")
    (tmp_path / "run.sh").chmod(0o755)
    # `run` publishes no port.
    command = ("run", "--rm", "-T", "-v", f"{tmp_path}/run.sh:/run.sh:ro", "grafana")
    result = run_compose(compose_stand, *command, check=False, BIND_ADDR="0.0.0.0")
    assert result.returncode != 0
    assert "set ADMIN_TOKEN" in result.stderr

    result = run_compose(compose_stand, *command, BIND_ADDR="0.0.0.0", ADMIN_TOKEN="secret")
    expected = {"GF_AUTH_ANONYMOUS_ENABLED=false", "GF_SECURITY_ADMIN_PASSWORD=secret"}
    assert expected <= set(result.stdout.splitlines())


def test_a_restart_applies_a_new_token_to_every_service_that_has_it(compose_stand):
    compose_stand.run_cli("restart", "shop", ADMIN_TOKEN="secret")
    for service in ("shop", "payment", "worker", "console", "telemetry", "gateway"):
        assert "ADMIN_TOKEN=secret\n" in run_in_container(compose_stand, service, "env"), service


def test_a_local_stand_is_not_started_beside_a_compose_stand(compose_stand):
    result = compose_stand.run_command(sys.executable, "-m", "stand", "up", check=False)
    assert "Compose already runs this stand" in result.stderr


def test_the_readme_command_starts_every_service_on_compose_2(compose_stand):
    run_compose(compose_stand, "--profile", "*", "down", "-t", "0")
    select_compose_version(compose_stand, OLDEST_COMPOSE)
    run_compose(compose_stand, *README_COMMAND, timeout=900)

    runtime = compose_stand.runtime
    assert runtime.get_states() == dict.fromkeys(README_SERVICES, "running")
    assert runtime.get_applied_settings("shop") == runtime.get_configured_settings("shop")
    assert compose_stand.log_in_buyer().place_order().status_code == 201
