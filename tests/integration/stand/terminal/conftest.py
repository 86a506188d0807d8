import select
import socket
import tempfile
from pathlib import Path

import pytest

from tests.support.terminal import Terminal


@pytest.fixture
def terminal(stand):
    return Terminal(stand)


@pytest.fixture
def directory():
    """A directory in which the servers can write, with the file `secret`."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        path = Path(name)
        path.chmod(0o777)
        (path / "secret").write_text("file content")
        (path / "secret").chmod(0o644)
        yield path
        assert [file.name for file in path.iterdir()] == ["secret"]


@pytest.fixture
def listener_port():
    """The port of a socket to which nothing may connect."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]
        assert not select.select([listener], [], [], 0)[0]
