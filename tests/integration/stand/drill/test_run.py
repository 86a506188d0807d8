"""`stand drill` against a real stand, with drills of a second or two."""

import json
import re

import pytest

from stand.client import StandClient
from stand.drill.file import read_drill
from stand.drill.outcome import Watcher
from stand.drill.run import run_drill
from stand.engine.interference import InconclusiveError
from stand.errors import StandError
from tests.support import ROOT, wait_until
from tests.support.audit import AuditHelper
from tests.support.drills import IDLE_DRILL, get_knob_values, write_drill
from tests.support.helpers import waiting_caller

RETRY_DRILL = """
load: {scenario: checkout, rate: 5}
plot: {orders: rate("order")}
timeline: {first error: first(status=502), first rejection: first(status=429)}
phases:
  - name: down
    seconds: 1
    set: {fail_rate: 1}
    expect:
      attempts: metric("shop_payment_requests_total") / count("order") ~ 1 + payment_retries
      orders: count("order") == 5
"""


@pytest.fixture
def run_drill_command(stand, tmp_path):
    def run_command(body, *arguments, **options):
        return stand.run_cli("drill", write_drill(tmp_path, body), *arguments, **options)

    return run_command


def test_a_drill_starts_from_defaults_and_restores_the_students_knobs(stand, run_drill_command):
    stand.set_knobs(payment_retries=0, delay_ms=5)
    original_knobs = get_knob_values(stand)
    output = run_drill_command(RETRY_DRILL).stdout
    assert re.search(r"ok +attempts +~ 4 +4", output)
    assert re.search(r"s  first error\n +never  first rejection", output)
    assert get_knob_values(stand) == original_knobs


def test_without_grafana_the_links_open_the_console(stand, run_drill_command):
    output, console_url = run_drill_command(RETRY_DRILL).stdout, stand.get_url("console")
    assert f"Dashboard: {console_url}/dashboards/shop-overview?" in output
    assert f"Logs: {console_url}/logs?" in output
    trace_id = re.search(rf"One trace: {console_url}/traces/([0-9a-f]{{32}})", output)[1]
    assert stand.get_logs(trace_id=trace_id, status=502)


@pytest.mark.parametrize(
    ("earlier_knobs", "status"),
    [
        ({"delay_ms": 3000, "payment_timeout": 0.05}, 504),
        ({"checkout_mode": "queue", "queue_workers": 0}, 202),
    ],
    ids=["zombie payments", "a queued job"],
)
def test_earlier_work_is_not_counted_in_a_drill(stand, run_drill_command, earlier_knobs, status):
    body = """
setup: {delay_ms: 1000}
phases: [{name: idle, seconds: 4, expect: {calls: metric("payment_requests_total") == 0}}]
"""
    AuditHelper(stand).set_knobs(**earlier_knobs)
    assert stand.log_in_buyer().place_order().status_code == status
    wait_until(lambda: status == 504 or stand.get_metric("shop_queue_depth", "worker"))
    run_drill_command(body)
    assert stand.get_counter_increase("payment_charges_total", "payment") > 0


async def test_unfinished_earlier_work_is_noted_and_voids_a_failure(stand, tmp_path, monkeypatch):
    monkeypatch.setattr("stand.engine.idle.DRAIN_TIMEOUT_SECONDS", 0)
    stand.set_knobs(hang_rate=1)
    client = StandClient.of(stand.folder)
    passing = read_drill(write_drill(tmp_path, IDLE_DRILL))
    failing = read_drill(write_drill(tmp_path, IDLE_DRILL.replace("== 0", "== 1")))
    with waiting_caller(stand):
        wait_until(lambda: stand.get_metric("payment_in_progress", "payment"))
        outcome = await run_drill(client, passing)
        with pytest.raises(InconclusiveError, match="payment was still busy with earlier work"):
            await run_drill(client, failing)
    assert "When the drill began, payment was busy with earlier work." in outcome.notes


def test_a_prediction_follows_a_pinned_knob_but_not_a_disabled_one(run_drill_command):
    body = RETRY_DRILL + "setup: {payment_retries: 1}"
    assert re.search(r"~ 3 +3", run_drill_command(body, "--set", "payment_retries=2").stdout)
    result = run_drill_command(body, "--without", "payment_retries", check=False)
    assert result.returncode == 1, result.stderr
    assert re.search(r"FAIL +attempts +~ 2 +4", result.stdout)


