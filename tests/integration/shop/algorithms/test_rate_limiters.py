"""The rate limit algorithms on a real Redis, with a fake clock."""

import asyncio
from bisect import bisect_left
from itertools import pairwise

import pytest

from shop.patterns.rate_limit import ALGORITHMS, RateLimit
from shop.storage.rate_limiter import RedisRateLimiter

RATE, BURST = 8, 12
MAX_PER_SECOND = {
    "token_bucket": BURST + RATE,
    "leaky_bucket": RATE,
    "fixed_window": 2 * RATE,
    "sliding_log": RATE,
    "sliding_counter": 2 * RATE,
}
each_algorithm = pytest.mark.parametrize("algorithm", ALGORITHMS)


async def send_requests(redis, clock, algorithm, intervals, rate=RATE):
    """Return the times at which the allowed requests proceed."""
    limiter, allowed_times = RedisRateLimiter(redis, algorithm, clock), []
    for interval in intervals:
        clock.now += interval
        decision = await limiter.try_acquire("client", RateLimit(rate, BURST))
        if decision.is_allowed:
            allowed_times.append(clock.now + decision.wait_seconds)
    return allowed_times


@each_algorithm
async def test_no_traffic_exceeds_the_bound(redis, clock, random, algorithm):
    intervals = random.choices([0, 1 / 64, 1 / 8, 3], [40, 40, 19, 1], k=400)
    times = await send_requests(redis, clock, algorithm, intervals)
    counts_per_second = [bisect_left(times, at + 0.999) - index for index, at in enumerate(times)]
    assert RATE <= max(counts_per_second) <= MAX_PER_SECOND[algorithm]
    assert len(times) <= RATE * (times[-1] - times[0]) + MAX_PER_SECOND[algorithm]


@each_algorithm
@pytest.mark.parametrize("rate", [0.5, RATE])
async def test_a_client_above_the_limit_gets_the_full_rate(redis, clock, algorithm, rate):
    started_at = clock.now
    times = await send_requests(redis, clock, algorithm, [0.25 / rate] * 320, rate)
    steady_state = [at for at in times if 16 <= (at - started_at) * rate < 80]
    assert len(steady_state) == pytest.approx(64, abs=1)


@each_algorithm
@pytest.mark.parametrize("rate", [1, RATE])
async def test_a_client_within_the_limit_is_never_rejected(redis, clock, random, algorithm, rate):
    intervals = [random.uniform(1.2, 2) / rate for _ in range(80)]
    assert len(await send_requests(redis, clock, algorithm, intervals, rate)) == 80


@pytest.mark.parametrize("rate", [1, 2, RATE])
@pytest.mark.parametrize(
    ("algorithm", "factor"), [("fixed_window", 2), ("sliding_log", 1), ("sliding_counter", 1)]
)
async def test_only_the_fixed_window_doubles_at_the_boundary(redis, clock, algorithm, factor, rate):
    intervals = [0.99, *[0] * 20, 0.02, *[0] * 20]
    assert len(await send_requests(redis, clock, algorithm, intervals, rate)) == factor * rate


async def test_a_sliding_counter_with_limit_1_is_exact(redis, clock, random):
    intervals, started_at = [0.9, 0.2, *(random.uniform(0, 0.7) for _ in range(200))], clock.now
    expected = await send_requests(redis, clock, "sliding_log", intervals, rate=1)
    clock.now = started_at
    assert await send_requests(redis, clock, "sliding_counter", intervals, rate=1) == expected


async def test_the_leaky_bucket_spaces_a_burst_evenly(redis, clock):
    times = await send_requests(redis, clock, "leaky_bucket", [0] * 30)
    assert [after - before for before, after in pairwise(times)] == [1 / RATE] * (BURST - 1)


@each_algorithm
async def test_concurrent_requests_cannot_share_a_permit(redis, clock, algorithm):
    limiter, limit = RedisRateLimiter(redis, algorithm, clock), RateLimit(RATE, RATE)
    decisions = await asyncio.gather(*(limiter.try_acquire("client", limit) for _ in range(40)))
    remaining_counts = [decision.remaining_count for decision in decisions if decision.is_allowed]
    assert sorted(remaining_counts) == list(range(RATE))


@each_algorithm
async def test_a_rejected_client_is_allowed_after_the_reset_time(redis, clock, random, algorithm):
    limiter, limit = RedisRateLimiter(redis, algorithm, clock), RateLimit(RATE, BURST)
    for _ in range(20):
        clock.now += random.uniform(0, 0.7)
        while (decision := await limiter.try_acquire("client", limit)).is_allowed:
            pass
        clock.now += decision.reset_seconds + 0.001
        assert (await limiter.try_acquire("client", limit)).is_allowed


@each_algorithm
async def test_clients_are_counted_separately(redis, clock, algorithm):
    await send_requests(redis, clock, algorithm, [0] * 20)
    limiter = RedisRateLimiter(redis, algorithm, clock)
    assert (await limiter.try_acquire("another", RateLimit(RATE, BURST))).is_allowed


@each_algorithm
async def test_a_raised_limit_ignores_the_state_of_the_old_one(redis, clock, algorithm):
    await send_requests(redis, clock, algorithm, [0] * 20, rate=0.01)
    assert await send_requests(redis, clock, algorithm, [0])


@each_algorithm
async def test_a_clients_state_expires(redis, clock, algorithm):
    await send_requests(redis, clock, algorithm, [0] * 20)
    [key] = await redis.execute_command("KEYS", "limit:*:client")
    assert 0 < await redis.execute_command("PTTL", key) <= 4000
