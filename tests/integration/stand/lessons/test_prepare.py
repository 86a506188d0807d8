"""`stand lessons prepare` against a real stand."""

import json

import pytest

from stand.envfile import read_env, write_env

INDEX_QUERY = "SELECT FROM pg_indexes WHERE indexname = 'orders_user_id_idx'"


def get_state(stand):
    """Return the knobs that differ from their defaults, and whether the index exists."""
    knobs = stand.shop.get("/admin/knobs").json() + stand.payment.get("/admin/knobs").json()
    assert all(knob["value"] == knob["start"] for knob in knobs)
    changed = {knob["key"]: knob["value"] for knob in knobs if knob["value"] != knob["default"]}
    return changed, bool(stand.run_sql(INDEX_QUERY))


@pytest.mark.slow
def test_a_starting_state_does_not_depend_on_what_came_before(stand):
    write_env(stand.folder.env_file, ["PAYMENT_DELAY_MS=70", "CACHE_TTL=5", "WEB_CONCURRENCY=2"])
    stand.runtime.recreate_service("shop")
    stand.set_knobs(fail_rate=1, breaker_enabled=True)
    stand.run_sql("UPDATE products SET price = 1 WHERE id = 1")

    output = stand.run_cli("lessons", "prepare", "cache").stdout

    assert get_state(stand) == ({"bug_n_plus_one": False, "db_pool_max": 15}, True)
    assert stand.shop.get("/api/products/1").json()["price"] == 137
    expected = {"BUG_N_PLUS_ONE": "0", "DB_POOL_MAX": "15", "PAYMENT_DELAY_MS": "50"}
    assert expected.items() <= read_env(stand.folder.env_file).items()
    for change in (
        ".env: WEB_CONCURRENCY 2 -> 1",
        "shop: db_pool_max 5 -> 15",
        "payment: fail_rate 1 -> 0",
        "created the index orders_user_id_idx",
        "product 1 price 1 -> 137",
    ):
        assert change in output

    assert "dropped the index" in stand.run_cli("lessons", "prepare", "incident").stdout
    assert get_state(stand) == ({"db_pool_timeout": 1}, False)
    stand.run_cli("lessons", "prepare", "patterns")
    assert get_state(stand) == ({}, False)


def test_a_conflicting_shell_variable_is_named_and_nothing_changes(stand):
    env_content = stand.folder.env_file.read_bytes()
    process = stand.run_cli("lessons", "prepare", "cache", DB_POOL_MAX=3, check=False)
    assert (process.returncode, "unset DB_POOL_MAX" in process.stderr) == (2, True)
    assert stand.folder.env_file.read_bytes() == env_content
    assert get_state(stand) == ({}, False)


@pytest.mark.long
def test_the_incident_gives_503s_and_fires_both_alerts(start_stand):
    stand = start_stand("prometheus")
    stand.run_cli("lessons", "prepare", "incident")
    stand.run_cli("set", "delay_ms=5000")
    process = stand.run_cli("load", "checkout", "--users", 8, "-d", "160s", "--json", check=False)
    assert json.loads(process.stdout)["routes"]["order"]["outcomes"]["503 database pool timeout"]
    # Firing now and 20 s ago.
    alerts = stand.query_prometheus('ALERTS{alertstate="firing"} and ALERTS offset 20s')
    names = {alert["metric"]["alertname"] for alert in alerts}
    assert {"ShopDbPoolExhausted", "ShopHighErrorRate"} <= names
