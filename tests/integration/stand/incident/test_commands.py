"""`stand incident` against a real console."""

import json
import re

import pytest

from tests.support import wait_until
from tests.support.console import run_console
from tests.support.drills import IDLE_DRILL, get_knob_values, has_hidden_fault, write_drill

pytestmark = pytest.mark.realtime


def do_payments_fail(stand):
    """In `flaky-payment` with no retries, about half of these orders fail."""
    buyer = stand.log_in_buyer(950)
    return any(buyer.place_order().status_code == 502 for _ in range(25))


def list_alerts(stand):
    alerts = stand.get_client("prometheus").get("/api/v1/alerts").json()["data"]["alerts"]
    return {alert["labels"]["alertname"] for alert in alerts}


def test_an_incident_shows_only_symptoms_until_it_is_stopped(stand, tmp_path):
    outputs = []

    def run_incident_command(*arguments):
        result = stand.run_cli("incident", *arguments, check=False)
        outputs.append(result.stdout + result.stderr)
        print(outputs[-1])  # shown if the test fails
        return result.returncode, outputs[-1]

    stand.set_knobs(cache_ttl=33)
    stand.runtime.start_services("console")
    assert run_incident_command("check") == (
        2,
        "stand: console: no incident is on; `stand incident start` starts one\n",
    )
    _, briefing = run_incident_command("start", "flaky-payment", "--seed", "3", "--lang", "ru")
    assert "Покупатели" in briefing
    assert "покупатели: доля обслуженных за 1 с" in briefing
    assert "already on" in run_incident_command("start")[1]
    assert "busy with an incident" in stand.run_cli("drill", "baseline", check=False).stderr

    assert "busy with an incident" in stand.run_cli("reset").stdout
    stand.set_knobs(payment_retries=0)
    assert run_incident_command("check")[0] == 1, outputs[-1]
    _, hint = run_incident_command("hint")
    assert "Hints left: 2" in hint
    assert f"Logs: {stand.get_url('console')}/logs?" in hint
    assert stand.payment.get("/admin/config").json()["fail_rate"] == 0
    assert stand.get_metric("knob_value", "payment", key="fail_rate") == 0
    journal = stand.shop.get("/admin/lab/journal").text
    visible_texts = [stand.get_output("payment"), stand.get_output("shop"), journal, *outputs]
    assert "fail_rate" not in "".join(visible_texts)
    assert "/admin/lab/" not in stand.get_output("payment") + stand.get_output("shop")

    assert "did you mean payment-errors?" in run_incident_command("answer", "payment-eror")[1]
    assert run_incident_command("answer", "payment-errors,database-slow")[0] == 1
    assert run_incident_command("answer", "payment-errors")[0] == 0
    stand.set_knobs(payment_retries=8)
    wait_until(lambda: run_incident_command("check")[0] == 0, 90)

    report = tmp_path / "post-mortem.md"
    result_path = tmp_path / "result.json"
    options = ("--json", "--report", report, "--result", result_path)
    assert run_incident_command("stop", "--report", tmp_path / "missing/report.md")[0] == 2
    summary = json.loads(stand.run_cli("incident", "stop", *options, STAND_STUDENT="Аня").stdout)
    assert summary["postmortem"] == report.read_text("utf-8")
    assert summary["deductions"] == {
        "no_diagnosis": 0,
        "wrong_answers": 15,
        "hints": 5,
        "needless_changes": 0,
    }
    assert summary["parts"]["diagnosis"] == summary["parts"]["repair"] == 40
    assert summary["error_budget_burnt"] > 0
    assert summary["score"] == 60 + summary["parts"]["error_budget"]
    result = json.loads(result_path.read_text("utf-8"))
    assert (result["student"], result["item"], result["seed"]) == ("Аня", "flaky-payment", 3)
    assert (result["score"], result["passed"]) == (summary["score"], True)
    assert result["answers"][0]["answer"] == "database-slow, payment-errors"
    for pattern in (
        r"Hidden fault: `fail_rate=0\.[56]\d`",
        r"Time to diagnose: \d:\d\d",
        r"Time to mitigate: \d:\d\d",
        r"(?s)paged.*check failed.*hint 1.*wrong.*right.*payment_retries=8.*check passed.*stopped",
        r"(?s)## Impact.*## Cause.*## Evidence.*## Prevention",
    ):
        assert re.search(pattern, summary["postmortem"]), summary["postmortem"]
    assert stand.shop.get("/admin/config").json()["cache_ttl"] == 33
    stand.set_knobs(payment_retries=0)
    assert not do_payments_fail(stand)


def test_the_fault_survives_a_restart_of_its_service_and_the_next_console_undoes_it(stand):
    stand.set_knobs(cache_ttl=33)
    student_values = get_knob_values(stand)
    with run_console(stand) as console:
        stand.run_cli("incident", "start", "flaky-payment")
        stand.runtime.recreate_service("payment")
        wait_until(lambda: do_payments_fail(stand))
        console.kill()
    assert do_payments_fail(stand)
    with run_console(stand):
        wait_until(lambda: stand.shop.get("/admin/lab/journal").json() == {})
    assert not has_hidden_fault(stand)
    assert get_knob_values(stand) == student_values


def test_the_next_drill_undoes_the_incident_of_a_killed_console(stand, tmp_path):
    stand.set_knobs(cache_ttl=33)
    student_values = get_knob_values(stand)
    with run_console(stand) as console:
        stand.run_cli("incident", "start", "flaky-payment")
        console.kill()
    assert has_hidden_fault(stand)

    output = stand.run_cli("drill", write_drill(tmp_path, IDLE_DRILL)).stdout

    assert "Cleaned up after an incident: removed the hidden fault; restored the knobs." in output
    assert not has_hidden_fault(stand)
    assert get_knob_values(stand) == student_values


def test_zombie_payments_from_before_an_incident_raise_no_alert_in_it(stand):
    stand.runtime.start_services("prometheus", "console")
    stand.set_knobs(delay_ms=500, payment_timeout=0.05, payment_retries=0)
    assert stand.log_in_buyer().place_order().status_code == 504
    wait_until(lambda: "MoneyWithoutOrder" in list_alerts(stand), 60)

    output = stand.run_cli("incident", "start", "slow-mail").stdout
    try:
        assert re.search(r"Settled .*surplus charges refunded: [1-9]", output)
        assert stand.get_metric("shop_money_without_order", "worker") == 0
        assert "MoneyWithoutOrder" not in list_alerts(stand)
    finally:
        stand.run_cli("incident", "stop")
