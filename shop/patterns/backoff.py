"""Backoff and jitter.

Problem: an immediate retry reaches a dependency that has had no time to recover, and callers that
failed at the same time retry at the same time.

Rule: before retry n, counted from 0, wait v = min(max, base × 2^n) seconds, or with jitter:
    full          U(0, v)
    equal         v/2 + U(0, v/2)
    decorrelated  min(max, U(base, 3 × the previous delay))

Signals: gaps between the `POST` spans; `shop_retry_pause_seconds`; log field `paused_ms`.
"""

import random
from collections.abc import Callable, Iterator
from typing import Literal

Jitter = Literal["none", "full", "equal", "decorrelated"]


def generate_backoff_delays(
    base_seconds: float,
    max_seconds: float,
    jitter: Jitter,
    uniform: Callable[[float, float], float] = random.uniform,
) -> Iterator[float]:
    """Yield the delay before each retry, without end."""
    upper_bound, previous_delay = min(max_seconds, base_seconds), base_seconds
    while True:
        match jitter:
            case "none":
                yield upper_bound
            case "full":
                yield uniform(0, upper_bound)
            case "equal":
                yield upper_bound / 2 + uniform(0, upper_bound / 2)
            case "decorrelated":
                previous_delay = min(max_seconds, uniform(base_seconds, 3 * previous_delay))
                yield previous_delay
        upper_bound = min(max_seconds, 2 * upper_bound)
