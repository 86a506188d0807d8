"""The runbook's entries."""

import yaml

from stand.folder import ASSETS_DIRECTORY, Folder
from stand.telemetry.runbook import load_runbook, parse_runbook


def test_entry_keeps_its_subsections_and_code_blocks():
    entry = "Text.\n\n```sh\n## NotAnAlert\n```\n\n### What to do\n\nMore."
    markdown = f"# Runbook\n\nIntro.\n\n## ShopDown\n\n{entry}\n\n## ShopHighLatencyP95\nLast.\n"
    assert parse_runbook(markdown) == {"ShopDown": entry, "ShopHighLatencyP95": "Last."}


def test_every_alert_rule_has_an_entry():
    alerts = {
        rule["alert"]
        for path in (ASSETS_DIRECTORY / "prometheus/rules").glob("*.yml")
        for group in yaml.safe_load(path.read_text())["groups"]
        for rule in group["rules"]
        if "alert" in rule
    }
    assert alerts == set(load_runbook(Folder(ASSETS_DIRECTORY, {})))
