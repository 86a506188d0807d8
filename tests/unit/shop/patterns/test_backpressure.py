import asyncio
from random import Random
from unittest.mock import Mock

import pytest

from shop.patterns.backpressure import BLOCK_TIMEOUT_SECONDS, Backpressure, QueueFullError
from shop.patterns.deadline import DeadlineExceededError, MonotonicDeadline, NoDeadline
from tests.support.helpers import yield_to_event_loop


class FakeQueue:
    """A queue with its own clock, which only `sleep` advances."""

    def __init__(self, depth=0, seed=0):
        self.depth, self.now = depth, 0.0
        self.backpressure = Backpressure(
            self.get_depth,
            Mock(),
            get_random=Random(seed).random,
            clock=lambda: self.now,
            sleep=self.sleep,
        )

    async def get_depth(self):
        depth = self.depth
        await asyncio.sleep(0)
        return depth

    async def sleep(self, seconds):
        self.now += seconds
        await asyncio.sleep(0)

    async def try_enqueue(self, max_depth, overflow, yield_count=0):
        try:
            async with self.backpressure.reserve_capacity(max_depth, overflow, NoDeadline()):
                await yield_to_event_loop(yield_count)
                self.depth += 1
        except QueueFullError:
            return False
        return True


@pytest.mark.parametrize("overflow", ["reject", "block", "adaptive"])
@pytest.mark.parametrize("seed", range(10))
async def test_no_interleaving_of_orders_exceeds_the_bound(overflow, seed):
    random, queue = Random(seed), FakeQueue(seed=seed)
    max_depth = random.randint(1, 20)
    attempts = (queue.try_enqueue(max_depth, overflow, random.randint(0, 9)) for _ in range(60))
    assert max_depth / 2 <= sum(await asyncio.gather(*attempts)) == queue.depth <= max_depth


@pytest.mark.parametrize(("depth", "share"), [(0, 0), (50, 0), (75, 0.5), (90, 0.8), (100, 1)])
async def test_adaptive_rejects_a_share_that_grows_from_half_full(depth, share):
    queue, rejected_count = FakeQueue(), 0
    for _ in range(1000):
        queue.depth = depth
        rejected_count += not await queue.try_enqueue(100, "adaptive")
    assert rejected_count / 1000 == pytest.approx(share, rel=0.1)


async def test_blocked_orders_time_out_together_not_in_sequence():
    queue = FakeQueue(depth=1)
    assert not any(await asyncio.gather(*(queue.try_enqueue(1, "block") for _ in range(10))))
    assert queue.now == pytest.approx(BLOCK_TIMEOUT_SECONDS, abs=0.2)


async def test_a_blocked_order_stops_at_its_deadline():
    backpressure = Backpressure(FakeQueue(depth=1).get_depth, Mock())
    with pytest.raises(DeadlineExceededError):
        async with backpressure.reserve_capacity(1, "block", MonotonicDeadline(0.02)):
            pass
