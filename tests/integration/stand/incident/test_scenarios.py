"""Each shipped scenario has a cure and a wrong cure. The seed is 1, or STAND_INCIDENT_SEED."""

import asyncio
import time

import pytest

from servicekit.background import run_background_tasks
from servicekit.polling import wait_until
from stand.client import StandClient
from stand.engine.actions.model import Action
from stand.engine.interference import InconclusiveError
from stand.folder import Folder
from stand.incident.file import list_scenario_paths, load_scenarios
from stand.incident.state import IncidentState
from stand.knobs import Knobs, change
from tests.support.incidents import (
    SEED,
    list_failed_checks,
    list_leaked_names,
    read_stand_state,
    run_incident,
)
from tests.support.sampling import mark_unsampled_as_long
from tests.support.terminal import apply_cure

pytestmark = pytest.mark.realtime


async def wait_until_objective_is_met(manager):
    """Requests from before the cure have to drain first."""

    async def is_objective_met():
        return not await list_failed_checks(manager, "right cure")

    assert await wait_until(is_objective_met, timeout=90), manager.active.checks


@pytest.mark.parametrize("name", mark_unsampled_as_long(list_scenario_paths(Folder.find()), 4))
async def test_only_the_right_cure_meets_the_objective(stand, name):
    client, state_before = StandClient.of(stand.folder), await read_stand_state(stand)
    started_at = time.time()
    async with run_incident(stand, name) as manager:
        resolved, initial_values = manager.active.resolved, manager.active.initial_knobs
        scenario, cures = resolved.scenario, resolved.scenario.cures

        async def restore_knobs(cure):
            keys = [key for action in cure for key in action.knob_values]
            await change(client, {key: initial_values[key] for key in keys})

        async def assert_wrong_cure_fails():
            await apply_cure(stand, manager, cures.wrong)
            assert await list_failed_checks(manager, "wrong cure")
            await restore_knobs(cures.wrong)

        assert bool(await list_failed_checks(manager, "untouched")) != scenario.is_control
        assert not await list_leaked_names(stand, resolved, started_at)
        # Where the right cure can be taken back, the wrong one follows it, so that it does not
        # fail through the backlog of the untouched incident.
        is_reversible = not (scenario.fault_seconds or scenario.inject) and all(
            action.action_name == "set" for action in cures.right
        )
        if not is_reversible and not scenario.is_control:
            await assert_wrong_cure_fails()
        if not scenario.is_control:
            await apply_cure(stand, manager, cures.right)
            await wait_until_objective_is_met(manager)
        if is_reversible or scenario.is_control:
            await restore_knobs(cures.right)
            await assert_wrong_cure_fails()

    async def is_restored():  # a closed session stays in the server's list for a moment
        return await read_stand_state(stand) == state_before

    await wait_until(is_restored, timeout=10, interval=0.5)
    assert await read_stand_state(stand) == state_before


async def test_no_cure_sets_a_fault_and_no_briefing_names_one(stand):
    knobs = await Knobs.read(StandClient.of(stand.folder))
    for resolved in load_scenarios(stand.folder, SEED).entries.values():
        resolved.check_knobs(knobs)
        scenario = resolved.scenario
        briefing = repr(IncidentState(resolved, knobs.get_values()).get_briefing())
        assert {knobs[key].kind for key in scenario.fault} <= {"fault"}
        cure_keys = [key for action in scenario.cures.right for key in action.knob_values]
        assert "fault" not in {knobs[key].kind for key in cure_keys}
        secrets = (resolved.name, *scenario.fault, *scenario.causes)
        assert not any(secret in briefing for secret in secrets)


@pytest.mark.long
async def test_earlier_slow_orders_do_not_outlast_a_short_fault(stand):
    stand.set_knobs(delay_ms=8000)
    stand.run_cli("load", "checkout", "--herd", 5, "--duration", "1s", "--timeout", 0.5)
    async with run_incident(stand, "stale-breaker") as manager:
        assert await list_failed_checks(manager)


async def test_rejecting_or_only_queueing_the_orders_does_not_pass(stand):
    async with run_incident(stand, "flaky-payment") as manager:
        await manager.get_session().apply_cure(manager.active.resolved.scenario.cures.right)
        await wait_until_objective_is_met(manager)

        stand.set_knobs(waiting_room_rate=0.01)
        assert "share of buyers served within 1 s" in await list_failed_checks(manager)

        stand.set_knobs(waiting_room_rate=0, checkout_mode="queue", queue_workers=0)
        assert "share of orders paid" in await list_failed_checks(manager)


async def test_a_blanket_of_patterns_exceeds_the_limits_of_an_objective(stand):
    async with run_incident(stand, "traffic-peak") as manager:
        stand.set_knobs(checkout_mode="queue", cache_enabled=True, cache_warmup=True)
        stand.set_knobs(idempotency_enabled=True, payment_retries=5)
        assert set(await list_failed_checks(manager)) >= {
            "share of orders confirmed in the response",
            "product cards served from the cache, whose price may be stale",
            "knobs that differ from when you were paged",
        }
        assert len(manager.active.needless_changes) == 5


@pytest.mark.long
async def test_a_deploy_and_a_restart_are_needless_changes_in_a_control(stand):
    async with run_incident(stand, "false-alarm") as manager:
        await manager.get_session().apply_cure([Action(deploy="1.1.0"), Action(restart="worker")])
        await wait_until_objective_is_met(manager)
        assert manager.active.needless_changes == ["release", "worker"]
        assert not manager.active.get_attempt().is_repaired


async def test_a_check_during_other_traffic_has_no_result(stand):
    async def send_requests():
        for _ in range(300):
            await asyncio.to_thread(stand.shop.get, "/api/products/1")
            await asyncio.sleep(0.2)

    async with (
        run_incident(stand, "flaky-payment") as manager,
        run_background_tasks(send_requests()),
    ):
        with pytest.raises(InconclusiveError, match="other traffic reached the shop"):
            await manager.check_objective()
        assert manager.active.checks == []
