import asyncio

import pytest

from stand.client import StandClient
from stand.release.models import ReleaseState
from stand.release.rollout import apply_state


@pytest.fixture
def client(stand):
    """The shared stand's admin client. The base release is restored afterwards."""
    client = StandClient.of(stand.folder)
    yield client
    asyncio.run(apply_state(client, ReleaseState()))
