"""A disturbed drill names the cause and exits with 2. It neither passes nor fails."""

import signal
import time

import pytest

from tests.support import wait_until
from tests.support.drills import (
    IDLE_DRILL,
    get_knob_values,
    has_hidden_fault,
    start_drill,
    write_drill,
)

LONG_DRILL = """
load: {scenario: product, rate: 10}
phases: [{name: long, seconds: 120, expect: {responses: count() > 0}}]
"""
LATENCY_DRILL = """
load: {scenario: product, rate: 10}
phases: [{name: short, seconds: 4, expect: {slowest response: longest() < 1}}]
"""


def wait_for_drill_traffic(stand):
    wait_until(lambda: stand.get_counter_increase("http_requests_total"), 90)


def assert_no_verdict(exit_code, output, cause):
    assert exit_code == 2, output
    assert f"no verdict: {cause}" in output
    assert not any(word in output for word in ("Passed", "Failed", "FAIL"))


@pytest.mark.parametrize(
    ("interfere", "cause"),
    [
        (
            lambda stand: stand.shop.get("/api/products/1"),
            "other traffic reached the shop during the run (API requests so far: 1)",
        ),
        (
            lambda stand: stand.set_knobs(fail_rate=0.5),
            "a knob was changed during the run: fail_rate is 0.5, expected 0",
        ),
        (
            lambda stand: stand.shop.put("/admin/lab/hidden", json={"db_delay_ms": 1}),
            "a hidden fault is active",
        ),
    ],
    ids=["traffic", "knob", "hidden fault"],
)
def test_interference_stops_a_running_drill(stand, tmp_path, interfere, cause):
    original_knobs = get_knob_values(stand)
    with start_drill(stand, write_drill(tmp_path, LONG_DRILL)) as process:
        wait_for_drill_traffic(stand)
        interfere(stand)
        output, _ = process.communicate(timeout=60)
    stand.shop.put("/admin/lab/hidden", json={})
    assert_no_verdict(process.returncode, output, cause)
    assert get_knob_values(stand) == original_knobs


def test_a_hidden_fault_prevents_a_drill_without_being_revealed_until_reset(stand, tmp_path):
    stand.payment.put("/admin/lab/hidden", json={"fail_rate": 1}).raise_for_status()
    result = stand.run_cli("drill", write_drill(tmp_path, IDLE_DRILL), check=False)
    stand.run_cli("reset")
    assert_no_verdict(result.returncode, result.stdout + result.stderr, "a hidden fault is active")
    assert "fail_rate" not in result.stderr
    assert "payment" not in result.stderr
    assert not has_hidden_fault(stand)


def test_a_failure_after_the_generator_was_suspended_is_no_verdict(stand, tmp_path):
    with start_drill(stand, write_drill(tmp_path, LATENCY_DRILL)) as process:
        wait_for_drill_traffic(stand)
        process.send_signal(signal.SIGSTOP)
        time.sleep(1.5)  # the length of the suspension
        process.send_signal(signal.SIGCONT)
        output, _ = process.communicate(timeout=60)
    assert_no_verdict(process.returncode, output, "the load generator")


def test_skipped_visits_are_no_verdict_even_if_the_expectations_hold(stand, tmp_path):
    body = """
load: {scenario: checkout, herd: 3, buyers: 7}
phases: [{name: one, seconds: 0.2, expect: {failures: count(status="failed") == 0}}]
"""
    result = stand.run_cli("drill", write_drill(tmp_path, body), check=False)
    cause = "the load generator did not send its plan"
    assert_no_verdict(result.returncode, result.stdout + result.stderr, cause)


def test_a_failure_while_a_service_is_down_for_another_reason_is_no_verdict(stand, tmp_path):
    body = """
setup: {checkout_mode: queue}
load: {scenario: checkout, herd: 1}
phases: [{name: one, seconds: 0.5, expect: {paid: audit("paid_orders") == 1}}]
"""
    stand.runtime.kill_service("worker")
    result = stand.run_cli("drill", write_drill(tmp_path, body), check=False)
    assert_no_verdict(result.returncode, result.stdout + result.stderr, "worker did not respond")
