"""Runs the Lua algorithms of patterns/rate_limits/ in Redis, so that all workers share a count."""

import time
from collections.abc import Callable
from importlib.resources import files

from shop.patterns.rate_limit import Algorithm, RateLimit, RateLimitDecision
from shop.storage.redis import RedisClient


class RedisRateLimiter:
    def __init__(
        self, redis: RedisClient, algorithm: Algorithm, clock: Callable[[], float] = time.time
    ) -> None:
        self._algorithm = algorithm
        self._clock = clock
        source = _read_script("prelude") + _read_script(algorithm)
        self._run_algorithm = redis.register_script("ratelimit", source)

    async def try_acquire(self, client_key: str, limit: RateLimit) -> RateLimitDecision:
        # The key includes the rate: state from a lower rate could block a client for minutes.
        key = f"limit:{self._algorithm}:{limit.rate}:{client_key}"
        is_allowed, remaining_count, reset_us, wait_us = await self._run_algorithm(
            [key], self._clock(), limit.rate, limit.burst, limit.window_quota, limit.window_seconds
        )
        return RateLimitDecision(bool(is_allowed), remaining_count, reset_us / 1e6, wait_us / 1e6)


def _read_script(name: str) -> str:
    return (files("shop.patterns") / "rate_limits" / f"{name}.lua").read_text(encoding="utf-8")
