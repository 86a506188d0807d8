"""The local runner, through its command line."""

import os
import re
import signal
import socket
import subprocess
import sys

import httpx
import psutil
import pytest

from stand.envfile import write_env
from stand.folder import Folder
from stand.runtime.launchers import Launcher
from stand.runtime.local import LocalRuntime
from stand.runtime.processes import has_exited, is_frozen
from tests.support import ROOT, create_stand, wait_until

WITHOUT_MONITORING = "--without=prometheus,alertmanager,loki,tempo,grafana"
ONLY_REQUIRED = f"{WITHOUT_MONITORING},console,worker,telemetry"


def list_processes(stand):
    """Every service's working directory is inside the stand's directory."""
    processes = psutil.process_iter(["cwd"])
    prefix = str(stand.folder.path)
    return [process for process in processes if (process.info["cwd"] or "").startswith(prefix)]


def get_knob(stand, key):
    return stand.shop.get("/admin/config").json()[key]


def create_program(directory, name, script):
    (directory / name).write_text(f"#!/bin/sh\n{script}\n")
    (directory / name).chmod(0o755)


def kill_supervisord(stand):
    daemon = psutil.Process(int((stand.folder.data_directory / "supervisord.pid").read_text()))
    services = daemon.children(recursive=True)
    daemon.kill()
    wait_until(lambda: has_exited(daemon))
    return services


@pytest.mark.slow
def test_up_down_wipe_lifecycle(tmp_path):
    with create_stand(DB_POOL_MAX=7, CACHE_TTL=30, PAYMENT_TIMOUT=1) as stand:
        # Nothing listens on this port, so a probe that used the proxy would fail.
        proxy = stand.folder.get_url("grafana")
        variables = {"PATH": tmp_path, "CACHE_TTL": 40, "no_proxy": "", "NO_PROXY": ""}
        variables |= {"http_proxy": proxy, "HTTP_PROXY": proxy, "ALL_PROXY": proxy}
        result = stand.run_cli("up", **variables)
        assert f"curl {stand.folder.get_url('shop')}/api/products/1" in result.stdout
        assert "not started: alertmanager, loki, tempo, grafana." in result.stdout
        assert "PAYMENT_TIMOUT is ignored; did you mean PAYMENT_TIMEOUT?" in result.stderr
        assert (get_knob(stand, "db_pool_max"), get_knob(stand, "cache_ttl")) == (7, 40)
        order = stand.log_in_buyer().place_order().json()
        wait_until(lambda: stand.query_prometheus("shop_orders_created_total == 1"))
        absent_jobs = "up{job=~'node|cadvisor|postgres|gateway|alertmanager'}"
        assert stand.query_prometheus(absent_jobs) == []

        connections = [
            each for process in list_processes(stand) for each in process.net_connections()
        ]
        assert {connection.laddr.ip for connection in connections} == {"127.0.0.1"}

        pids = stand.runtime.supervisor.get_pids()
        stand.run_cli("up", **variables)
        assert stand.runtime.supervisor.get_pids() == pids

        stand.run_cli("pause", "postgres")
        stand.run_cli("down")
        assert list_processes(stand) == []
        assert "no stand is running" in stand.run_cli("status", check=False).stderr
        assert '"/api/orders"' in stand.run_cli("logs", "shop").stdout

        stand.start()
        assert stand.log_in_buyer().get(f"/api/orders/{order['id']}").status_code == 200
        assert "data is deleted" in stand.run_cli("down", "--wipe").stdout
        assert list_processes(stand) == []
        assert list(stand.folder.data_directory.iterdir()) == []
        assert "Nothing to delete" in stand.run_cli("down", "--wipe").stdout


def test_stand_data_in_the_env_file_is_used_and_the_users_files_in_it_are_kept():
    directory_name = "мои файлы " + "x" * 80  # too long for the path of a socket
    with create_stand(STAND_DATA=directory_name) as stand:
        root = stand.folder.path / directory_name
        names = ("logs/shop.log", "shop/run/a", "grafana/a", "launchers/a", "supervisord.conf")
        for name in names:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(name)
        expected_paths = sorted(root.rglob("*"))
        environment = {k: v for k, v in stand.folder.environ.items() if k != "STAND_DATA"}

        def run_cli(*arguments):
            command = [sys.executable, "-m", "stand", *arguments]
            return subprocess.check_output(command, env=environment, cwd=ROOT, text=True)

        assert "Nothing to delete" in run_cli("down", "--wipe")
        try:
            run_cli("up", ONLY_REQUIRED)
            assert (root / "shop-stand-data/postgres/cluster").is_dir()
            socket_directory = (root / "shop-stand-data/socket").resolve().parent
        finally:
            output = run_cli("down", "--wipe")
        assert f"data is deleted: {root}/shop-stand-data" in output
        assert sorted(root.rglob("*")) == expected_paths
        assert [(root / name).read_text() for name in names] == list(names)
        assert not socket_directory.exists()


