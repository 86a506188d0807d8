"""Rate limit.

Problem: one client that sends too many requests uses the capacity that all the others need.

Rule: count each client's requests, and reject those above its limit. The five algorithms are Lua
scripts in rate_limits/. Redis runs each one atomically (storage/rate_limiter.py), so all workers
share the count. If the limiter's storage fails, allow the request (fail open): a broken limiter
must not cause an outage.

Signals: 429 `rate limit exceeded` for that client only; `RateLimit` headers;
`shop_rate_limit_total` by `class` and `result`; log field `rate_limit`.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal, Protocol, get_args

from servicekit.errors import ServiceError
from shop.domain.errors import StorageError

Algorithm = Literal[
    "token_bucket", "leaky_bucket", "fixed_window", "sliding_log", "sliding_counter"
]
ALGORITHMS: tuple[Algorithm, ...] = get_args(Algorithm)


class RateLimitExceededError(ServiceError):
    status, detail = 429, "rate limit exceeded"


@dataclass(frozen=True)
class RateLimit:
    """The bucket algorithms use `burst`. The window algorithms use the two properties."""

    rate: float  # requests per second
    burst: int

    @property
    def window_quota(self) -> int:
        return max(1, int(self.rate))

    @property
    def window_seconds(self) -> float:
        """One second, or the interval between requests if `rate` is below 1."""
        return max(1, 1 / self.rate)


@dataclass(frozen=True)
class RateLimitDecision:
    is_allowed: bool
    remaining_count: int
    reset_seconds: float  # until the quota is full again, or until a rejected client may retry
    wait_seconds: float = 0  # how long a leaky bucket delays the request


class RateLimiter(Protocol):
    async def try_acquire(self, client_key: str, limit: RateLimit) -> RateLimitDecision:
        """Count one request of `client_key` if `limit` allows it."""


class RateLimitHooks(Protocol):
    def on_decision(self, limit: RateLimit, decision: RateLimitDecision) -> None: ...
    def on_failed_open(self) -> None: ...


async def enforce_rate_limit(
    limiter: RateLimiter,
    client_key: str,
    limit: RateLimit,
    hooks: RateLimitHooks,
    sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
) -> None:
    """Return when the request may proceed, or raise RateLimitExceededError."""
    try:
        decision = await limiter.try_acquire(client_key, limit)
    except StorageError:
        hooks.on_failed_open()
        return
    hooks.on_decision(limit, decision)
    if not decision.is_allowed:
        raise RateLimitExceededError(retry_after=decision.reset_seconds)
    if decision.wait_seconds:
        await sleep(decision.wait_seconds)
