import pytest

from shop.patterns.adaptive_timeout import MARGIN_SECONDS, MIN_TIMEOUT_SECONDS, AdaptiveTimeout


def run_attempt(timeout, latency, max_seconds=10):
    """Return whether the attempt finished within the timeout."""
    limit = timeout.get_timeout(max_seconds)
    timeout.record_latency(
        min(latency, limit), percentile=0.95, multiplier=2, max_seconds=max_seconds
    )
    return latency <= limit


def test_the_fixed_timeout_applies_until_the_twentieth_sample():
    timeout = AdaptiveTimeout()
    for _ in range(20):
        assert timeout.get_timeout(10) == 10
        run_attempt(timeout, 0.2)
    assert timeout.get_timeout(10) == pytest.approx(0.2 * 2 + MARGIN_SECONDS)


def test_the_timeout_stays_within_its_bounds(random):
    timeout, values = AdaptiveTimeout(), set()
    for latency in (0.001, 100, 0.001, 1):
        for _ in range(150):
            run_attempt(timeout, latency * random.uniform(0.5, 2), max_seconds=5)
            values.add(timeout.get_timeout(5))
    assert (min(values), max(values)) == (MIN_TIMEOUT_SECONDS, 5)


def test_the_timeout_follows_a_lasting_slowdown_and_the_recovery(random):
    timeout = AdaptiveTimeout()

    def run_attempts(latency):
        return [run_attempt(timeout, latency * random.uniform(0.8, 1.2)) for _ in range(100)]

    assert all(run_attempts(0.05))
    results = run_attempts(2)
    assert not results[0]
    assert all(results[50:])
    assert all(run_attempts(0.05))
    assert timeout.get_timeout(10) < 0.2
