"""`stand history`: every way to make a change is listed, and one change can be undone."""

import json
import time

import pytest

from stand.client import StandClient
from stand.engine.actions.kind import ActionContext
from stand.engine.actions.model import Action
from stand.engine.environment import open_experiment
from stand.engine.revert import revert_change
from stand.errors import StandError
from stand.history.entries import read_history
from stand.release.rollout import deploy_release, get_state, promote_canary
from tests.support import wait_until


@pytest.fixture
def client(stand):
    return StandClient.of(stand.folder)


def get_latest_entry(stand):
    return stand.shop.get("/admin/history").json()[-1]


def list_mark_titles(stand):
    samples = stand.get_samples("shop") + stand.get_samples("payment")
    return {sample.labels["title"] for sample in samples if sample.name == "change_time_seconds"}


def test_changes_are_listed_with_time_origin_and_diff_and_one_is_reverted(stand):
    started_at = time.time()
    stand.run_cli("preset", "tuned")
    stand.run_cli("set", "cache_ttl=90")
    stand.payment.post("/admin/config", json={"delay_ms": 7})
    stand.payment.post("/admin/config", json={"delay_ms": 7})  # changes nothing
    stand.payment.post("/admin/config", json={"delay_ms": -1})  # rejected
    entries = json.loads(stand.run_cli("history", "--json").stdout)
    entries = [entry for entry in entries if entry["time"] >= started_at]
    assert [(entry["service"], entry["origin"], entry["note"]) for entry in entries] == [
        ("shop", "cli", "preset tuned"),
        ("shop", "cli", ""),
        ("payment", "api", ""),
    ]
    assert entries[1]["diff"] == [{"key": "cache_ttl", "old": 60, "new": 90}]
    preset_id = entries[0]["id"]
    expected_titles = {f"#{preset_id} payment_timeout=3 +1", f"#{preset_id + 2} delay_ms=7"}
    assert expected_titles <= list_mark_titles(stand)

    assert "payment_timeout 3 -> 10" in stand.run_cli("history", "revert", preset_id).stdout
    config = stand.shop.get("/admin/config").json()
    assert [config[key] for key in ("payment_timeout", "payment_retries", "cache_ttl")] == [
        10,
        3,
        90,
    ]
    table = stand.run_cli("history", "--limit", 4).stdout
    assert f"reverted by change {preset_id + 3}" in table
    assert "payment: delay_ms 50 -> 7" in table


async def test_a_conflict_a_second_revert_and_an_unknown_id_change_nothing(stand, client):
    stand.set_knobs(cache_ttl=90, payment_retries=1)
    first_id = get_latest_entry(stand)["id"]
    stand.set_knobs(payment_retries=2)
    with pytest.raises(StandError, match=f"to 1, which is now 2; .* change {first_id + 1}"):
        await revert_change(client, first_id)
    with pytest.raises(StandError, match=f"no change 99999: .* to {first_id + 1}"):
        await revert_change(client, 99999)
    assert get_latest_entry(stand)["id"] == first_id + 1
    await revert_change(client, first_id + 1)
    await revert_change(client, first_id)
    with pytest.raises(StandError, match=f"already reverted by change {first_id + 3}"):
        await revert_change(client, first_id)


async def test_an_incident_s_setup_leaves_no_entry_mark_or_log_line(stand, client):
    started_at, titles = time.time(), list_mark_titles(stand)
    async with open_experiment(client, "an incident", is_monitored=False) as environment:
        await environment.prepare_baseline({"mail_mode": "inline"})
        assert stand.shop.get("/admin/config").json()["mail_mode"] == "inline"
        stand.set_knobs(cache_ttl=90)
    entries = await read_history(client, started_at)
    assert [(entry.origin, [each.key for each in entry.diff]) for entry in entries] == [
        ("api", ["cache_ttl"]),
        ("restore", ["cache_ttl"]),
    ]
    assert list_mark_titles(stand) - titles == {entry.title for entry in entries}
    wait_until(lambda: '"origin":"restore"' in stand.get_output("shop").replace(" ", ""))
    assert "mail_mode" not in stand.get_output("shop") + stand.get_output("worker")


@pytest.mark.slow
async def test_history_survives_a_recreation_and_works_without_postgres(start_stand):
    stand = start_stand(ADMIN_TOKEN="s3cret-token")
    client = StandClient.of(stand.folder)
    note = "s3cret-token redis://:password@redis"
    stand.shop.post("/admin/config", params={"note": note}, json={"cache_ttl": 90})
    stand.run_cli("restart", "shop", PAYMENT_TIMEOUT=1)
    stand.runtime.kill_service("postgres")
    first, second = await read_history(client)
    assert first.note == "*** redis://***@redis"
    assert second.origin == "environment"
    assert {each.key: each.new for each in second.diff} == {"payment_timeout": 1, "cache_ttl": 60}
    await revert_change(client, second.id)
    assert stand.shop.get("/admin/config").json()["cache_ttl"] == 90
    stand.runtime.kill_service("payment")
    assert len(await read_history(client)) == 3


async def test_actions_push_with_an_origin_and_revert_one_change_or_all(stand, client):
    async def run_action(document):
        await Action.model_validate(document).run(ActionContext(environment, role="inject"))

    async with open_experiment(client, "an incident", is_monitored=False) as environment:
        await environment.prepare_baseline({"cache_ttl": 30})
        await run_action({"push": {"cache_ttl": "90"}})
        await run_action({"push": {"set": {"shards": "2"}, "origin": "Анна", "note": "a & b"}})
        await run_action({"push": {"session_ttl": "60"}})
        entries = await read_history(client, environment.baseline_time)
        assert [(entry.origin, entry.note) for entry in entries[:2]] == [
            ("config-sync", ""),
            ("Анна", "a & b"),
        ]
        for key, expected in (("shards", [90, 1, 60]), ("all", [30, 1, 3600])):
            await run_action({"revert": key})
            config = stand.shop.get("/admin/config").json()
            assert [config["cache_ttl"], config["shards"], config["session_ttl"]] == expected
        with pytest.raises(StandError, match="cannot revert shards"):
            await run_action({"revert": "shards"})


@pytest.mark.long
async def test_deploys_and_canaries_are_reverted_only_in_order(start_stand):
    client = StandClient.of(start_stand("gateway").folder)
    await deploy_release(client, "1.1.0")
    await deploy_release(client, "1.1.1", canary_percent=10)
    with pytest.raises(StandError, match=r"canary 1\.1\.1 is running"):
        await revert_change(client, 1)
    await promote_canary(client)
    with pytest.raises(StandError, match="conflicts with change 3"):
        await revert_change(client, 1)
    for entry_id, expected in ((3, "1.1.0, canary 1.1.1 at 10 %"), (2, "1.1.0"), (1, "1.0.0")):
        await revert_change(client, entry_id)
        assert (await get_state(client)).describe_versions() == expected
    assert [entry.reverts for entry in await read_history(client)] == [None, None, None, 3, 2, 1]
