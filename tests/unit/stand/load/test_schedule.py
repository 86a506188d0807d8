"""Arrival schedules, time limits and the assignment of buyers."""

from collections import Counter
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stand.errors import StandError
from stand.load.arrivals import generate_arrivals
from stand.load.buyers import BuyerPool
from stand.load.limits import resolve_time_limits
from stand.load.stream import Stream, get_shard


def list_arrivals(seconds, seed=1, **options):
    return list(generate_arrivals(Stream(**options), seconds, seconds, Random(seed)))


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.integers(1, 3000), st.integers(1, 4))
def test_a_constant_rate_is_exact_and_even(rate, seconds):
    expected = [index / rate for index in range(rate * seconds)]
    assert list_arrivals(seconds, rate=rate) == pytest.approx(expected)


def test_ramps_spikes_and_herds_have_their_shapes():
    def count_by_second(**options):
        return list(Counter(int(offset + 1e-6) for offset in list_arrivals(3, **options)).values())

    assert count_by_second(ramp_to=60) == [10, 30, 50]
    assert count_by_second(rate=5, spike_to=50) == [5, 50, 5]
    assert count_by_second(rate=5, start=1) == [5, 5]
    assert list_arrivals(3, herd=2, every=2) == [0, 0, 2, 2]


def test_poisson_counts_have_a_variance_equal_to_their_mean_and_repeat_by_seed():
    options = {"rate": 20, "poisson": True}
    offsets = list_arrivals(500, **options)
    counts = Counter(map(int, offsets)).values()
    assert len(offsets) / 500 == pytest.approx(20, rel=0.05)
    assert sum((count - 20) ** 2 for count in counts) / 500 == pytest.approx(20, rel=0.2)
    assert offsets == list_arrivals(500, **options) != list_arrivals(500, seed=2, **options)


@pytest.mark.parametrize(
    ("options", "duration", "expected"),
    [
        ({"rate": 1}, None, (30, 30)),
        ({"rate": 1, "visits": 35}, None, (30, 86_400)),
        ({"users": 1, "think": 10, "visits": 35}, None, (30, 86_400)),
        ({"herd": 5, "every": 10, "visits": 35}, None, (30, 86_400)),
        ({"rate": 1, "visits": 35}, 10, (10, 10)),
        ({"rate": 1, "spike_to": 5, "spike_at": 40}, None, (60, 60)),
        ({"rate": 1, "spike_to": 5, "spike_at": 25, "spike_seconds": 20}, None, (45, 45)),
        ({"herd": 5, "every": 60}, None, (120, 120)),
    ],
)
def test_the_default_duration_never_overrides_a_given_option(options, duration, expected):
    limits = resolve_time_limits(Stream(**options), duration)
    assert (limits.seconds, limits.limit) == expected


@pytest.mark.parametrize(
    ("options", "duration", "message"),
    [
        ({"herd": 10, "visits": 35}, None, "more than one --herd of 10"),
        ({"rate": 2, "ramp_to": 0, "visits": 35}, None, "falls to 0 after 30 visits"),
        ({"rate": 1, "spike_to": 5, "spike_at": 40}, 10, "less than --duration"),
    ],
)
def test_options_that_cannot_be_met_are_rejected(options, duration, message):
    with pytest.raises(StandError, match=message):
        resolve_time_limits(Stream(**options), duration)


def test_visits_in_flight_never_share_a_cart_and_new_buyers_never_return():
    pool, stream = BuyerPool(Random(1)), Stream(rate=1, buyers="1-3")
    assert {pool.acquire_buyer(stream, Random()) for _ in range(4)} == {1, 2, 3, None}
    pool.release_buyer(stream, 2)
    assert pool.acquire_buyer(stream, Random()) == 2
    new_buyers = Stream(scenario="cart", rate=1, buyers="new")
    assert Counter(pool.acquire_buyer(new_buyers, Random()) for _ in range(900))[None] == 3


def test_a_hot_shard_gets_its_share():
    pool, random = BuyerPool(Random(1)), Random(1)
    pool.shards, stream = 4, Stream(scenario="cart", rate=1, hot_shard=2)
    shards = Counter(get_shard(pool.acquire_buyer(stream, random), 4) for _ in range(2000))
    assert shards[2] == pytest.approx(1400, rel=0.05)
    assert len(shards) == 4