@pytest.mark.slow
def test_status_up_and_down_handle_the_orphans_of_a_killed_supervisord():
    with create_stand() as stand:
        stand.run_cli("up", ONLY_REQUIRED, ADMIN_TOKEN="from-the-shell")
        order_id = stand.run_sql("UPDATE orders SET total = 1 WHERE id = 7 RETURNING id")[0][0]
        orphans = kill_supervisord(stand)
        output = stand.run_cli("status").stdout
        assert re.findall(r"(\w+) +orphaned", output) == ["postgres", "redis", "payment", "shop"]
        for command in ("kill", "restart"):
            assert "`stand up`" in stand.run_cli(command, "shop", check=False).stderr

        stand.run_cli("up", ONLY_REQUIRED)
        assert all(map(has_exited, orphans))
        assert set(stand.runtime.get_states().values()) == {"running"}
        assert stand.run_sql("SELECT total FROM orders WHERE id = $1", order_id)[0][0] == 1
        assert httpx.get(f"{stand.shop.base_url}/admin/config", trust_env=False).status_code == 401

        orphans = kill_supervisord(stand)
        shop_directory = stand.folder.data_directory / "shop"
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE, cwd=shop_directory) as users_process:
            assert "The stand is stopped." in stand.run_cli("down").stdout
            assert all(map(has_exited, orphans))
            assert users_process.poll() is None
        assert "no stand is running" in stand.run_cli("status", check=False).stderr


def test_a_stale_pid_file_does_not_make_another_session_an_orphan(tmp_path):
    runtime = LocalRuntime(Folder(tmp_path, {"STAND_DATA": str(tmp_path)}))
    runtime.data_directory.reserve_paths("supervisord.pid", "shop/run")
    options = {"stdin": subprocess.PIPE, "cwd": tmp_path / "shop", "start_new_session": True}
    with subprocess.Popen(["sh", "-c", "cat; true"], **options) as shell:
        (tmp_path / "supervisord.pid").write_text(f"{shell.pid}\n")
        wait_until(psutil.Process(shell.pid).children)
        assert not runtime.is_running()
        runtime.stop_stand()
        assert shell.poll() is None


def test_restart_applies_shell_variables_once_and_does_not_recreate_payment(stand):
    stand.set_knobs(delay_ms=70, payment_retries=1)
    output = stand.run_cli("restart", "shop", PAYMENT_TIMEOUT=1, PAYMENT_DELAY_MS=5).stdout
    assert output == "shop is ready.\n"
    assert (get_knob(stand, "payment_timeout"), get_knob(stand, "payment_retries")) == (1, 3)
    stand.run_cli("restart", "shop")
    assert get_knob(stand, "payment_timeout") == 10
    assert stand.payment.get("/admin/config").json()["delay_ms"] == 70


@pytest.mark.slow
def test_restart_applies_a_shared_setting_to_every_service_that_has_it(start_stand):
    stand = start_stand("console", "gateway")
    pids = stand.runtime.supervisor.get_pids()
    write_env(stand.folder.env_file, ["ADMIN_TOKEN=s3cret"])
    output = stand.run_cli("restart", "shop").stdout
    assert "shared setting changed: payment, worker, console, gateway." in output
    for service, path in (
        ("shop", "/admin/config"),
        ("payment", "/admin/config"),
        ("console", "/"),
    ):
        assert stand.get_client(service).get(path).status_code == 401, service
    # The worker reads the shop's knobs with the token, and only the worker pays a queued order.
    stand.run_cli("set", "checkout_mode=queue")
    stand.shop.headers["Authorization"] = "Bearer s3cret"
    buyer = stand.log_in_buyer()
    order_id = buyer.place_order().json()["id"]
    wait_until(lambda: buyer.get(f"/api/orders/{order_id}").json()["status"] == "paid")
    assert "ADMIN_TOKEN=s3cret" in stand.runtime.launchers["worker"].script.read_text()
    assert stand.runtime.supervisor.get_pids()["postgres"] == pids["postgres"]

    new_port = stand.folder.get_port("loki_grpc")
    output = stand.run_cli("restart", "payment", PAYMENT_PORT=new_port).stdout
    assert "shared setting changed: shop, worker, console." in output
    assert buyer.place_order().status_code == 201
    assert f":{new_port}" in stand.run_cli("status").stdout
    assert stand.run_cli("restart", "payment").stdout == "payment is ready.\n"


