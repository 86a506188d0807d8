import shutil

import pytest

from stand.data_directory import DataDirectory
from stand.errors import StandError

# What release 0.1.0 left in its data directory after `up --gateway` and `down`.
LEGACY_CONFIG = """[program:payment]
command = /bin/sh ../launchers/payment.sh
directory = %(here)s/payment
"""
LEGACY_SERVICES = ("postgres", "redis", "payment", "shop", "worker", "gateway", "prometheus")
LEGACY_FILES = [
    *(f"logs/{name}.log" for name in (*LEGACY_SERVICES, "supervisord")),
    "logs/shop.log.1",
    "gateway/traefik.yml",
    "payment/ledger.sqlite3",
    "payment/ledger.sqlite3-wal",
    "payment/run/payment-knobs.json",
    "postgres/cluster/PG_VERSION",
    "postgres/password",
    "prometheus/data/queries.active",
    "prometheus/prometheus.yml",
    "shop/run/shop-knobs.json",
    "up.lock",
]
USER_FILES = [
    "grafana/20240101/report.json",
    "launchers/rocket.sh",
    "logs/notes.txt",
    "loki/loki.yml",
    "shop/app.py",
]


def create_files(root, paths):
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(path)


def list_files(root):
    return sorted(str(path.relative_to(root)) for path in root.rglob("*") if path.is_file())


def create_legacy_directory(root):
    create_files(root, LEGACY_FILES)
    (root / "supervisord.conf").write_text(LEGACY_CONFIG)


def test_a_new_or_empty_directory_is_used_directly(tmp_path):
    assert DataDirectory.select_path(tmp_path) == tmp_path
    assert DataDirectory.select_path(tmp_path / "new") == tmp_path / "new"


def test_a_directory_with_other_files_gets_a_subdirectory_that_wipe_removes(tmp_path):
    user_files = sorted([*USER_FILES, "supervisord.conf", "logs/shop.log"])
    create_files(tmp_path, user_files)
    directory = DataDirectory(DataDirectory.select_path(tmp_path))
    directory.reserve_paths("logs/shop.log")
    create_files(directory.path, ["logs/shop.log"])
    assert DataDirectory.select_path(tmp_path) == directory.path == tmp_path / "shop-stand-data"
    directory.delete_own_files()
    assert not directory.path.exists()
    assert list_files(tmp_path) == user_files


def test_files_that_the_user_adds_later_are_neither_reserved_nor_deleted(tmp_path):
    directory = DataDirectory(tmp_path)
    directory.reserve_paths("shop/run", "logs/shop.log")
    create_files(tmp_path, ["shop/run/knobs.json", "logs/shop.log", *USER_FILES])
    with pytest.raises(StandError, match=r"loki/loki\.yml was not created by the stand"):
        directory.reserve_paths("loki/loki.yml")
    directory.delete_paths("loki/loki.yml")
    directory.delete_own_files()
    assert list_files(tmp_path) == USER_FILES


def test_wipe_does_not_follow_a_link_at_a_reserved_path(tmp_path):
    create_files(tmp_path, ["documents/thesis.txt"])
    directory = DataDirectory(tmp_path / "data")
    directory.reserve_paths("loki/data")
    (directory.path / "loki/data").symlink_to(tmp_path / "documents")
    directory.delete_own_files()
    assert list_files(tmp_path) == ["documents/thesis.txt"]


@pytest.mark.parametrize("has_logs", [True, False])
def test_a_directory_of_release_0_1_0_is_opened_in_place(tmp_path, has_logs):
    create_legacy_directory(tmp_path)
    if not has_logs:
        shutil.rmtree(tmp_path / "logs")
    assert DataDirectory.select_path(tmp_path) == tmp_path
    paths = ("postgres/cluster", "payment/ledger.sqlite3", "prometheus/data")
    DataDirectory(tmp_path).reserve_paths(*paths)
    assert set(paths) <= set((tmp_path / ".shop-stand-manifest").read_text().splitlines())


def test_wiping_a_directory_of_release_0_1_0_keeps_the_users_files(tmp_path):
    create_legacy_directory(tmp_path)
    create_files(tmp_path, [*USER_FILES, "logs/grafana.log", "grafana/e3b0c442/grafana.db"])
    DataDirectory(tmp_path).delete_own_files()
    assert list_files(tmp_path) == USER_FILES


def test_a_failed_deletion_is_an_error_and_can_be_repeated(tmp_path, monkeypatch):
    def raise_permission_error(path):
        raise PermissionError(13, "Permission denied")

    create_legacy_directory(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "rmtree", raise_permission_error)
        with pytest.raises(StandError, match=r"cannot delete .*: Permission denied"):
            DataDirectory(tmp_path).delete_own_files()
    DataDirectory(tmp_path).delete_own_files()
    assert list(tmp_path.iterdir()) == []
