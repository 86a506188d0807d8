import shutil

import pytest

from stand.folder import ASSETS_DIRECTORY, Folder
from stand.runtime.compose_config import list_private_keys
from stand.runtime.variables import list_env_warnings


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("PAYMENT_TIMOUT", "did you mean PAYMENT_TIMEOUT?"),
        ("admin_token", "did you mean ADMIN_TOKEN?"),
        ("Shop_Port", "did you mean SHOP_PORT?"),
        ("POSTGRES_PROT", "did you mean POSTGRES_PORT?"),
        ("delay_ms", "did you mean PAYMENT_DELAY_MS?"),
        ("STAND_DAT", "did you mean STAND_DATA?"),
        ("STAND_DIR", "set STAND_DIR in the shell"),
        ("XYZZY", ".env.example lists the names"),
    ],
)
def test_a_key_without_effect_is_named_with_a_hint_and_without_its_value(tmp_path, key, expected):
    (tmp_path / ".env").write_text(f"DB_POOL_MAX=7\n{key}=s3cret\n")
    (warning,) = list_env_warnings(Folder(tmp_path, {}))
    assert f" {key} is ignored" in warning
    assert warning.endswith(expected)
    assert "s3cret" not in warning


def test_the_example_file_and_the_variables_of_compose_give_no_warning(tmp_path):
    shutil.copy(ASSETS_DIRECTORY / ".env.example", tmp_path / ".env")
    with (tmp_path / ".env").open("a") as env_file:
        env_file.write("COMPOSE_PROFILES=monitoring\nSTAND_DATA=data\nMY_TAG=1\n")
    (tmp_path / "compose.override.yaml").write_text("services: {my: {image: 'my:${MY_TAG}'}}")
    assert list_env_warnings(Folder(tmp_path, {})) == []


def test_knobs_are_private_and_access_settings_and_urls_are_shared():
    assert {"PAYMENT_TIMEOUT", "WEB_CONCURRENCY"} <= list_private_keys("shop")
    assert "PAYMENT_DELAY_MS" in list_private_keys("payment")
    shared = {"ADMIN_TOKEN", "BIND_ADDR", "DATABASE_URL", "LOKI_URL", "GF_SECURITY_ADMIN_PASSWORD"}
    for service in ("shop", "payment", "worker", "console", "gateway", "grafana"):
        assert not shared & list_private_keys(service)
