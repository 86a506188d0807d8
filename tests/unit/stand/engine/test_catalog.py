"""A stray or broken file in `drills/` or `incidents/` does not disable the others."""

import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from stand.cli.app import app
from stand.drill.file import read_drill
from stand.engine.presets import read_preset
from stand.errors import StandError
from stand.folder import Folder
from stand.incident.file import choose_scenario, resolve_scenario

# Unchanged files of release 0.1.0.
RELEASED_FILES = Path(__file__).with_name("release_0_1_0")
APPLE_DOUBLE_HEADER = b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X\xff"


@pytest.fixture
def stand_directory(tmp_path, monkeypatch):
    shutil.copytree(RELEASED_FILES, tmp_path, dirs_exist_ok=True)
    for name in ("drills", "incidents"):
        (tmp_path / name / "._hidden.yaml").write_bytes(APPLE_DOUBLE_HEADER)
        (tmp_path / name / "draft.yaml").write_text("title: [")
    monkeypatch.setattr(Folder, "get_asset_path", lambda _, name: tmp_path / name)
    return Folder.find()


@pytest.mark.parametrize(
    ("command", "directory"), [(["drill"], "drills"), (["incident", "list"], "incidents")]
)
def test_a_listing_names_a_broken_file_and_lists_the_rest(stand_directory, command, directory):
    result = CliRunner().invoke(app, command)
    assert result.exit_code == 0
    for path in (RELEASED_FILES / directory).iterdir():
        assert path.stem in result.stdout
    assert "draft.yaml:1: not valid YAML" in result.stderr
    assert "hidden" not in result.stderr


def test_a_random_incident_skips_a_broken_file_and_names_it(stand_directory):
    [error] = choose_scenario(stand_directory, seed=1).skipped_files
    assert "draft.yaml:1: not valid YAML" in error
    with pytest.raises(StandError, match=r"draft\.yaml:1: not valid YAML"):
        choose_scenario(stand_directory, seed=1, name="draft")


@pytest.mark.parametrize(
    "path", sorted(RELEASED_FILES.glob("*/*.yaml")), ids=lambda path: path.stem
)
def test_a_file_of_the_first_release_still_loads(path):
    read_file = {
        "drills": read_drill,
        "incidents": lambda path: resolve_scenario(path, seed=1),
        "presets": read_preset,
    }[path.parent.name]
    assert read_file(path).name == path.stem
