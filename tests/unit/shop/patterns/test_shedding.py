from contextlib import ExitStack, suppress
from unittest.mock import Mock

import pytest

from shop.domain.errors import PoolTimeoutError
from shop.patterns.shedding import MIN_LIMIT, LoadShedder, OverloadedError, SheddingPolicy


def test_each_priority_is_admitted_up_to_its_share_of_the_limit():
    shedder, in_flight_counts = LoadShedder(Mock()), []
    shedder.set_policy(SheddingPolicy(max_in_flight=100))
    with ExitStack() as requests:
        for priority in ("catalogue", "cart", "checkout"):
            with suppress(OverloadedError):
                for _ in range(200):
                    requests.enter_context(shedder.admit_request(priority))
            in_flight_counts.append(shedder.in_flight_count)
    assert in_flight_counts == [70, 85, 100]


def test_aimd_decreases_by_a_tenth_and_increases_by_one_only_while_half_full(clock, random):
    shedder, directions = LoadShedder(Mock(), clock), set()
    shedder.set_policy(SheddingPolicy(max_in_flight=30, is_adaptive=True, slow_request_seconds=1))
    for _ in range(500):
        previous_limit, other_count = shedder.limit, random.randrange(int(shedder.limit))
        result = random.choices(["ok", "slow", "timeout"], [8, 1, 1])[0]
        shedder.in_flight_count = other_count
        with suppress(PoolTimeoutError), shedder.admit_request("checkout"):
            clock.now += 2 if result == "slow" else 0.1
            if result == "timeout":
                raise PoolTimeoutError
        if result != "ok":
            expected = max(MIN_LIMIT, 0.9 * previous_limit)
        elif other_count + 1 >= previous_limit / 2:
            expected = min(30, previous_limit + 1)
        else:
            expected = previous_limit
        assert shedder.limit == pytest.approx(expected)
        directions.add((expected > previous_limit) - (expected < previous_limit))
    assert directions == {-1, 0, 1}
