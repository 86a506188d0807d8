import json
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import httpx
import pytest

from servicekit.student_code import STATUS_PATH
from stand.drill.outcome import Watcher
from stand.exercise.catalog import find_exercise
from stand.exercise.live import check_in_shop
from stand.folder import Folder
from tests.support import ROOT, wait_until
from tests.support.exercises import (
    PATTERN_NAMES,
    edit_solution,
    make_wrong_solution,
    read_solution,
)
from tests.support.sampling import mark_unsampled_as_long

pytestmark = pytest.mark.realtime

# For each exercise, a mistake and the expectation that it fails.
LIVE_MISTAKES = {
    "retry": ("retries a decline", "provider calls per order"),
    "retry-budget": ("never spends", "provider calls per order"),
    "deadline": ("never cancels", "median seconds per order"),
    "circuit-breaker": ("never probes", "within 10 s"),
    "bulkhead": ("leaks on an error", "share of buyers told that the payment failed"),
    "token-bucket": ("one bucket for all", "share of the other clients' requests"),
    "single-flight": ("caches forever", "database reads"),
}
# For each exercise, a metric that the student's code does not set.
SUPPLIED_METRICS = {
    "retry": "shop_retry_pause_seconds_count",
    "retry-budget": "shop_retry_budget_exhausted_total",
    "deadline": "shop_deadline_exceeded_total",
    "circuit-breaker": "shop_breaker_opened_total",
    "bulkhead": "shop_bulkhead_refused_total",
    "token-bucket": "shop_rate_limit_total",
    "single-flight": "shop_single_flight_joined_total",
}
FAULTS = {
    "exception": ("1 / 0", "ZeroDivisionError"),
    "exit": ("raise SystemExit", "sys.exit()"),
    "endless loop": ("sum(range(10**15))", "did not return for 5 s"),
    "blocking call": ("time.sleep(600)", "did not return for 5 s"),
}


def write_solution(directory, name, source):
    (directory / find_exercise(Folder.find(), name).file_name).write_text(source)


def get_exercise_status(stand):
    with suppress(httpx.TransportError):
        return stand.shop.get(STATUS_PATH).status_code


def assert_stand_is_normal(stand):
    assert get_exercise_status(stand) == 404
    assert stand.shop.get("/admin/lab/journal").json() == {}
    assert stand.runtime.get_journal_path().read_text() == ""
    assert stand.payment.get("/admin/config").json()["fail_rate"] == 0
    assert stand.log_in_buyer(500).place_order().status_code == 201


class MetricWatcher(Watcher):
    def __init__(self, stand, name):
        self.stand, self.name, self.value = stand, name, 0

    def phase_judged(self, outcome):
        self.value = self.stand.get_metric(self.name)


@pytest.mark.parametrize(
    "case", mark_unsampled_as_long([f"{name} {i}" for name in PATTERN_NAMES for i in (0, 1)], 1)
)
async def test_right_solution_passes_and_the_stand_supplies_its_metric(stand, case):
    name, index = case.split()
    source, watcher = read_solution(name, int(index)), MetricWatcher(stand, SUPPLIED_METRICS[name])
    exercise = find_exercise(stand.folder, name)
    report = await check_in_shop(stand.runtime, exercise, source.encode(), watcher)
    assert report.failure is None
    assert [c for phase in report.outcome.phases for c in phase.checks if not c.passed] == []
    assert watcher.value > 0
    assert_stand_is_normal(stand)


@pytest.mark.parametrize("name", mark_unsampled_as_long(LIVE_MISTAKES, 1))
async def test_wrong_solution_fails_by_what_buyers_and_the_provider_saw(stand, name):
    mistake, expected = LIVE_MISTAKES[name]
    source, exercise = make_wrong_solution(name, mistake), find_exercise(stand.folder, name)
    report = await check_in_shop(stand.runtime, exercise, source.encode(), Watcher())
    failed = [check.description for check in report.outcome.phases[-1].checks if not check.passed]
    assert any(description.startswith(expected) for description in failed), failed
    assert not report.passed


