from types import SimpleNamespace

import psutil
import pytest

from stand.classroom.backends.local import LocalBackend
from stand.classroom.lifecycle import prepare_class
from stand.classroom.model import Classroom
from stand.classroom.store import ClassStore
from stand.classroom.team_directory import (
    build_team_command,
    delete_team_directory,
    get_team_directory,
    write_team_directory,
)
from stand.envfile import format_assignment, read_env
from stand.errors import StandError
from stand.folder import Folder


def create_team(store, name="Owls"):
    classroom = Classroom()
    classroom.add_teams(1, [name])
    write_team_directory(store, classroom, classroom.teams[0], {"SHOP_PORT": "20001"})
    return classroom, classroom.teams[0]


def test_a_team_inherits_knobs_and_the_course_but_no_address_or_token(store):
    path = store.stand_directory.path
    (path / "course.yaml").write_text("title: Own")
    (path / ".env").write_text(
        "STAND_LANG=ru\nDB_POOL_MAX=7\nBIND_ADDR=0.0.0.0\nADMIN_TOKEN=own\nSTAND_STUDENT=Me\n"
        "REDIS_URL=redis://127.0.0.1:1/0\n"
    )
    shell = {"SHOP_PORT": "9000", "STAND_SHOP_URL": "http://127.0.0.1:1", "CACHE_TTL": "5"}
    store = ClassStore(Folder(path, {**store.stand_directory.environ, **shell}))
    name = """O'Brien "$x" \\"""
    classroom, team = create_team(store, name)

    directory = get_team_directory(store, team)
    expected = {"STAND_LANG": "ru", "DB_POOL_MAX": "7", "CACHE_TTL": "5", "STAND_STUDENT": name}
    expected |= {"ADMIN_TOKEN": classroom.admin_token, "TEAM_TOKEN": team.token}
    assert expected.items() <= directory.variables.items()
    assert not {"BIND_ADDR", "REDIS_URL"} & directory.variables.keys()
    assert directory.get_url("shop") == "http://127.0.0.1:20001"
    assert directory.data_directory == store.path / "team-1/data"
    assert (directory.path / "course.yaml").read_text() == "title: Own"
    environment = build_team_command(store, team, ["status"]).environment
    assert environment.keys() & {*shell, "DB_POOL_MAX"} == {"CACHE_TTL"}


def test_deleting_a_team_keeps_the_users_files(store):
    _classroom, team = create_team(store)
    (store.get_team_path(team) / "notes.txt").touch()
    delete_team_directory(store, team)
    assert [path.name for path in store.get_team_path(team).iterdir()] == ["notes.txt"]


def test_a_class_that_cannot_fit_in_memory_is_refused_and_not_saved(store, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=2**30))
    classroom = Classroom()
    classroom.add_teams(25)
    with pytest.raises(StandError, match="1024 MB is available"), store.hold_lock():
        prepare_class(LocalBackend(store, classroom), classroom.teams)
    assert not store.path.exists()


def test_a_value_is_written_exactly_or_refused(random, tmp_path):
    refused_count = 0
    for _case in range(300):
        value = "".join(random.choices("ab я#$'\"\\=\n", k=random.randrange(5)))
        try:
            (tmp_path / ".env").write_text(format_assignment("KEY", value), encoding="utf-8")
        except StandError:
            assert set(value) & set("\\\n'")
            refused_count += 1
        else:
            assert read_env(tmp_path / ".env") == {"KEY": value}
    assert 0 < refused_count < 300
