import pytest

from stand.classroom.store import ClassStore
from stand.folder import Folder


@pytest.fixture
def store(tmp_path):
    environ = {"STAND_DIR": str(tmp_path), "STAND_DATA": str(tmp_path / "data")}
    return ClassStore(Folder(tmp_path, environ))