@pytest.mark.parametrize(
    ("variable", "message"),
    [("ADMIN_TOKEN", "ADMIN_TOKEN must be"), ("PAYMENT_PORT", "set PAYMENT_PORT in")],
)
def test_restart_with_an_invalid_shared_setting_stops_no_service(stand, variable, message):
    pids = stand.runtime.supervisor.get_pids()
    with socket.create_server(("127.0.0.1", 0)) as server:
        value = server.getsockname()[1] if variable == "PAYMENT_PORT" else "two words"
        assert message in stand.run_cli("restart", "shop", check=False, **{variable: value}).stderr
    assert stand.runtime.supervisor.get_pids() == pids


def test_bounce_kill_and_crash_keep_live_knobs(stand):
    def get_shop_pid():
        return stand.runtime.supervisor.get_pids()["shop"]

    stand.set_knobs(payment_retries=1)
    pids = {get_shop_pid()}
    stand.run_cli("bounce", "shop")
    pids.add(get_shop_pid())

    stand.run_cli("kill", "shop")
    assert stand.runtime.get_state("shop") == "stopped"
    assert "`stand start shop`" in stand.run_cli("pause", "shop", check=False).stderr
    assert stand.folder.get_address("shop") not in stand.run_cli("status").stdout
    stand.run_cli("start", "shop")
    pids.add(get_shop_pid())

    os.kill(get_shop_pid(), signal.SIGKILL)
    wait_until(lambda: get_shop_pid() not in {0, *pids})
    stand.runtime.start_services("shop")
    assert len(pids) == 3
    assert get_knob(stand, "payment_retries") == 1


def test_pause_suspends_every_postgres_process_and_repair_restores_all_services(stand):
    stand.run_cli("pause", "postgres")
    stand.run_cli("kill", "payment")
    backends = psutil.Process(stand.runtime.supervisor.get_pids()["postgres"]).children()
    wait_until(lambda: backends and all(is_frozen(backend.pid) for backend in backends))
    with pytest.raises(httpx.ReadTimeout):
        stand.shop.get("/api/products/1", timeout=0.5)
    assert "paused" in stand.run_cli("status").stdout

    assert stand.runtime.repair_services() == ["postgres", "payment"]
    assert stand.log_in_buyer().place_order().status_code == 201


def test_a_killed_postgres_restarts_with_its_orders(stand):
    order = stand.log_in_buyer().place_order().json()
    stand.run_cli("kill", "postgres")
    stand.run_cli("start", "postgres")
    assert stand.run_sql("SELECT status FROM orders WHERE id = $1", order["id"])[0][0] == "paid"
    wait_until(lambda: stand.shop.get("/readyz").is_success)


def test_the_gateway_starts_on_demand_with_the_token_and_is_scraped(start_stand):
    stand = start_stand("prometheus", ADMIN_TOKEN="s3cret/+=")
    stand.runtime.start_services("gateway")
    assert stand.get_client("gateway").get("/api/products/1").json()["id"] == 1
    wait_until(lambda: stand.query_prometheus("up{job='gateway'} == 1"))


@pytest.mark.parametrize(
    ("members", "variables", "endpoint"),
    [
        (["telemetry"], {}, "127.0.0.1:8004"),
        (["telemetry", "tempo"], {}, "127.0.0.1:4318"),
        (["telemetry"], {"OTEL_EXPORTER_OTLP_ENDPOINT": "http://127.0.0.1:9"}, "127.0.0.1:9"),
    ],
)
def test_the_gateway_sends_traces_to_the_embedded_store_only_in_place_of_tempo(
    tmp_path, members, variables, endpoint
):
    spec = Launcher(Folder(tmp_path, variables), "gateway").build_spec(members)
    assert f"endpoint: http://{endpoint}/v1/traces" in spec.files["traefik.yml"]


