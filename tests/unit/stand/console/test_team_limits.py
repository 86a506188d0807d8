"""A team's limits, and that the console still has every repair of the shipped incidents."""

import re
from types import SimpleNamespace

import pytest

from shop.knobs import ShopKnobs
from stand.console.team_limits import MAX_TEAM_KNOB_VALUES, check_team_knob_values
from stand.console.ui.command_guide import COMMAND_VIEWS
from stand.console.ui.layout import ROUTES
from stand.engine.presets import list_presets
from stand.errors import StandError
from stand.folder import Folder
from stand.incident.file import load_scenarios
from tests.support.stand import ROOT

STAND_DIRECTORY = Folder(ROOT, {})
KNOBS = {
    key: SimpleNamespace(start=ShopKnobs.model_fields[key].default) for key in MAX_TEAM_KNOB_VALUES
}
# The view that has the control for each action.
ACTION_VIEWS = {
    "set": "/",
    "revert": "/history",
    "deploy": "/releases",
    "provider": "/operations",
    "start": "/operations",
    "sql": "/sql",
    "redis": "/redis",
}


def test_a_value_above_the_limit_is_refused_unless_it_is_the_start_value():
    check_team_knob_values(KNOBS, {"bcrypt_rounds": 12, "delay_ms": 600_000})
    for key, value in {"bcrypt_rounds": 13, "leak_enabled": True, "db_pool_min": 51}.items():
        with pytest.raises(StandError, match=f"{key} must be at most"):
            check_team_knob_values(KNOBS, {key: value})
    check_team_knob_values({"bcrypt_rounds": SimpleNamespace(start=14)}, {"bcrypt_rounds": 14})


def test_every_cure_has_a_control_and_is_within_the_limits():
    scenarios = load_scenarios(STAND_DIRECTORY).entries.values()
    actions = [action for one in scenarios for action in one.scenario.cures.right]
    assert {action.action_name for action in actions} == ACTION_VIEWS.keys()
    assert set(ACTION_VIEWS.values()) <= ROUTES.keys()
    # A console in a container can start no other service.
    assert {one.argument for one in actions if one.action_name == "start"} == {"worker"}
    for action in actions:
        check_team_knob_values(KNOBS, action.knob_values)
    for preset in list_presets(STAND_DIRECTORY).values():
        check_team_knob_values(KNOBS, preset.knobs)


def test_every_command_that_a_team_reads_has_a_view():
    paths = [*ROOT.glob("incidents/*.yaml"), ROOT / "docs/runbook.md", ROOT / "docs/symptoms.md"]
    mentioned = {
        name for path in paths for name in re.findall(r"`stand\s+([a-z-]+)", path.read_text())
    }
    assert mentioned <= {command for commands in COMMAND_VIEWS for command in commands}
    assert {path for _label, path in COMMAND_VIEWS.values()} <= ROUTES.keys()
