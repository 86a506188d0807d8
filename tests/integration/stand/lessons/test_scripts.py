"""The scripts that the lessons call, from their copies in a temporary home."""

import re
import signal
import subprocess

import pytest

from tests.support import ROOT, wait_until

SCRIPTS = ROOT / "scripts"


@pytest.fixture
def run_home_script(stand, tmp_path):
    stand.run_cli("lessons", "link", HOME=tmp_path)
    return lambda path, *arguments, **options: stand.run_command(
        tmp_path / path, *arguments, HOME=tmp_path, **options
    )


def test_counters_show_one_attempt_for_each_order(stand):
    stand.run_command(SCRIPTS / "counters.sh")
    orders = stand.run_command(SCRIPTS / "order.sh", 1, 3).stdout
    assert re.findall(r"order (\d): 201 in \d\.\d{3} s", orders) == ["1", "2", "3"]
    assert stand.run_command(SCRIPTS / "counters.sh").stdout.split() == [
        *('payment_requests_total{status="200"}', "+3"),
        *("shop_orders_created_total", "+3"),
        *('shop_payment_requests_total{result="ok"}', "+3"),
    ]
    assert stand.run_command(SCRIPTS / "counters.sh").stdout == ""


def test_counters_are_correct_after_the_shop_was_recreated(stand):
    stand.run_command(SCRIPTS / "order.sh", 1, 2)
    stand.run_command(SCRIPTS / "counters.sh")
    stand.runtime.recreate_service("shop")
    stand.log_in_buyer().place_order()
    assert re.search(
        r"shop_orders_created_total +\+1", stand.run_command(SCRIPTS / "counters.sh").stdout
    )


def test_psqlshop_opens_the_shops_database(run_home_script):
    process = run_home_script(
        ".local/bin/psqlshop", "-tAc", "SELECT name FROM products WHERE id = 1"
    )
    assert process.stdout == "Товар 1\n"


def test_promq_prints_labels_then_the_value(stand, run_home_script):
    promq = "perf-lab/scripts/promq.sh"
    assert "prometheus does not answer" in run_home_script(promq, "up", check=False).stderr
    stand.runtime.start_services("prometheus")
    by_job = "sum by (job) (up{job='shop'})"
    wait_until(lambda: run_home_script(promq, by_job).stdout == '{job="shop"}  1\n')
    assert run_home_script(promq, "-1 / 4").stdout == "  -0.25\n"
    assert "parse error" in run_home_script(promq, "sum(", check=False).stderr


def test_set_env_applies_valid_values_and_reverts_invalid_ones(stand, run_home_script):
    set_env = "perf-lab/11-bottlenecks/set-env.sh"
    run_home_script(set_env, "CACHE_ENABLED=1", "PAYMENT_RETRIES=0")
    saved = stand.folder.env_file.read_text()
    assert saved.endswith("CACHE_ENABLED=1\nPAYMENT_RETRIES=0\n")

    assert "did you mean CACHE_TTL?" in run_home_script(set_env, "CACHE_TLL=1", check=False).stderr
    assert (
        "PAYMENT_RETRIES must be"
        in run_home_script(set_env, "PAYMENT_RETRIES=-1", check=False).stderr
    )
    assert stand.folder.env_file.read_text() == saved
    assert stand.shop.get("/admin/config").json()["payment_retries"] == 0


@pytest.mark.parametrize(
    ("scenario", "request_count", "order_count", "route"),
    [
        ("product", 1, 0, "/api/products/{id}"),
        ("checkout", 2, 1, "/api/cart/items"),
        ("mix", 5, 1, "/api/products"),
        ("login", 1, 0, "/api/login"),
        ("orders", 1, 0, "/api/orders"),
    ],
)
def test_k6_runs_a_scenario_and_the_summary_is_saved(
    stand, run_home_script, tmp_path, scenario, request_count, order_count, route
):
    options = (f"SCENARIO={scenario}", "RATE=3", "DURATION=1s")
    output = run_home_script("perf-lab/11-bottlenecks/run.sh", "try", *options).stdout
    assert output.startswith((tmp_path / "perf-lab/results/11-try.txt").read_text())
    assert len(re.findall(r"'p\(95\)>=0' p\(95\)=\d*\.?\d*[1-9]", output)) == request_count
    assert re.search(r"http_req_failed\.+: 0\.00%", output)

    visit_count = int(re.search(r"\biterations\.+: (\d+)", output)[1])
    assert visit_count >= 3
    assert stand.get_counter_increase("http_requests_total") == visit_count * request_count
    assert stand.get_counter_increase("http_requests_total", route=route) == visit_count
    assert stand.get_counter_increase("shop_orders_created_total") == visit_count * order_count


def test_sigterm_stops_k6_and_the_summary_is_saved(stand, tmp_path):
    command = [SCRIPTS / "run.sh", "cut", "SCENARIO=product", "RATE=5", "DURATION=50s"]
    environ = {**stand.folder.environ, "HOME": str(tmp_path)}
    with subprocess.Popen(command, env=environ) as process:
        wait_until(lambda: stand.get_counter_increase("http_requests_total"), 120)
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 128 + signal.SIGTERM
    summary = (tmp_path / "perf-lab/results/11-cut.txt").read_text()
    assert 0 < int(re.search(r"\biterations\.+: (\d+)", summary)[1]) < 250
