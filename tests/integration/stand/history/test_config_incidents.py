"""A configuration incident is not repaired by undoing every change."""

import pytest

from stand.client import StandClient
from stand.engine.actions.model import Action
from stand.engine.presets import apply_preset, list_presets
from stand.folder import Folder
from stand.history.entries import read_history
from stand.incident.file import load_scenarios
from stand.knobs import change, reset_knobs
from tests.support.incidents import list_failed_checks, run_incident

pytestmark = [pytest.mark.realtime, pytest.mark.long]
NAMES = [
    name
    for name, resolved in load_scenarios(Folder.find()).entries.items()
    if any(action.action_name == "revert" for action in resolved.scenario.cures.right)
]
FIXED_KNOBS = {"checkout_mode": "queue", "idempotency_enabled": True, "cache_enabled": True}


@pytest.mark.parametrize("name", NAMES)
async def test_reverting_everything_a_reset_a_preset_and_fixed_knobs_all_fail(stand, name):
    client = StandClient.of(stand.folder)
    last_id = max((entry.id for entry in await read_history(client)), default=0)
    async with run_incident(stand, name) as manager:
        pushes = [entry for entry in await read_history(client) if entry.id > last_id]
        assert len(pushes) >= 4
        assert not any("incident" in entry.origin for entry in pushes)
        initial_values = stand.shop.get("/admin/config").json()

        await manager.get_session().apply_cure([Action.model_validate({"revert": "all"})])
        assert await list_failed_checks(manager, "every change reverted")
        await reset_knobs(client)
        assert await list_failed_checks(manager, "reset")
        for preset in list_presets(stand.folder).values():
            await change(client, initial_values)
            await apply_preset(client, preset)
            assert await list_failed_checks(manager, preset.name)
        await change(client, initial_values | FIXED_KNOBS)
        assert await list_failed_checks(manager, "fixed knobs")
