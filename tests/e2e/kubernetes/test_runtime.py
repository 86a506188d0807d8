"""The commands of `stand` against a namespace."""

import re

import httpx
import pytest

from stand.runtime.kubernetes.chart import read_chart_services
from tests.support import wait_until
from tests.support.faults import FAULT_DRILL
from tests.support.kubernetes.stand import run_stand

pytestmark = pytest.mark.kubernetes

ALL_RUNNING = dict.fromkeys(read_chart_services(), "running")


@pytest.fixture(scope="module")
def installed_stand(cluster, values_file, tmp_path_factory):
    with run_stand(cluster, tmp_path_factory.mktemp("runtime"), "runtime", values_file) as stand:
        yield stand


@pytest.fixture
def stand(installed_stand):
    yield installed_stand
    installed_stand.run_cli("reset")


def read_states(stand):
    return dict(re.findall(r"^  (\S+) +(\S+)", stand.run_cli("status").stdout, re.MULTILINE))


def get_knob(stand, key):
    return stand.shop.get("/admin/config").json()[key]


def test_status_logs_and_the_database_clients_reach_the_pods(stand):
    assert read_states(stand) == ALL_RUNNING
    response = stand.log_in_buyer().place_order(headers={"X-Request-ID": "order-in-a-pod"})
    assert response.status_code == 201
    wait_until(lambda: "order-in-a-pod" in stand.run_cli("logs", "shop").stdout, pause=1)
    query = "SELECT price FROM products WHERE id = 1"
    assert stand.run_cli("psql", "-tAc", query).stdout == "137.00\n"
    assert stand.run_cli("redis-cli", "PING").stdout == "PONG\n"


def test_a_killed_service_stays_stopped_and_starts_with_its_data_and_knobs(stand):
    buyer = stand.log_in_buyer()
    assert buyer.place_order().status_code == 201
    data = stand.read_stored_data()
    stand.run_cli("set", "delay_ms=70")
    stand.run_cli("kill", "payment")
    assert buyer.place_order().status_code in (502, 504)
    assert read_states(stand) == ALL_RUNNING | {"payment": "stopped"}
    assert "payment" not in stand.get_pods()

    stand.run_cli("start", "payment")
    assert stand.read_stored_data()["ledger"] == data["ledger"]
    assert stand.payment.get("/admin/config").json()["delay_ms"] == 70
    assert buyer.place_order().status_code == 201


def test_kill_gives_postgres_no_time_to_shut_down(stand):
    stand.run_cli("kill", "postgres")
    stand.run_cli("start", "postgres")
    assert "was not properly shut down" in stand.run_cli("logs", "postgres").stdout


def test_kubernetes_replaces_a_deleted_pod_and_the_orders_are_kept(stand):
    buyer = stand.log_in_buyer()
    assert buyer.place_order().status_code == 201
    data, pod_ids = stand.read_stored_data(), stand.get_pod_ids()
    stand.run_kubectl("delete", "pod", "postgres-0")
    wait_until(lambda: read_states(stand) == ALL_RUNNING, 120, pause=2)
    assert stand.list_replaced_services(pod_ids) == {"postgres"}
    assert stand.read_stored_data() == data
    wait_until(lambda: stand.shop.get("/readyz").is_success)
    assert buyer.place_order().status_code == 201


def test_reset_starts_killed_and_paused_services(stand):
    stand.run_cli("kill", "redis")
    stand.run_cli("pause", "payment")
    with pytest.raises(httpx.ReadTimeout):
        stand.payment.get("/healthz", timeout=1)
    states = read_states(stand)
    assert (states["redis"], states["payment"]) == ("stopped", "paused")

    stand.run_cli("reset")
    wait_until(lambda: stand.shop.get("/readyz").is_success)
    assert stand.log_in_buyer().place_order().status_code == 201


def test_a_bounce_keeps_live_knobs_and_a_restart_applies_the_variables(stand):
    stand.run_cli("set", "payment_retries=1")
    pod_ids = stand.get_pod_ids()
    stand.run_cli("bounce", "shop")
    assert stand.list_replaced_services(pod_ids) == {"shop"}
    assert get_knob(stand, "payment_retries") == 1
    stand.run_cli("restart", "shop", DB_POOL_MAX=15)
    assert (get_knob(stand, "payment_retries"), get_knob(stand, "db_pool_max")) == (3, 15)


def test_an_invalid_variable_is_named(stand):
    result = stand.run_cli("restart", "shop", check=False, DB_POOL_MAX="many")
    stand.run_cli("restart", "shop")
    assert result.returncode == 2
    assert "DB_POOL_MAX must be" in result.stderr


def test_a_drill_runs_its_fault_in_the_console_and_its_sql_in_psql(stand, tmp_path):
    drill = tmp_path / "fault.yaml"
    drill.write_text(FAULT_DRILL)
    assert "Passed" in stand.run_cli("drill", drill).stdout
