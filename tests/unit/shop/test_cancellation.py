"""Every slot that a request acquires is released, at whichever point it is cancelled."""

import asyncio
from contextlib import ExitStack, suppress
from unittest.mock import Mock

import pytest

from servicekit.errors import ServiceError
from shop.domain.errors import PoolTimeoutError
from shop.patterns.bulkhead import BulkheadFullError, CountingBulkhead
from shop.patterns.shedding import LoadShedder, SheddingPolicy
from shop.storage.pool import ConnectionPool
from tests.support.helpers import yield_to_event_loop


async def run_with_random_cancellations(random, run_request, after_each_start=lambda: None):
    tasks = []
    for _ in range(400):
        tasks.append(asyncio.create_task(run_request()))
        await yield_to_event_loop(random.randint(0, 2))
        after_each_start()
        if random.random() < 0.5:
            random.choice(tasks[-8:]).cancel()
    results = await asyncio.wait_for(asyncio.gather(*tasks, return_exceptions=True), 30)
    assert {type(result) for result in results} == {type(None), asyncio.CancelledError}


class FakeServer:
    def __init__(self, random=None):
        self.random, self.connections = random, set()

    async def open_connection(self):
        if self.random:
            await yield_to_event_loop(self.random.randint(0, 3))
            if self.random.random() < 0.1:
                raise ConnectionRefusedError
        return FakeConnection(self)


class FakeConnection:
    def __init__(self, server):
        self.server = server
        server.connections.add(self)

    def is_closed(self):
        return self not in self.server.connections

    def terminate(self):
        self.server.connections.discard(self)


async def test_the_pool_leaks_no_slot_after_cancellations_timeouts_failures_and_resizes(random):
    server, checked_out = FakeServer(random), set()
    pool = ConnectionPool(server.open_connection, 3)

    async def run_request():
        with suppress(TimeoutError, ConnectionRefusedError):
            connection = await pool.acquire_connection(random.choice([0, 60, 60]))
            assert connection not in checked_out
            assert len(server.connections) <= 5
            checked_out.add(connection)
            try:
                await yield_to_event_loop(random.randint(0, 6))
                if random.random() < 0.2:
                    connection.terminate()
            finally:
                checked_out.remove(connection)
                pool.release_connection(connection)

    await run_with_random_cancellations(
        random, run_request, lambda: pool.set_max_size(random.randint(1, 5))
    )
    assert (pool.waiter_count, pool.open_count) == (0, pool.idle_count)
    assert pool.open_count == len(server.connections)
    server.random = None
    pool.set_max_size(5)
    for _ in range(5):
        assert not pool.is_exhausted
        await pool.acquire_connection(30)
    assert pool.is_exhausted


async def test_the_pool_serves_waiters_in_order_and_shrinks_as_connections_are_released():
    server = FakeServer()
    pool = ConnectionPool(server.open_connection, 2)
    first, second = await pool.acquire_connection(30), await pool.acquire_connection(30)
    waiters = [asyncio.create_task(pool.acquire_connection(30)) for _ in range(3)]
    await yield_to_event_loop(2)
    pool.set_max_size(1)
    pool.release_connection(first)
    await yield_to_event_loop(5)
    assert (len(server.connections), pool.waiter_count) == (1, 3)
    for waiter in waiters:
        pool.release_connection(second)
        assert await waiter is second


async def test_the_bulkhead_never_exceeds_its_slots_and_releases_all_of_them(random):
    bulkhead, admitted, max_counts = CountingBulkhead(), [], {True: 0, False: 0}

    def acquire_slot(is_vip):
        return bulkhead.acquire_slot(total_slots=4, vip_slots=1, is_vip=is_vip)

    async def run_request():
        is_vip = random.random() < 0.5
        with suppress(BulkheadFullError), acquire_slot(is_vip):
            admitted.append(is_vip)
            count = len(admitted) if is_vip else admitted.count(False)
            max_counts[is_vip] = max(max_counts[is_vip], count)
            try:
                await yield_to_event_loop(random.randint(0, 20))
            finally:
                admitted.remove(is_vip)

    await run_with_random_cancellations(random, run_request)
    assert max_counts == {True: 4, False: 3}
    with ExitStack() as slots:
        compartments = [slots.enter_context(acquire_slot(True)) for _ in range(4)]
        assert compartments == ["vip", "shared", "shared", "shared"]
        with pytest.raises(BulkheadFullError):
            slots.enter_context(acquire_slot(True))


async def test_the_shedder_ends_with_nothing_in_flight_while_its_policy_changes(random):
    shedder = LoadShedder(Mock())

    async def run_request():
        priority = random.choice(["catalogue", "cart", "checkout"])
        with suppress(ServiceError), shedder.admit_request(priority):
            await yield_to_event_loop(random.randint(0, 20))
            if random.random() < 0.2:
                raise PoolTimeoutError

    def change_policy():
        shedder.set_policy(
            SheddingPolicy(
                max_in_flight=random.choice([0, 3]),
                is_adaptive=random.random() < 0.5,
                slow_request_seconds=1,
            )
        )

    await run_with_random_cancellations(random, run_request, change_policy)
    assert shedder.in_flight_count == 0
