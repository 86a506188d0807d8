"""`stand config`, `stand set` and `stand reset`."""

import json
import re

import pytest


def get_changed_knobs(stand):
    return json.loads(stand.run_cli("config", "--changed", "--json").stdout)


def test_set_reaches_both_services_by_key_or_variable_and_config_marks_it(stand):
    stand.run_cli("set", "PAYMENT_DELAY_MS=2000", "payment_timeout=1", "Cache_Enabled=on")
    expected = {"delay_ms": 2000, "payment_timeout": 1, "cache_enabled": True}
    assert get_changed_knobs(stand) == expected
    assert re.search(r"\* payment_timeout +1 +10 +\w", stand.run_cli("config", "timeout").stdout)


@pytest.mark.parametrize(
    ("arguments", "expected_error"),
    [
        ("db_pool_max=9 fail_rate=2", "fail_rate must be a number from 0"),
        ("delay_ms=9 db_pool_mx=9", "did you mean db_pool_max?"),
        ("delay_ms=9 db_pool_max=2.5", "db_pool_max must be a whole number"),
        ("delay_ms=9 db_pool_min=9", "db_pool_m"),
        ("delay_ms=nan", "delay_ms must be a number"),
        ("delay_ms", "expected key=value"),
    ],
)
def test_one_invalid_change_rejects_them_all(stand, arguments, expected_error):
    result = stand.run_cli("set", *arguments.split(), check=False)
    assert result.returncode == 2
    assert expected_error in result.stderr.lower()
    assert get_changed_knobs(stand) == {}


@pytest.mark.parametrize(
    ("assignment", "dependency"),
    [
        ("down_shard=2", "shards=2"),
        ("mail_fail_rate=1", "mail_mode=inline"),
        ("slow_ms=3000", "slow_rate=0.5"),
    ],
)
def test_set_and_config_name_an_unmet_dependency(stand, assignment, dependency):
    key, dependency_key = assignment.partition("=")[0], dependency.partition("=")[0]
    output = stand.run_cli("set", assignment).stdout
    assert re.search(rf"{key} has no effect: it needs .*{dependency_key}", output)
    assert re.search(rf"Needs .*{dependency_key}", stand.run_cli("config", "--changed").stdout)
    assert "no effect" not in stand.run_cli("set", assignment, dependency).stdout


def test_set_names_no_dependency_for_a_knob_at_its_default(stand):
    assert "no effect" not in stand.run_cli("set", "down_shard=0", "gateway_retries=0").stdout


def test_set_works_while_a_service_is_down_and_reset_repairs_everything(stand):
    stand.runtime.kill_service("payment")
    stand.run_cli("set", "db_pool_max=9")
    result = stand.run_cli("set", "delay_ms=9", check=False)
    assert (result.returncode, stand.get_url("payment") in result.stderr) == (2, True)
    stand.runtime.pause_service("redis")
    assert "db_pool_max 9 -> 5" in stand.run_cli("reset").stdout
    assert set(stand.runtime.get_states().values()) == {"running"}
    assert get_changed_knobs(stand) == {}
