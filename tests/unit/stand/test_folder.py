import pytest

from stand.errors import StandError
from stand.folder import Folder


@pytest.mark.parametrize(
    ("variable", "attribute"),
    [("STAND_DATA", "data_directory"), ("STAND_CACHE", "cache_directory")],
)
@pytest.mark.parametrize(
    ("value", "expected"),
    [("{root}/данные", "данные"), ("relative", "stand/relative"), ("~/data", "home/data")],
)
def test_a_directory_is_read_from_the_env_file(
    tmp_path, monkeypatch, variable, attribute, value, expected
):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    path = tmp_path / "stand"
    path.mkdir()
    (path / ".env").write_text(f"{variable}={value.format(root=tmp_path)}\nan invalid line\n")
    assert getattr(Folder(path, {}), attribute) == tmp_path / expected
    overridden = Folder(path, {variable: str(tmp_path / "shell")})
    assert getattr(overridden, attribute) == tmp_path / "shell"


def test_a_user_other_than_root_gets_directories_in_their_home(tmp_path, monkeypatch):
    monkeypatch.setattr("stand.folder.IS_ROOT", False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_DATA_HOME", "")
    monkeypatch.setenv("XDG_CACHE_HOME", "")
    folder = Folder(tmp_path / "stand", {})
    assert folder.data_directory.is_relative_to(tmp_path)
    assert folder.cache_directory.is_relative_to(tmp_path)


def test_a_data_path_that_is_a_file_is_rejected(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StandError, match=r"STAND_DATA=.*file: Not a directory"):
        _ = Folder(tmp_path, {"STAND_DATA": str(tmp_path / "file")}).data_directory
