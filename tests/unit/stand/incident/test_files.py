"""Scenario files, seeds and diagnoses."""

import codecs
import json
from collections import Counter, defaultdict
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from stand.cli.app import app
from stand.errors import StandError
from stand.folder import Folder
from stand.incident.causes import load_shared_causes
from stand.incident.file import choose_scenario, list_scenario_paths, resolve_scenario
from stand.incident.state import IncidentState

CAUSES = load_shared_causes()
STAND_DIRECTORY = Folder.find()
SCENARIO_PATHS = list_scenario_paths(STAND_DIRECTORY)
SCENARIOS = {name: resolve_scenario(path, 1).scenario for name, path in SCENARIO_PATHS.items()}
EXAMPLE = SCENARIO_PATHS["slow-payment"].read_text(encoding="utf-8")


def get_briefing(resolved):
    return IncidentState(resolved, {"db_pool_max": 5}).get_briefing()


def test_there_are_36_or_more_with_24_causes_in_three_levels_and_each_cause_is_used():
    scenarios = list(SCENARIOS.values())
    assert len(scenarios) >= 36
    assert len(CAUSES) >= 24
    assert sum(scenario.is_control for scenario in scenarios) >= 3
    assert {scenario.level for scenario in scenarios} == {1, 2, 3}
    assert {cause for scenario in scenarios for cause in scenario.causes} == set(CAUSES)
    for scenario in scenarios:
        assert all(
            text.ru
            for text in (scenario.title, scenario.pager, scenario.explanation, *scenario.hints)
        )
        assert len(scenario.causes) <= (2 if scenario.level == 3 else 1)


@pytest.mark.parametrize(
    "pair",
    [
        ("slow-payment", "slow-database"),
        ("stale-breaker", "partition-down"),
        ("slow-mail", "hanging-payment"),
        ("slow-mail", "latency-tail"),
    ],
)
def test_scenarios_that_look_alike_have_the_same_briefing_and_knobs(pair):
    first, second = (resolve_scenario(SCENARIO_PATHS[name], 1) for name in pair)
    assert replace(get_briefing(first), heading="") == replace(get_briefing(second), heading="")
    assert first.scenario.setup == second.scenario.setup


def test_no_knob_of_a_setup_is_peculiar_to_one_cause():
    causes_by_key = defaultdict(list)
    for scenario in SCENARIOS.values():
        for key in scenario.setup:
            causes_by_key[key].append(set(scenario.causes))
    assert [key for key, causes in causes_by_key.items() if set.intersection(*causes)] == []


def test_the_json_list_has_each_scenario_with_its_level_and_causes():
    rows = json.loads(CliRunner().invoke(app, ["incident", "list", "--json"]).stdout)
    assert {row["name"]: (row["level"], row["causes"]) for row in rows} == {
        name: (scenario.level, scenario.causes) for name, scenario in SCENARIOS.items()
    }


def test_a_seed_fixes_the_scenario_and_its_parameters():
    choice_counts = Counter()
    for seed in range(6):
        resolved = choose_scenario(STAND_DIRECTORY, seed)
        assert choose_scenario(STAND_DIRECTORY, seed).name == resolved.name
        assert (
            choose_scenario(STAND_DIRECTORY, seed, resolved.name).scenario.fault
            == resolved.scenario.fault
        )
        choice_counts[resolved.name] += 1
    assert len(choice_counts) >= 3
    assert choose_scenario(STAND_DIRECTORY, 1, level=3).scenario.level == 3
    delays = {
        int(resolve_scenario(SCENARIO_PATHS["slow-payment"], n).scenario.fault["delay_ms"])
        for n in range(20)
    }
    assert len(delays) > 10
    assert 1900 <= min(delays) < max(delays) <= 2400


def test_one_of_two_causes_is_partly_right_and_naming_everything_is_wrong():
    state = IncidentState(resolve_scenario(SCENARIO_PATHS["slow-twice"], 1), {})
    assert state.submit_diagnosis(["payment-slow"]) == "partly"
    assert state.submit_diagnosis(list(CAUSES)) == "wrong"
    assert state.time_to_diagnose is None
    assert state.submit_diagnosis(["database-slow", "payment-slow"]) == "right"
    assert state.time_to_diagnose is not None


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "slow-payment.yaml"
    path.write_bytes(codecs.BOM_UTF8 + EXAMPLE.replace("\n", "\r\n").encode())
    assert get_briefing(resolve_scenario(path, 1)) == get_briefing(
        resolve_scenario(SCENARIO_PATHS["slow-payment"], 1)
    )


@pytest.mark.parametrize(
    ("old", "new", "expected_error"),
    [
        ("1900 to 2400", "1900-2400", "draw.delay: must have the form `low to high`"),
        (
            "delay_ms: $delay",
            "delay_ms: $dely",
            "fault.delay_ms: $dely is not defined under `draw`",
        ),
        ("[payment-slow]", "[payment-slw]", "is not a cause; did you mean payment-slow?"),
        ("    readers: {share", "    reader: {share", "objective.serve has reader, but"),
        ("share: 0.85", "share: 0", "objective.serve.readers.share: must be greater than 0"),
        (
            "causes: [payment-slow]",
            "causes: [dns]\nown_causes: {dns: DNS, tls: TLS}",
            "causes: `own_causes` must also have at least 3 causes that are wrong, got 1",
        ),
        ("level: 1", "level: 1\ninject: [{at: 61, drop_cards: true}]", "`at` must be at most 60"),
        ("level: 1", "level: 1\ninject: [{kill: shoop}]", "inject[1].kill: must be 'shop'"),
        ("level: 1", "levle: 1", "levle: is not a known field"),
    ],
)
def test_an_error_is_reported_with_its_line(tmp_path, old, new, expected_error):
    path = tmp_path / "mine.yaml"
    path.write_text(EXAMPLE.replace(old, new), encoding="utf-8")
    with pytest.raises(StandError, match=r"mine\.yaml:\d+: ") as raised:
        resolve_scenario(path, 1)
    assert expected_error in str(raised.value)
