import asyncio
from itertools import islice, pairwise, repeat

import pytest

from servicekit.errors import ServiceError
from shop.patterns.backoff import generate_backoff_delays
from shop.patterns.breaker import CircuitOpenError
from shop.patterns.deadline import DeadlineExceededError, MonotonicDeadline, NoDeadline
from shop.patterns.retry import RetryPolicy, call_with_retries
from shop.patterns.retry_budget import (
    RESERVED_RETRY_COUNT,
    WINDOW_SECONDS,
    SlidingWindowRetryBudget,
)
from shop.payments.errors import PaymentDeclinedError, PaymentError


class Caller:
    def __init__(self, clock):
        self.clock, self.budget, self.error_type = clock, SlidingWindowRetryBudget(clock), None

    async def run_call(self, *errors, retries=3, transient=False, ratio=0, timeout=0, delays=None):
        """Return the times of the attempts. Each raises the next of `errors`; the last repeats."""
        times, self.error_type = [], None

        async def run_attempt():
            times.append(self.clock.now)
            if error := errors[min(len(times), len(errors)) - 1]:
                raise error

        policy = RetryPolicy(
            max_retries=retries,
            transient_only=transient,
            delays=delays or repeat(0),
            budget_ratio=ratio,
        )
        deadline = MonotonicDeadline(timeout, self.clock) if timeout else NoDeadline()
        try:
            await call_with_retries(run_attempt, policy, self.budget, deadline, self.clock.sleep)
        except ServiceError as error:
            self.error_type = type(error)
        return times

    async def count_attempts(self, *errors, **options):
        return len(await self.run_call(*errors, **options))


@pytest.fixture
def caller(clock):
    return Caller(clock)


def test_delays_double_from_the_base_up_to_the_maximum():
    assert list(islice(generate_backoff_delays(100, 700, "none"), 5)) == [100, 200, 400, 700, 700]


@pytest.mark.parametrize(("jitter", "min_share"), [("full", 0), ("equal", 0.5)])
def test_jitter_covers_exactly_its_range(random, jitter, min_share):
    runs = [
        list(islice(generate_backoff_delays(100, 700, jitter, random.uniform), 5))
        for _ in range(300)
    ]
    for retry_index, upper_bound in enumerate([100, 200, 400, 700, 700]):
        shares = [run[retry_index] / upper_bound for run in runs]
        assert min_share <= min(shares) < min_share + 0.05
        assert 0.95 < max(shares) <= 1


def test_decorrelated_jitter_stays_between_the_base_and_three_times_the_previous_delay(random):
    delays = [
        100,
        *islice(generate_backoff_delays(100, 2000, "decorrelated", random.uniform), 1000),
    ]
    assert all(100 <= after <= min(2000, 3 * before) for before, after in pairwise(delays))
    assert max(delays) == 2000
    assert len(set(delays)) > 500


@pytest.mark.parametrize(("transient", "expected"), [(False, 4), (True, 1)])
async def test_a_decline_is_retried_only_if_every_failure_is(caller, transient, expected):
    assert await caller.count_attempts(PaymentDeclinedError(), transient=transient) == expected


async def test_retry_after_is_the_minimum_delay(caller):
    first, second, third = await caller.run_call(
        PaymentError(retry_after=2), transient=True, retries=2, delays=iter([1, 3, 0])
    )
    assert (second - first, third - second) == (2, 3)


async def test_a_very_long_retry_after_ends_the_retries(caller):
    assert await caller.count_attempts(PaymentError(retry_after=3600), transient=True) == 1


async def test_a_delay_never_extends_past_the_deadline(caller, clock, random):
    for _ in range(200):
        started_at, timeout = clock.now, random.uniform(0.1, 5)
        jitter = random.choice(["none", "equal"])
        delays = generate_backoff_delays(random.uniform(0.1, 1), 2, jitter, random.uniform)
        await caller.run_call(PaymentError(), retries=100, timeout=timeout, delays=delays)
        assert caller.error_type is DeadlineExceededError
        assert clock.now < started_at + timeout


@pytest.mark.parametrize("calls_per_second", [2, 10, 1000])
async def test_no_healthy_period_earns_more_than_20_retries_in_100_calls(
    caller, clock, random, calls_per_second
):
    for _ in range(random.choice([0, 50, 1000])):
        clock.now += 1 / calls_per_second
        await caller.run_call(None, ratio=0.1)
    attempt_counts = []
    for _ in range(300):
        clock.now += 1 / calls_per_second
        attempt_counts.append(await caller.count_attempts(PaymentError(), ratio=0.1))
    window_totals = [sum(attempt_counts[start : start + 100]) for start in range(201)]
    assert 105 <= min(window_totals) <= max(window_totals) <= 120


@pytest.mark.parametrize("calls_per_second", [0.1, 2, 1000])
async def test_a_rare_failure_is_always_retried(caller, clock, calls_per_second):
    for index in range(500):
        clock.now += 1 / calls_per_second
        await caller.run_call(*([PaymentError()] if index % 25 == 0 else []), None, ratio=0.1)
        assert caller.error_type is None


async def test_earned_retries_expire(caller, clock):
    for _ in range(90):
        await caller.run_call(None, ratio=0.1)
    clock.now += WINDOW_SECONDS + 1
    attempt_count = await caller.count_attempts(PaymentError(), ratio=0.1, retries=50)
    assert attempt_count == 1 + RESERVED_RETRY_COUNT


async def test_a_rejection_by_the_breaker_is_not_retried_and_spends_no_budget(caller):
    for _ in range(20):
        assert await caller.count_attempts(CircuitOpenError(), ratio=0.01) == 1
        assert await caller.count_attempts(PaymentError(), CircuitOpenError(), ratio=0.01) == 2
        assert caller.error_type is CircuitOpenError
    attempt_count = await caller.count_attempts(PaymentError(), ratio=0.01, retries=50)
    assert attempt_count == 1 + RESERVED_RETRY_COUNT


async def test_the_deadline_cancels_a_wait():
    with pytest.raises(DeadlineExceededError):
        async with MonotonicDeadline(0.01).cancel_on_expiry():
            await asyncio.Event().wait()
