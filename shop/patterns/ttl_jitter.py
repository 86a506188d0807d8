"""TTL jitter.

Problem: keys that are written together expire together, so database load peaks once in every TTL.

Rule: each key lives for TTL × U(1 - jitter, 1 + jitter) seconds.

Signals: the peaks of cache misses flatten; `shop_cache_ttl_shift_seconds`; log field `cache_ttl`.
"""

import random
from collections.abc import Callable


def apply_ttl_jitter(
    ttl_seconds: float, jitter: float, uniform: Callable[[float, float], float] = random.uniform
) -> float:
    return ttl_seconds * uniform(1 - jitter, 1 + jitter)
