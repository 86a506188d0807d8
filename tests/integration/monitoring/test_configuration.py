"""The monitoring configuration agrees with the runbook and with what the shop sends."""

import re
import shutil
import subprocess

import pytest
import yaml

from stand.folder import PORTS
from tests.integration.monitoring.queries import RULES
from tests.support import ROOT, wait_until

ALERTS = {rule["alert"]: rule for rule in RULES if "alert" in rule}
RULE_TEST_FILES = sorted((ROOT / "prometheus/tests").glob("*.yml"))


@pytest.mark.skipif(not shutil.which("promtool"), reason="promtool is not on PATH")
def test_the_rules_pass_their_unit_tests():
    command = ["promtool", "test", "rules", *RULE_TEST_FILES]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_every_alert_fires_in_a_unit_test():
    cases = [
        case for path in RULE_TEST_FILES for case in yaml.safe_load(path.read_bytes())["tests"]
    ]
    fired = set()
    for case in cases:
        checks = case.get("alert_rule_test", [])
        fired |= {check["alertname"] for check in checks if check["exp_alerts"]}
        for check in case.get("promql_expr_test", []):
            fired |= set(re.findall(r'alertname="(\w+)"', str(check["exp_samples"])))
    assert fired == set(ALERTS)


def test_every_alert_has_its_annotations_and_a_runbook_section():
    runbook = (ROOT / "docs/runbook.md").read_text("utf-8")
    assert sorted(re.findall(r"^## (.*)$", runbook, re.MULTILINE)) == sorted(ALERTS)
    for name, rule in ALERTS.items():
        annotations = rule["annotations"]
        assert annotations.keys() == {"summary", "description", "runbook_url"}
        expected_url = f"http://localhost:{PORTS['console'].default}/runbook/{name}"
        assert annotations["runbook_url"] == expected_url


def test_grafanas_data_links_match_what_the_shop_sends(stand):
    provisioning = yaml.safe_load(
        (ROOT / "grafana/provisioning/datasources/stand.yml").read_bytes()
    )
    datasources = {source["uid"]: source["jsonData"] for source in provisioning["datasources"]}
    (log_to_trace,) = datasources["loki"]["derivedFields"]
    (exemplar_to_trace,) = datasources["prometheus"]["exemplarTraceIdDestinations"]
    trace_to_logs = datasources["tempo"]["tracesToLogsV2"]

    stand.shop.get("/api/categories")
    (span,) = wait_until(lambda: stand.telemetry.get_spans(name="GET /api/categories"))
    (log_line,) = wait_until(
        lambda: [line for line in stand.telemetry.get_log_lines() if "/api/categories" in line]
    )
    metrics = stand.shop.get("/metrics", headers={"Accept": "application/openmetrics-text"}).text

    assert re.search(log_to_trace["matcherRegex"], log_line)[1] == span.trace_id
    assert f'{{{exemplar_to_trace["name"]}="{span.trace_id}"}}' in metrics
    assert trace_to_logs["query"].endswith('|= "$${__span.traceId}"')
    targets = [link["datasourceUid"] for link in (log_to_trace, exemplar_to_trace, trace_to_logs)]
    assert targets == ["tempo", "tempo", "loki"]
