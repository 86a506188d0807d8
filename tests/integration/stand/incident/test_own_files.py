"""An instructor's incident, started by its path."""

import codecs
import json

import pytest

from stand.client import StandClient
from stand.errors import StandError
from stand.incident.file import resolve_scenario
from stand.incident.manager import IncidentManager
from tests.support.console import run_console

pytestmark = pytest.mark.realtime
SCENARIO = """
title: {ru: Воркер остановлен}
level: 2
pager: {ru: Заказы не оплачиваются.}
setup: {checkout_mode: queue}
load: {buyers: {scenario: checkout, rate: 3}}
inject:
  - kill: worker
own_causes:
  consumer-killed: {ru: Потребитель убит}
  consumer-slow: {ru: Потребитель тормозит}
  queue-full: {ru: Очередь полна}
  queue-lost: {ru: Очередь потеряна}
causes: [consumer-killed]
objective:
  serve: {buyers: {share: 0.3, within: 2}}
  seconds: 2
  correct_totals: true
  memory_growth: 200
  backlog: 1000
  expect:
    - {ru: ошибки, check: 'count(status="5xx") < 100'}
hints: [{ru: Кто читает очередь}]
explanation: {ru: Воркер был убит.}
cures:
  right: [{start: worker}]
"""


def write_scenario(directory, text=SCENARIO):
    path = directory / "мой инцидент.yaml"
    path.write_bytes(codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode())
    return path


def test_the_command_line_controls_services_for_a_console_in_a_container(stand, tmp_path):
    with run_console(stand, LISTEN_ADDR="127.0.0.1"):
        broken = write_scenario(tmp_path, SCENARIO.replace("kill:", "kil:"))
        error = stand.run_cli("incident", "start", broken, check=False).stderr
        assert "мой инцидент.yaml:8: inject[1].kil: is not a known field" in error

        briefing = stand.run_cli("incident", "start", write_scenario(tmp_path)).stdout
        assert "Заказы не оплачиваются" in briefing
        assert stand.runtime.get_state("worker") == "stopped"
        names = [
            line.split()[0] for line in stand.run_cli("incident", "answer").stdout.splitlines()
        ]
        assert names == sorted(names)
        assert {"consumer-killed", "queue-lost", "payment-slow"} < set(names)
        stand.run_cli("incident", "answer", "consumer-killed")

        summary = json.loads(stand.run_cli("incident", "stop", "--json").stdout)
        assert (summary["score"], summary["repaired"]) == (40, False)
        assert "check failed: jobs in the queue\n" in summary["postmortem"], summary["postmortem"]
        assert stand.runtime.get_state("worker") == "running"
        assert "consumer-killed" not in stand.run_cli("incident", "answer").stdout


async def test_a_container_refuses_to_control_services_without_the_command_line(stand, tmp_path):
    manager = IncidentManager(StandClient.of(stand.folder))
    with pytest.raises(StandError, match="on the host, run `stand incident start"):
        await manager.start_incident(resolve_scenario(write_scenario(tmp_path), 1))
    assert stand.shop.get("/admin/lab/journal").json() == {}