@pytest.mark.parametrize("fault", mark_unsampled_as_long(FAULTS, 1))
def test_fault_that_appears_only_in_the_shop_is_reported_with_its_line(stand, tmp_path, fault):
    statement, expected = FAULTS[fault]
    line = f"if client.startswith('buyer'): {statement}"
    source = edit_solution("token-bucket", "if tokens < 1:", f"{line}\n        if tokens < 1:")
    write_solution(tmp_path, "token-bucket", source)
    run = stand.run_cli("exercise", "check", "token-bucket", "--directory", tmp_path, check=False)
    assert run.returncode == 1, run.stdout + run.stderr
    assert f"{tmp_path}/token_bucket.py:15: {line}" in run.stdout
    assert expected in run.stdout
    assert_stand_is_normal(stand)


@pytest.mark.long
async def test_module_that_fails_to_load_in_the_shop_is_reported(stand):
    exercise = find_exercise(stand.folder, "retry")
    report = await check_in_shop(stand.runtime, exercise, b"\nimport no_such_library", Watcher())
    assert report.failure.line == 2
    assert "no_such_library" in report.failure.message.get_translation()
    assert_stand_is_normal(stand)


@pytest.mark.long
def test_noisy_solution_passes_on_a_customized_stand_and_restores_it(start_stand, tmp_path):
    stand = start_stand(WEB_CONCURRENCY=2)
    stand.run_cli("release", "deploy", "1.1.0")
    stand.set_knobs(payment_timeout=7)
    noise = "[print('x' * 999) for _ in range(20)]\n        return True"
    write_solution(tmp_path, "token-bucket", edit_solution("token-bucket", "return True", noise))
    path = tmp_path / "result.json"
    stand.run_cli("exercise", "check", "token-bucket", "--directory", tmp_path, "--result", path)
    result = json.loads(path.read_text())
    assert (result["passed"], result["score"]) == (True, 100)
    assert len(stand.get_logs(msg="exercise printed")) == 100
    assert stand.shop.get("/admin/config").json()["payment_timeout"] == 7
    assert stand.shop.get("/healthz").headers["X-Shop-Version"] == "1.1.0"
    assert_stand_is_normal(stand)


@contextmanager
def run_check_until_fault(stand, directory):
    write_solution(directory, "retry-budget", read_solution("retry-budget"))
    arguments = ["exercise", "check", "retry-budget", "--directory", directory]
    command = [sys.executable, "-m", "stand", *arguments]
    with subprocess.Popen(command, env=stand.folder.environ, cwd=ROOT) as process:
        try:
            wait_until(lambda: stand.payment.get("/admin/config").json()["fail_rate"] == 1, 120)
            assert get_exercise_status(stand) == 200
            yield process
        finally:
            process.kill()


@pytest.mark.long
def test_ctrl_c_restores_the_stand(stand, tmp_path):
    with run_check_until_fault(stand, tmp_path) as process:
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == 130
    assert_stand_is_normal(stand)


@pytest.mark.long
def test_reset_restores_the_stand_after_a_kill(stand, tmp_path):
    with run_check_until_fault(stand, tmp_path) as process:
        process.kill()
    assert "shop is running again" in stand.run_cli("reset").stdout
    assert_stand_is_normal(stand)


@pytest.mark.long
def test_shop_drops_the_code_of_a_killed_command_by_itself(stand, tmp_path):
    with run_check_until_fault(stand, tmp_path) as process:
        process.kill()
    wait_until(lambda: get_exercise_status(stand) == 404, 90)
    assert len(stand.get_logs(msg="exercise abandoned")) == 1
    stand.run_cli("reset")


@pytest.mark.long
def test_restart_during_the_check_gives_no_verdict(stand, tmp_path):
    with run_check_until_fault(stand, tmp_path) as process:
        stand.runtime.kill_service("shop")
        assert process.wait(120) == 2
    assert_stand_is_normal(stand)
