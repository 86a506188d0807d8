import pytest

from stand.client import StandClient
from stand.engine.presets import apply_preset, find_preset, load_presets, read_preset
from stand.errors import StandError
from stand.knobs import Knobs


async def get_changed_knobs(stand):
    knobs = await Knobs.read(StandClient.of(stand.folder))
    return {key: knob.value for key, knob in knobs.items() if knob.value != knob.default}


async def test_a_preset_replaces_the_previous_one_and_keeps_faults_and_settings(stand):
    kept = {"fail_rate": 0.5, "db_delay_ms": 1, "bcrypt_rounds": 4, "log_level": "ERROR"}
    stand.set_knobs(db_pool_timeout=1, cache_ttl=5, queue_workers=1, **kept)
    assert "checkout_mode in_transaction -> two_phase" in stand.run_cli("preset", "hardened").stdout
    stand.run_cli("preset", "tuned")
    assert await get_changed_knobs(stand) == kept | {"payment_timeout": 3, "payment_retries": 1}


async def test_only_the_last_applied_preset_is_active(stand):
    client, presets = StandClient.of(stand.folder), load_presets(stand.folder).entries
    assert list(presets) == ["naive", "tuned", "hardened"]
    for name in reversed(presets):
        await apply_preset(client, presets[name])
        knobs = await Knobs.read(client)
        assert [preset.name for preset in presets.values() if preset.is_active(knobs)] == [name]
    assert await get_changed_knobs(stand) == {}


async def test_a_file_saved_on_windows_is_a_preset(stand, tmp_path):
    text = "about: {en: Mine, ru: Мой}\r\nknobs:\r\n  # моё\r\n  PAYMENT_RETRIES: '2'\r\n"
    (tmp_path / "мой.yaml").write_bytes(text.encode("utf-8-sig"))
    preset = find_preset(stand.folder, str(tmp_path / "мой.yaml"))
    await apply_preset(StandClient.of(stand.folder), preset)
    assert await get_changed_knobs(stand) == {"payment_retries": 2}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("payment_retrys: 1", r"mine.yaml:4: .*did you mean payment_retries"),
        ("retry_budget: 7", r"mine.yaml:4: .*retry_budget must be"),
        ("db_pool_min: 9", "DB_POOL_MIN must be at most DB_POOL_MAX"),
    ],
)
async def test_an_invalid_value_is_named_and_changes_nothing(stand, tmp_path, line, message):
    (tmp_path / "mine.yaml").write_text(f"about: {{en: Mine}}\nknobs:\n  shards: 2\n  {line}\n")
    with pytest.raises(StandError, match=message):
        await apply_preset(StandClient.of(stand.folder), read_preset(tmp_path / "mine.yaml"))
    assert await get_changed_knobs(stand) == {}