def test_optional_programs_that_fail_are_skipped_with_the_reason(stand, tmp_path):
    create_program(tmp_path, "tempo", "echo 'field ingester not found in type app.Config'; exit 1")
    create_program(tmp_path, "loki", "exit 1")
    create_program(tmp_path, "grafana", "exit 1")
    states = stand.runtime.get_states()
    with socket.create_server(("127.0.0.1", stand.folder.get_port("loki"))):
        result = stand.run_cli("up", "--without=prometheus,console,telemetry", PATH=tmp_path)
    reasons = dict(re.findall(r"Skipped (\w+): (.*)", result.stdout))
    assert reasons.keys() == {"tempo", "loki", "grafana"}
    assert re.search(r"field ingester not found.*Tempo 3 rejects it", reasons["tempo"])
    assert "set LOKI_PORT in" in reasons["loki"]
    assert "no `conf` directory" in reasons["grafana"]
    assert "field ingester" in stand.run_cli("start", "tempo", PATH=tmp_path, check=False).stderr
    assert stand.runtime.get_states() == states


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"DB_POOL_MAX": "many"}, "shop exited during startup: DB_POOL_MAX must be"),
        ({"SHOP_PORT": "eighty"}, "SHOP_PORT must be an integer"),
        ({"SHOP_PORT": "9", "REDIS_PORT": "9"}, "SHOP_PORT and REDIS_PORT are both 9"),
        ({"BIND_ADDR": "0.0.0.0"}, "so set ADMIN_TOKEN"),
        ({"CONSOLE_BIND_ADDR": "0.0.0.0"}, "CONSOLE_BIND_ADDR=0.0.0.0 is not loopback"),
        ({"TEAM_TOKEN": "same", "ADMIN_TOKEN": "same"}, "an ADMIN_TOKEN that differs"),
        ({"BIND_ADDR": "everywhere"}, "BIND_ADDR must be an IPv4 address"),
    ],
)
def test_a_failed_start_gives_the_cause_and_leaves_no_process(variables, message):
    with create_stand() as stand:
        result = stand.run_cli("up", ONLY_REQUIRED, check=False, **variables)
        assert result.returncode == 2
        assert message in result.stderr
        assert len(result.stderr.splitlines()) == 1
        assert list_processes(stand) == []


def test_a_port_in_use_is_reported_with_its_variable():
    with (
        create_stand() as stand,
        socket.create_server(("127.0.0.1", stand.folder.get_port("redis"))),
    ):
        assert "set REDIS_PORT in" in stand.run_cli("up", ONLY_REQUIRED, check=False).stderr
        assert list_processes(stand) == []


def test_grafana_gets_the_token_in_place_of_anonymous_access(tmp_path):
    (tmp_path / "conf").mkdir()
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/grafana").touch(0o755)
    environ = {"PATH": str(tmp_path / "bin"), "BIND_ADDR": "0.0.0.0", "ADMIN_TOKEN": "secret"}
    environment = Launcher(Folder(tmp_path, environ), "grafana").build_spec().environment
    assert environment["GF_AUTH_ANONYMOUS_ENABLED"] == "false"
    assert environment["GF_SECURITY_ADMIN_PASSWORD"] == "secret"
    assert environment["GF_SERVER_HTTP_ADDR"] == "0.0.0.0"
    assert environment["LOKI_URL"] == "http://127.0.0.1:3100"


def test_an_interrupted_start_leaves_no_process():
    with create_stand() as stand:
        command = [sys.executable, "-m", "stand", "up", WITHOUT_MONITORING]
        supervisor = stand.runtime.supervisor
        with subprocess.Popen(command, env=stand.folder.environ, cwd=ROOT) as process:
            wait_until(lambda: supervisor.is_running() and supervisor.get_pids()["shop"])
            process.terminate()
        assert list_processes(stand) == []


@pytest.mark.parametrize(
    "command", ["restart", "kill", "pause", "resume", "start", "bounce", "logs"]
)
def test_an_unknown_service_is_rejected_with_the_list_of_services(stand, command):
    assert "it has postgres, redis" in stand.run_cli(command, "shopp", check=False).stderr
