"""No fixed strategy passes more than a third of the incidents. `-s` prints each one's count.

An incident is started only where its file does not decide the outcome. The tests of
test_scenarios.py prove the two rules that decide it: an untouched stand passes only a control,
and the limits of an objective reject the knobs that `is_rejected_by_limits` names.
"""

import asyncio

import pytest

from stand.client import StandClient
from stand.engine.actions.model import Action
from stand.engine.presets import list_presets
from stand.errors import StandError
from stand.folder import Folder
from stand.incident.file import load_scenarios
from stand.knobs import Knobs, change
from stand.release.models import BASE_VERSION
from tests.support.incidents import SEED, list_failed_checks, run_incident

pytestmark = [pytest.mark.realtime, pytest.mark.long]

SCENARIOS = {
    name: resolved.scenario
    for name, resolved in load_scenarios(Folder.find(), SEED).entries.items()
}
PRESETS = list_presets(Folder.find())
FIXED_KNOBS = {
    "queue": {"checkout_mode": "queue", "idempotency_enabled": True, "cache_enabled": True},
    # Within `max_changes`, these are shared by the most right cures.
    "retries": {
        "payment_timeout": 0.25,
        "payment_retries": 8,
        "retry_on": "transient",
        "idempotency_enabled": True,
    },
    "union": {
        key: value
        for scenario in SCENARIOS.values()
        for action in scenario.cures.right
        for key, value in action.knob_values.items()
    },
}
CHECK_COUNT = 2  # the first check may see the backlog from before the strategy


def get_paged_values(scenario, knobs):
    """The knobs at the time of the page."""
    values = knobs.get_defaults() | knobs.parse_values(scenario.setup)
    for action in scenario.inject:
        values |= knobs.parse_values(action.knob_values)
    return values


def is_rejected_by_limits(objective, paged_values, changes):
    values = paged_values | changes
    return (
        len(changes) > (objective.max_changes or len(values))
        or (objective.confirmed and values["checkout_mode"] == "queue")
        or (objective.fresh_prices and values["cache_enabled"])
    )


async def run_strategy(stand, name, apply_strategy):
    async with run_incident(stand, name) as manager:
        await apply_strategy(manager.get_session())
        for _ in range(CHECK_COUNT):
            if not await list_failed_checks(manager, name):
                return True
    return False


async def do_knobs_pass(stand, name, knobs, values):
    scenario, client = SCENARIOS[name], StandClient.of(stand.folder)
    paged_values = get_paged_values(scenario, knobs)
    changes = {key: value for key, value in values.items() if value != paged_values[key]}
    if not changes:
        return scenario.is_control
    if is_rejected_by_limits(scenario.objective, paged_values, changes):
        return False
    return await run_strategy(stand, name, lambda _: change(client, changes))


async def assert_at_most_a_third_pass(label, does_pass):
    passed = [name for name in SCENARIOS if await does_pass(name)]
    print(f"\n{label} passes {len(passed)} of {len(SCENARIOS)}: {', '.join(passed)}")
    assert len(passed) <= len(SCENARIOS) / 3


@pytest.mark.parametrize("label", FIXED_KNOBS)
async def test_fixed_knobs(stand, label):
    """Each set also has the default of every knob that some incident pushes."""
    knobs = await Knobs.read(StandClient.of(stand.folder))
    pushed = [action.knob_values for one in SCENARIOS.values() for action in one.inject]
    defaults = {key: knobs[key].default for values in pushed for key in values}
    values = knobs.parse_values(defaults | FIXED_KNOBS[label])
    await assert_at_most_a_third_pass(label, lambda name: do_knobs_pass(stand, name, knobs, values))


@pytest.mark.parametrize("preset", PRESETS)
async def test_presets(stand, preset):
    knobs = await Knobs.read(StandClient.of(stand.folder))
    values = PRESETS[preset].get_values(knobs)
    await assert_at_most_a_third_pass(
        f"preset {preset}", lambda name: do_knobs_pass(stand, name, knobs, values)
    )


async def test_rolling_back_everything(stand):
    undo_actions = {"push": Action(revert="all"), "deploy": Action(deploy=BASE_VERSION)}

    async def does_pass(name):
        injected = {action.action_name for action in SCENARIOS[name].inject}
        cure = [action for kind, action in undo_actions.items() if kind in injected]
        if not cure:
            return SCENARIOS[name].is_control
        return await run_strategy(stand, name, lambda session: session.apply_cure(cure))

    await assert_at_most_a_third_pass("rolling back everything", does_pass)


async def test_restarting_everything(stand):
    async def restart_services(_):
        services = ("postgres", "redis", "payment", "shop", "worker")
        try:
            await asyncio.to_thread(stand.runtime.replace_services, *services)
        except StandError as error:  # under some faults the shop runs, but is not ready
            if "is not ready after" not in str(error):
                raise

    await assert_at_most_a_third_pass(
        "restarting everything", lambda name: run_strategy(stand, name, restart_services)
    )
