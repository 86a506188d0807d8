import pytest
from typer.main import get_command

from stand.cli.app import app, remove_other_commands


@pytest.fixture
def all_names(monkeypatch):
    monkeypatch.setattr(app, "registered_groups", app.registered_groups)
    return set(get_command(app).commands)


def test_each_command_is_kept_without_the_other_areas(all_names):
    all_groups = app.registered_groups
    for name in all_names:
        app.registered_groups = all_groups
        remove_other_commands(name)
        assert {name} <= set(get_command(app).commands) < all_names


@pytest.mark.parametrize("argument", ["", "--help", "stauts", "list"])
def test_help_and_suggestions_see_every_command(all_names, argument):
    remove_other_commands(argument)
    assert set(get_command(app).commands) == all_names
