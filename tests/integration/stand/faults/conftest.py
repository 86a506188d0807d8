from contextlib import asynccontextmanager

import pytest

from stand.client import StandClient
from stand.faults.control import inject_fault, undo_faults
from stand.faults.registry import FaultSpec


@pytest.fixture
def client(stand):
    return StandClient.of(stand.folder)


@pytest.fixture
def run_fault(client):
    """`async with run_fault("dropped-index"):`"""

    @asynccontextmanager
    async def run(name, **parameters):
        try:
            await inject_fault(client, FaultSpec(name=name, **parameters))
            yield
        finally:
            await undo_faults(client)

    return run
