import asyncio
from contextlib import suppress
from dataclasses import replace

import pytest

from shop.patterns.breaker import (
    BreakerPolicy,
    BreakerState,
    CircuitOpenError,
    SlidingWindowCircuitBreaker,
)
from shop.payments.errors import PaymentDeclinedError, PaymentError

PROBE = BreakerPolicy(
    failure_rate=0.5,
    min_calls=4,
    window_seconds=60,
    slow_call_seconds=1,
    open_seconds=8,
    use_ramp=False,
)
RAMP = replace(PROBE, use_ramp=True)
ERRORS = {
    "error": PaymentError,
    "declined": PaymentDeclinedError,
    "cancelled": asyncio.CancelledError,
}
each_recovery = pytest.mark.parametrize("policy", [PROBE, RAMP], ids=["probe", "ramp"])


def try_call(breaker, clock, policy, result):
    """Return whether the breaker permitted the call."""
    try:
        with suppress(*ERRORS.values()), breaker.guard_call(policy):
            clock.now += policy.slow_call_seconds if result == "slow" else 0
            if result in ERRORS:
                raise ERRORS[result]
    except CircuitOpenError:
        return False
    return True


def create_open_breaker(clock, policy):
    breaker = SlidingWindowCircuitBreaker(clock)
    for _ in range(policy.min_calls):
        try_call(breaker, clock, policy, "error")
    assert breaker.get_state(policy) is BreakerState.OPEN
    return breaker


def test_random_results_produce_the_states_of_the_reference_model(clock, random):
    for _ in range(20):
        policy = replace(
            PROBE,
            failure_rate=random.choice([0.25, 0.5, 0.75]),
            min_calls=random.randint(1, 6),
            window_seconds=random.choice([10, 1000]),
        )
        breaker, results, open_until = SlidingWindowCircuitBreaker(clock), [], None
        for _ in range(150):
            clock.now += random.choices([0, 0.5, 4, 20], [5, 5, 5, 1])[0]
            result = random.choice(["ok", "ok", "declined", "cancelled", "error", "slow"])
            if open_until and clock.now >= open_until + policy.window_seconds:
                results, open_until = [], None
            is_open = open_until is not None and clock.now < open_until
            assert try_call(breaker, clock, policy, result) is not is_open
            if is_open or result == "cancelled":
                continue
            should_open = result in ("error", "slow")
            if open_until:
                results = []
            else:
                results = [*results, (clock.now, should_open)][-2 * policy.min_calls :]
                recent = [
                    failed for at, failed in results if clock.now - at < policy.window_seconds
                ]
                should_open = len(recent) >= policy.min_calls and (
                    sum(recent) >= policy.failure_rate * len(recent)
                )
            open_until = clock.now + policy.open_seconds if should_open else None
            expected = BreakerState.OPEN if should_open else BreakerState.CLOSED
            assert breaker.get_state(policy) is expected


@pytest.mark.parametrize(
    ("idle_seconds", "expected"), [(59, BreakerState.OPEN), (60, BreakerState.CLOSED)]
)
def test_failures_older_than_the_window_do_not_open_the_breaker(clock, idle_seconds, expected):
    breaker, policy = SlidingWindowCircuitBreaker(clock), replace(PROBE, min_calls=6)
    for _ in range(5):
        try_call(breaker, clock, policy, "error")
    clock.now += idle_seconds
    try_call(breaker, clock, policy, "ok")
    assert breaker.get_state(policy) is expected


@each_recovery
def test_an_idle_breaker_becomes_half_open_and_then_closes(clock, policy):
    breaker, states = create_open_breaker(clock, policy), []
    for seconds in (policy.open_seconds - 1, 1, policy.window_seconds - 1, 1):
        clock.now += seconds
        states.append(breaker.get_state(policy).name)
    assert states == ["OPEN", "HALF_OPEN", "HALF_OPEN", "CLOSED"]


@each_recovery
def test_a_breaker_with_a_trial_call_in_flight_is_not_idle(clock, policy):
    breaker = create_open_breaker(clock, policy)
    clock.now += policy.open_seconds
    with breaker.guard_call(policy):
        clock.now += 2 * policy.window_seconds
        assert breaker.get_state(policy) is BreakerState.HALF_OPEN


def test_an_open_breaker_reports_the_remaining_time(clock):
    breaker = create_open_breaker(clock, PROBE)
    clock.now += 3
    with pytest.raises(CircuitOpenError) as raised:
        breaker.check_permission(PROBE)
    assert raised.value.headers == {"Retry-After": "5"}


def test_only_one_probe_is_in_flight_at_a_time(clock):
    breaker = create_open_breaker(clock, PROBE)
    clock.now += PROBE.open_seconds
    with breaker.guard_call(PROBE):
        assert not try_call(breaker, clock, PROBE, "ok")
    assert breaker.get_state(PROBE) is BreakerState.CLOSED


@each_recovery
def test_a_cancelled_trial_call_releases_its_permit(clock, policy):
    breaker = create_open_breaker(clock, policy)
    clock.now += policy.open_seconds
    assert all(try_call(breaker, clock, policy, "cancelled") for _ in range(5))
    assert breaker.get_state(policy) is BreakerState.HALF_OPEN


def test_a_result_from_an_earlier_state_is_ignored(clock):
    breaker, policy = SlidingWindowCircuitBreaker(clock), replace(PROBE, slow_call_seconds=0)
    with breaker.guard_call(policy):
        for _ in range(policy.min_calls):
            try_call(breaker, clock, policy, "error")
        clock.now += policy.open_seconds
        probe = breaker.guard_call(policy)
        probe.__enter__()
    assert breaker.get_state(policy) is BreakerState.HALF_OPEN
    assert not try_call(breaker, clock, policy, "ok")


def test_the_ramp_permits_5_10_20_30_and_then_100_percent(clock):
    breaker, calls_per_step = create_open_breaker(clock, RAMP), 1024
    clock.now += RAMP.open_seconds
    shares = [0] * 5
    for step in range(5):
        for _ in range(calls_per_step):
            clock.now += RAMP.open_seconds / 4 / calls_per_step
            shares[step] += try_call(breaker, clock, RAMP, "ok") / calls_per_step
    assert shares == pytest.approx([0.05, 0.1, 0.2, 0.3, 1], abs=0.03)


def test_a_failure_at_the_first_ramp_step_opens_the_breaker_again(clock):
    breaker = create_open_breaker(clock, RAMP)
    clock.now += RAMP.open_seconds
    assert try_call(breaker, clock, RAMP, "error")
    assert breaker.get_state(RAMP) is BreakerState.OPEN
