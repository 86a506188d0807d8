import asyncio

import pytest

from shop.domain.errors import DatabaseError
from shop.patterns.single_flight import TaskSingleFlight
from shop.patterns.ttl_jitter import apply_ttl_jitter
from tests.support.helpers import yield_to_event_loop


class BlockedSource:
    def __init__(self, error=None):
        self.error, self.load_count, self.unblocked = error, 0, asyncio.Event()

    async def load_value(self):
        self.load_count += 1
        await self.unblocked.wait()
        if self.error:
            raise self.error
        return self.load_count


async def start_readers(single_flight, key, source, count):
    readers = [
        asyncio.create_task(single_flight.load_once(key, source.load_value)) for _ in range(count)
    ]
    await yield_to_event_loop(2)
    return readers


async def test_readers_share_one_load_even_if_the_first_is_cancelled(random):
    single_flight, source = TaskSingleFlight(), BlockedSource()
    readers = await start_readers(single_flight, "key", source, 50)
    cancelled = {readers[0], *random.sample(readers, 20)}
    for reader in cancelled:
        reader.cancel()
    await yield_to_event_loop(2)
    source.unblocked.set()
    assert {await reader for reader in readers if reader not in cancelled} == {1}
    assert await single_flight.load_once("key", source.load_value) == 2


async def test_readers_share_an_error_and_the_next_reader_loads_again():
    single_flight, source = TaskSingleFlight(), BlockedSource(DatabaseError())
    readers = await start_readers(single_flight, "key", source, 5)
    source.unblocked.set()
    assert await asyncio.gather(*readers, return_exceptions=True) == [source.error] * 5
    source.error = None
    assert await single_flight.load_once("key", source.load_value) == 2


async def test_the_load_of_one_key_does_not_block_another_key():
    single_flight, blocked, ready = TaskSingleFlight(), BlockedSource(), BlockedSource()
    [reader] = await start_readers(single_flight, "blocked", blocked, 1)
    ready.unblocked.set()
    assert await single_flight.load_once("ready", ready.load_value) == 1
    blocked.unblocked.set()
    await reader


def test_ttl_jitter_covers_its_range_and_keeps_the_mean(random):
    ttls = [apply_ttl_jitter(60, 0.25, random.uniform) for _ in range(2000)]
    assert 45 <= min(ttls) < 46
    assert 74 < max(ttls) <= 75
    assert sum(ttls) / len(ttls) == pytest.approx(60, abs=1)
    assert apply_ttl_jitter(60, 0) == 60
