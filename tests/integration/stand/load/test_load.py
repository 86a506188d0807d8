"""`stand load` against a real stand."""

import json

import pytest

from tests.support import wait_until


def run_load_command(stand, arguments):
    return json.loads(stand.run_cli("load", *arguments.split(), "--json").stdout)


def test_a_mix_visit_is_five_requests_that_the_shop_counts_too(stand):
    routes = run_load_command(stand, "mix -r 6 -d 1s")["routes"]
    assert {route: row["outcomes"] for route, row in routes.items()} == {
        **{route: {"200": 6} for route in ("list", "product", "history")},
        **{route: {"201": 6} for route in ("add", "order")},
    }
    assert stand.get_counter_increase("http_requests_total") == 30


def test_an_open_loop_keeps_its_offered_rate_where_a_closed_loop_slows_down(stand):
    stand.set_knobs(db_delay_ms=1500, db_pool_max=20)
    row = run_load_command(stand, "product -r 15 -d 1s")["routes"]["product"]
    assert (row["outcomes"], row["rate"], row["completed_rate"]) == ({"200": 15}, 15, 0)
    assert run_load_command(stand, "product --users 1 -d 1s")["visits"] == 1


def test_clients_retry_errors_and_timeouts_and_report_the_detail(stand):
    stand.set_knobs(fail_rate=1, payment_retries=0)
    order = run_load_command(stand, "checkout --herd 2 --retries 2")["routes"]["order"]
    assert (order["outcomes"], order["goodput"]) == ({"502 payment failed": 6}, 0)
    stand.set_knobs(db_delay_ms=600)
    summary = run_load_command(stand, "product --herd 1 --retries 1 --timeout 0.2")
    assert summary["routes"]["product"]["outcomes"] == {"client timeout": 2}


def test_a_seed_repeats_the_visits(stand):
    def list_requested_paths(seed):
        stand.start_recording()
        run_load_command(stand, f"product --herd 20 --seed {seed}")
        wait_until(lambda: len(stand.get_logs(route="/api/products/{id}")) == 20)
        return sorted(line["path"] for line in stand.get_logs(route="/api/products/{id}"))

    assert list_requested_paths(1) == list_requested_paths(1) != list_requested_paths(2)


def test_a_run_without_a_free_buyer_is_incomplete(stand):
    process = stand.run_cli("load", "checkout", "--herd", 5, "--buyers", "1-2", check=False)
    assert process.returncode == 1
    assert "2 visits, 0 in flight" in process.stdout
    assert "skipped 3 visits: no buyer was free" in process.stdout


def test_the_client_ignores_a_proxy(stand):
    proxy = stand.get_url("gateway")  # nothing listens there
    stand.run_cli("load", "cart", "--herd", 1, http_proxy=proxy, all_proxy=proxy, no_proxy="")
    assert stand.get_counter_increase("http_requests_total", status=200) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--gateway", "gateway does not answer"),
        ("cart --hot-shard 2", "hot_shard must be at most shards=1, got 2"),
    ],
)
def test_an_option_that_the_stand_cannot_serve_is_named(stand, arguments, message):
    process = stand.run_cli("load", *arguments.split(), check=False)
    assert process.returncode == 2
    assert message in process.stderr
