"""The drills release-gate, release-promotion and release-leak cover the gate's verdicts."""

import asyncio
import json
import signal
import subprocess
import sys

import pytest

from stand.client import StandClient
from stand.errors import StandError
from stand.release import gate, rollout
from stand.release.models import ReleaseState
from stand.telemetry.client import TelemetryClient
from tests.support import ROOT, run_stand, wait_until


@pytest.fixture(scope="module")
def monitored_stand():
    with run_stand("prometheus") as stand:
        yield stand


def start_cli(stand, *arguments):
    command = [sys.executable, "-m", "stand", *arguments]
    return subprocess.Popen(command, env=stand.folder.environ, cwd=ROOT, stdout=subprocess.DEVNULL)


def get_current(stand):
    return stand.shop.get("/admin/rollout").json()["current"]


async def test_without_prometheus_the_gate_deploys_nothing(stand, client):
    async with TelemetryClient(stand.folder) as telemetry:
        with pytest.raises(StandError, match="the automatic gate needs Prometheus"):
            await gate.deploy_with_gate(client, telemetry.prometheus, "1.1.0", canary_percent=10)
    assert await rollout.get_state(client) == ReleaseState()


@pytest.mark.long
def test_the_command_starts_the_gateway_and_rolls_back_a_slow_release(monitored_stand):
    stand = monitored_stand
    stand.run_cli("release", "deploy", "1.3.0", "--canary", 1)
    stand.run_cli("release", "rollback")
    load = start_cli(stand, "load", "list", "--rate", "4", "--gateway", "--duration", "180s")
    try:
        arguments = ("release", "deploy", "1.3.1", "--canary", 20, "--auto", "--json")
        result = stand.run_cli(*arguments, check=False)
    finally:
        load.terminate()
        load.wait()
    assert result.returncode == 1, result.stderr
    verdict = json.loads(result.stdout)
    assert (verdict["promoted"], verdict["stable"], verdict["canary"]) == (False, "1.0.0", None)
    assert verdict["reason"].startswith("GET /api/products took over")


@pytest.mark.long
async def test_without_traffic_the_gate_rolls_back(monitored_stand, monkeypatch):
    monkeypatch.setattr(gate, "TRAFFIC_TIMEOUT_SECONDS", 3)
    await asyncio.to_thread(monitored_stand.runtime.start_services, "gateway")
    client = StandClient.of(monitored_stand.folder)
    async with TelemetryClient(monitored_stand.folder) as telemetry:
        verdict = await gate.deploy_with_gate(
            client, telemetry.prometheus, "1.1.0", canary_percent=10, seconds=1
        )
    assert not verdict.promoted
    assert verdict.reason.startswith("too few requests to compare")
    assert await rollout.get_state(client) == ReleaseState()


@pytest.mark.long
def test_an_interrupted_gate_removes_its_canary(monitored_stand):
    command = start_cli(monitored_stand, "release", "deploy", "1.1.0", "--canary", "10", "--auto")
    wait_until(lambda: get_current(monitored_stand)["canary"], seconds=120)
    by_version = 'shop_build_info{job="shop-canary", version="1.1.0"}'
    wait_until(lambda: monitored_stand.query_prometheus(by_version))
    command.send_signal(signal.SIGTERM)
    assert command.wait(120) == 128 + signal.SIGTERM
    assert get_current(monitored_stand)["canary"] is None


@pytest.mark.long
async def test_a_reset_restores_the_students_release_and_a_lesson_removes_it(stand, client):
    expected = await rollout.deploy_release(client, "1.1.0")
    drill = start_cli(stand, "drill", "release-all-at-once")
    wait_until(lambda: get_current(stand)["stable"] == "1.0.0", seconds=120)
    drill.kill()
    drill.wait()
    wait_until(lambda: not stand.shop.get("/admin/lab/lock").json())
    output = stand.run_cli("reset").stdout
    assert "restored release 1.1.0" in output
    assert "The shop still runs 1.1.0" in output
    assert await rollout.get_state(client) == expected

    assert "release 1.1.0 -> 1.0.0" in stand.run_cli("lessons", "prepare", "patterns").stdout
    assert stand.shop.get("/healthz").headers["X-Shop-Version"] == "1.0.0"
