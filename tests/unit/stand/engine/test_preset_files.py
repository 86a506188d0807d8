import shutil

import pytest
from typer.testing import CliRunner

from stand.cli.app import app
from stand.engine.presets import find_preset
from stand.errors import StandError
from stand.folder import ASSETS_DIRECTORY, Folder


def test_a_broken_or_hidden_file_does_not_disable_the_other_presets(tmp_path, monkeypatch):
    directory = shutil.copytree(ASSETS_DIRECTORY / "presets", tmp_path / "presets")
    (directory / "._naive.yaml").write_bytes(b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X\xff")
    (directory / "draft.yaml").write_text("about: {en: [\n")
    monkeypatch.setattr(Folder, "get_asset_path", lambda _, name: tmp_path / name)

    result = CliRunner().invoke(app, ["preset"], catch_exceptions=False)

    names = [line for line in result.stdout.splitlines() if not line.startswith(" ")]
    assert (result.exit_code, names) == (0, ["naive", "tuned", "hardened"])
    assert "draft.yaml" in result.stderr
    assert "._naive" not in result.stderr
    assert find_preset(Folder.find(), "tuned").name == "tuned"
    with pytest.raises(StandError, match=r"draft\.yaml:\d"):
        find_preset(Folder.find(), "draft")