def test_the_output_the_report_and_the_result_keep_the_predictions(run_drill_command, tmp_path):
    report, result_path = tmp_path / "report.html", tmp_path / "result.json"
    arguments = ("--quiz", "--report", report, "--result", result_path, "--seed", 7)
    body = RETRY_DRILL + "debrief: The conclusion"
    result = run_drill_command(body, *arguments, stdin="many\n1,5\n", STAND_STUDENT="Анна")
    assert result.stdout.index("The conclusion") > result.stdout.index("measured")
    document = json.loads(result_path.read_bytes())
    expected = {"version": 1, "student": "Анна", "item": "mine", "seed": 7, "score": 50}
    assert expected.items() <= document.items()
    assert document["predictions"] == [
        {"question": "attempts", "predicted": 1.5, "measured": 4, "correct": False, "phase": "down"}
    ]
    assert "<b>Mine</b> [red]" in result.stdout
    assert "1.5 off" in result.stdout
    page = report.read_text()
    assert "&lt;b&gt;Mine" in page
    assert "<polyline" in page
    assert "1.5 off" in page
    assert not re.search(r"<b>|<script|<link|src=", page)


@pytest.mark.parametrize(
    ("old", "new", "expected_error"),
    [
        ("fail_rate: 1", "fail_rat: 1", ":10: phases[1].set.fail_rat: fail_rat is not a knob; did"),
        ("fail_rate: 1", "fail_rate: 2", ":10: phases[1].set.fail_rate: fail_rate must be a num"),
        ("fail_rate: 1", "fail_rate: 0,5", "put quotes around a value that has a comma"),
        ("+ payment_retries", "+ retries", ":12: phases[1].expect.attempts: retries is not a"),
        ("shop_payment_req", "shop_pay_req", ":12: phases[1].expect.attempts: no service"),
    ],
)
def test_a_name_that_the_stand_lacks_is_an_error_in_the_file(
    stand, run_drill_command, old, new, expected_error
):
    original_knobs = get_knob_values(stand)
    result = run_drill_command(RETRY_DRILL.replace(old, new), check=False)
    assert result.returncode == 2
    assert expected_error in result.stderr
    assert get_knob_values(stand) == original_knobs


def test_counts_survive_a_killed_shop_and_sessions_a_restarted_redis(run_drill_command):
    body = """
load: {scenario: cart, rate: 10}
phases:
  - {name: before, seconds: 1}
  - name: dead
    seconds: 1
    do: [kill: shop, kill: redis]
    expect: {refused: 'count(detail="no connection") == 10'}
  - name: back
    seconds: 1
    do: [start: redis, start: shop]
    expect:
      served: count(status=200) == 10
      counted: overall(metric("http_requests_total", status=200)) == 20
"""
    assert "Passed: 3 of 3" in run_drill_command(body).stdout


def test_undrained_requests_belong_to_the_phase_of_their_response(run_drill_command):
    body = """
setup: {delay_ms: 4000}
phases:
  - name: sent
    seconds: 0.5
    drain: false
    load: {scenario: checkout, herd: 3}
    expect: {responses: count("order") == 0}
  - name: received
    seconds: 60
    until: count("order", status=201) == 3
    expect: {early: elapsed() < 50, charged: ledger("charges") == 3}
  - {name: never, seconds: 0.6, until: count() > 0}
"""
    result = run_drill_command(body, check=False)
    assert "FAIL  within 0.6 s" in result.stdout, result.stderr
    assert "1 of 5 expectations did not hold" in result.stdout


def test_the_audit_covers_the_drills_orders_as_of_each_phase(stand, run_drill_command):
    body = """
load: {scenario: checkout, herd: 2}
phases:
  - {name: one, seconds: 0.2}
  - name: two
    seconds: 0.2
    expect:
      so far: audit("paid_orders") == 4
      before: phase("one", audit("paid_orders")) == 2
"""
    stand.log_in_buyer().place_order().raise_for_status()
    assert "Passed: 2 of 2" in run_drill_command(body).stdout


def test_load_that_continues_into_the_next_phase_is_one_stream(run_drill_command):
    body = """
load: {scenario: product, herd: 4}
phases:
  - {name: one, seconds: 0.5, drain: false}
  - {name: two, seconds: 0.5, expect: {one herd: overall(count()) == 4}}
  - {name: three, seconds: 0.5, expect: {another: overall(count()) == 8}}
"""
    assert "Passed: 2 of 2" in run_drill_command(body).stdout


def test_the_example_in_the_docs_passes(stand, tmp_path):
    path = tmp_path / "example.yaml"
    path.write_text(re.search(r"```yaml\n(.*?)```", (ROOT / "docs/drills.md").read_text(), re.S)[1])
    assert "Passed: 3 of 3" in stand.run_cli("drill", path).stdout


async def test_a_program_without_a_host_runs_and_watches_a_drill(stand, tmp_path):
    client, phase_names = StandClient.of(stand.folder), []

    class PhaseCollector(Watcher):
        def phase_judged(self, outcome):
            phase_names.append(outcome.name)

    file = read_drill(write_drill(tmp_path, RETRY_DRILL))
    outcome = await run_drill(client, file, watcher=PhaseCollector())
    assert (outcome.passed, phase_names) == (True, ["down"])
    with pytest.raises(StandError, match="from the command line"):
        await run_drill(client, read_drill(write_drill(tmp_path, RETRY_DRILL + "needs: [worker]")))
