from contextlib import ExitStack

import pytest

from devtools.telemetry_benchmark.store_process import run_store
from tests.support import reserve_ports


@pytest.fixture(scope="module")
def ports():
    with reserve_ports() as ports:
        yield ports


@pytest.fixture(scope="module")
def store(ports, tmp_path_factory):
    with run_store(tmp_path_factory.mktemp("store"), ports.pop()) as store:
        yield store


@pytest.fixture
def start_store(ports, tmp_path):
    """Start a store on this test's data directory: `start_store(ADMIN_TOKEN="secret")`."""
    with ExitStack() as stores:
        yield lambda **variables: stores.enter_context(
            run_store(tmp_path, ports.pop(), **variables)
        )
