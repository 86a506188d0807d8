"""The pages in docs/patterns/ follow one template and agree with the declarations."""

import json
import re

import pytest

from payment.settings import PaymentKnobs
from shop.knobs import ShopKnobs
from tests.support import ROOT
from tests.support.spelling import is_in_source

PAGES = {path.stem: path.read_text() for path in sorted(ROOT.glob("docs/patterns/*.md"))}
each_page = pytest.mark.parametrize("name", PAGES)

SECTIONS = ["Problem", "Rule", "States", "Knobs", "Try it", "Signals", "Cost", "Source"]
PAGES_WITH_STATES = {
    *("breaker", "graceful-shutdown", "idempotency", "metastable"),
    *("queue", "reconciliation", "two-phase", "waiting-room"),
}
REQUIRED_SIGNALS = ["Metrics", "Logs", "Traces", "Dashboard"]
KNOB_FIELDS = ShopKnobs.model_fields | PaymentKnobs.model_fields
DASHBOARD_ROWS = {
    dashboard["uid"]: [panel["title"] for panel in dashboard["panels"] if panel["type"] == "row"]
    for path in ROOT.glob("grafana/dashboards/*.json")
    for dashboard in [json.loads(path.read_text())]
}
ALERTS = {
    alert
    for path in ROOT.glob("prometheus/rules/*.yml")
    for alert in re.findall(r"alert: (\w+)", path.read_text())
}


def parse_sections(name):
    _, *parts = re.split(r"(?m)^## (.*)\n", PAGES[name])
    return dict(zip(parts[::2], map(str.strip, parts[1::2]), strict=True))


def parse_table(name, section, header):
    first, _, *rows = parse_sections(name)[section].splitlines()
    assert first == header
    return [row.strip("| ").split(" | ") for row in rows]


def parse_knobs(name):
    rows = parse_table(name, "Knobs", "| Knob | Default | Meaning |")
    return {key.strip("`"): default.strip("`") for key, default, _ in rows}


def parse_signals(name):
    return dict(parse_table(name, "Signals", "| Signal | What to look for |"))


@each_page
def test_the_page_has_the_sections_of_the_template_in_order(name):
    sections, has_states = parse_sections(name), name in PAGES_WITH_STATES
    assert list(sections) == [title for title in SECTIONS if title != "States" or has_states]
    assert all(sections.values())
    assert sections.get("States", "").startswith("```mermaid\nstateDiagram-v2\n") == has_states
    assert sections["Try it"].startswith("```sh\nstand drill ")
    assert list(parse_signals(name)) in (REQUIRED_SIGNALS, [*REQUIRED_SIGNALS, "Alerts"])


@each_page
def test_the_defaults_are_the_declared_ones(name):
    documented = parse_knobs(name)
    assert documented
    for key, text in documented.items():
        default = KNOB_FIELDS[key].default
        assert (text if isinstance(default, str) else float(text)) == default, key


@each_page
def test_the_knob_values_to_try_are_valid(name):
    for assignments in re.findall(r"(?m)^stand set ([^#\n]*)", PAGES[name]):
        values = dict(assignment.split("=") for assignment in assignments.split())
        assert values.keys() <= KNOB_FIELDS.keys()
        for model in (ShopKnobs, PaymentKnobs):
            model.model_validate({key: values[key] for key in values.keys() & model.model_fields})


@each_page
def test_the_log_fields_spans_dashboard_row_and_alerts_exist(name):
    signals = parse_signals(name)
    terms = re.findall(r"`([^`]+)`", signals["Logs"] + signals["Traces"])
    assert [term for term in terms if not is_in_source(term)] == []
    uid, row = re.match(r'`([\w-]+)`, row "([^"]+)"', signals["Dashboard"]).groups()
    assert any(title.startswith(row) for title in DASHBOARD_ROWS[uid]), DASHBOARD_ROWS[uid]
    assert set(re.findall(r"`(\w+)`", signals.get("Alerts", ""))) - ALERTS == set()


def test_every_page_is_linked_from_the_symptoms_page():
    linked = re.findall(r"\(patterns/([\w-]+)\.md", (ROOT / "docs/symptoms.md").read_text())
    assert set(linked) == set(PAGES)
