"""The faults of the provider and the worker, repaired with the documented commands."""

import json

import pytest

from servicekit.polling import wait_until
from servicekit.provider import INITIAL_API_KEY
from stand import provider
from stand.engine.actions.kind import ActionContext
from stand.engine.actions.model import Action
from stand.engine.environment import open_experiment
from stand.errors import StandError
from stand.faults.control import inject_fault
from stand.faults.registry import FaultSpec

IS_POISON = "NOT isfinite(execute_after)"


async def test_a_rotated_key_is_found_and_installed_from_the_command_line(stand, run_fault):
    buyer = stand.log_in_buyer()
    async with run_fault("rotated-key"):
        assert buyer.place_order().status_code == 502
        old, new = json.loads(stand.run_cli("provider", "keys", "--json").stdout)
        assert (old["key"], bool(old["revoked_at"]), new["revoked_at"]) == (
            INITIAL_API_KEY,
            True,
            None,
        )
        refused = stand.run_cli("provider", "set", "--api-key", old["key"], check=False)
        assert refused.returncode == 2
        assert "does not accept this key" in refused.stderr

        output = stand.run_cli("provider", "set", "--api-key", f"{new['key']}\r").stdout
        assert f"API key: {new['key']}\n" in output
        assert buyer.post("/api/orders").status_code == 201
    assert stand.shop.get("/admin/provider").json()["api_key"] == INITIAL_API_KEY
    assert buyer.place_order().status_code == 201


@pytest.mark.parametrize("seconds", [-1, 61, float("nan")])
async def test_an_invalid_setting_changes_nothing(client, seconds):
    before = await provider.read_settings(client)
    with pytest.raises(StandError, match="keep_alive_seconds"):
        await provider.change_settings(
            client, {"endpoint": "standby", "keep_alive_seconds": seconds}
        )
    assert await provider.read_settings(client) == before


async def test_an_experiment_restores_what_its_action_changed(client):
    before = await provider.read_settings(client)
    async with open_experiment(client, "a test", is_monitored=False) as environment:
        action = Action.model_validate({"provider": {"endpoint": "other"}})
        await action.run(ActionContext(environment))
        assert (await provider.read_settings(client)).endpoint == "standby"
    assert await provider.read_settings(client) == before


async def test_stand_start_starts_a_stopped_consumer(stand, run_fault):
    stand.set_knobs(checkout_mode="queue")
    buyer = stand.log_in_buyer()
    async with run_fault("stopped-worker"):
        assert stand.get_metric("shop_worker_consuming", "worker") == 0
        path = f"/api/orders/{buyer.place_order().json()['id']}"
        assert not await wait_until(lambda: buyer.get(path).json()["status"] == "paid", timeout=1.5)
        stand.run_cli("start", "worker")
        assert await wait_until(lambda: buyer.get(path).json()["status"] == "paid", timeout=30)


async def test_reset_undoes_what_a_killed_experiment_left(stand, client):
    await provider.change_settings(client, {"endpoint": "standby"})
    for name in ("rotated-key", "black-hole", "idle-reset", "stopped-worker", "poison-job"):
        await inject_fault(client, FaultSpec(name=name))
    stand.run_cli("reset")

    assert not stand.run_sql(f"SELECT FROM pgqueuer WHERE {IS_POISON}")
    assert json.loads(stand.run_cli("provider", "status", "--json").stdout) == {
        "api_key": INITIAL_API_KEY,
        "endpoint": "primary",
        "keep_alive_seconds": 15,
    }
    payment = {"order_id": 1, "amount": 1, "database": "reset"}
    assert stand.payment.post("/standby/pay", json=payment, timeout=10).status_code == 200
    assert stand.get_metric("shop_worker_consuming", "worker") == 1


async def test_poison_jobs_are_logged_at_each_delivery_until_they_are_corrected(stand, run_fault):
    def list_errors():
        return stand.get_logs("worker", msg="cannot decode a batch of jobs")

    async with run_fault("poison-job"):
        assert await wait_until(lambda: len(list_errors()) >= 2, timeout=60)
        assert "execute_after" in list_errors()[0]["error"]
        assert not stand.run_sql(f"SELECT FROM pgqueuer WHERE attempts > 0 AND {IS_POISON}")
        stand.run_sql(f"UPDATE pgqueuer SET execute_after = now() WHERE {IS_POISON}")
        assert await wait_until(
            lambda: stand.get_counter_increase("payment_mails_total", "payment") >= 8, timeout=60
        )
