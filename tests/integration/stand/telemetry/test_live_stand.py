"""The commands on a real stand that has neither Loki nor Tempo."""

import json
import re

import pytest

from stand.telemetry.client import TelemetryClient
from stand.telemetry.errors import QueryError
from stand.telemetry.time_range import TimeRange
from tests.support import run_stand, wait_until

pytestmark = pytest.mark.slow

HIDDEN_DELAY_MS = 1537.125


@pytest.fixture(scope="module")
def live_stand():
    with run_stand("telemetry", "prometheus", PAYMENT_TIMEOUT=0.3) as stand:
        yield stand


def run_json(stand, *arguments):
    return json.loads(stand.run_cli(*arguments, "--json").stdout)


def test_timed_out_order_leads_from_log_to_trace_and_the_fault_stays_hidden(live_stand):
    stand = live_stand
    stand.payment.put("/admin/lab/hidden", json={"delay_ms": HIDDEN_DELAY_MS}).raise_for_status()
    assert stand.log_in_buyer(3).place_order().status_code == 504
    stand.payment.put("/admin/lab/hidden", json={}).raise_for_status()

    [record] = wait_until(lambda: run_json(stand, "search", "logs", "--status", "504"))
    assert (record["error"], record["user_id"]) == ("payment timeout", 3)

    def get_complete_waterfall():
        text = stand.run_cli("trace", record["trace_id"], "--attributes", check=False).stdout
        return text.count("outlives parent") == 4 and "POST /api/orders" in text and text

    waterfall = wait_until(get_complete_waterfall)
    assert re.findall(r"attempt (\d)/4", waterfall) == ["1", "2", "3", "4"]
    [summary] = run_json(stand, "search", "traces", "--route", "/api/orders", "--error")
    assert summary["trace_id"] == record["trace_id"]

    logs = stand.run_cli("search", "logs", "--json", "--limit", "5000").stdout
    for secret in (str(HIDDEN_DELAY_MS), "delay_ms"):
        assert secret not in logs + waterfall


def test_alert_is_listed_with_its_runbook_entry(live_stand):
    stand = live_stand
    stand.runtime.kill_service("payment")
    try:
        [alert] = wait_until(
            lambda: [item for item in run_json(stand, "alerts") if item["name"] == "PaymentDown"],
            90,
        )
        text = stand.run_cli("alerts", "--runbook").stdout
    finally:
        stand.runtime.start_services("payment")
    assert re.search(r"^(pending|firing) +PaymentDown ", text, re.MULTILINE)
    assert alert["summary"] in text
    assert alert["runbook"].split()[0] in text


async def test_promql_results_and_errors(live_stand):
    async with TelemetryClient(live_stand.folder) as client:
        prometheus = client.prometheus
        assert (await prometheus.query_instant("1 + 1", 100))[0].points == [(100, 2)]
        time_range = TimeRange.from_seconds(1_700_000_001, 1_700_000_010)
        [series] = await prometheus.query_range("time() - 1700000000", time_range, 5)
        assert [value for _, value in series.points] == [0, 5, 10]
        with pytest.raises(QueryError, match=r"query 'sum\(': .*parse error"):
            await prometheus.query_range("sum(", time_range)
