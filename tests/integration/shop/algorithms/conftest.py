from contextlib import aclosing

import pytest

from shop.storage.redis import RedisClient


@pytest.fixture
async def redis(shared_stand):
    """The shop's own client, connected to the stand's Redis."""
    url = f"redis://{shared_stand.folder.get_address('redis')}"
    async with aclosing(RedisClient(url)) as client:
        yield client
    shared_stand.redis.flushall()
