"""Outbound limit.

Problem: a provider that receives more than it can serve builds a queue, and every call is late.

Rule: send attempts evenly and no faster than the limit, through a leaky bucket that all workers
share. An attempt that would wait more than a second, or past the deadline, is not sent. If the
limiter's storage fails, send the attempt (fail open).

Signals: `payment_queue_depth` stays at 0; 503 `payment throttled`; `shop_outbound_limit_total`;
log field `throttled_ms` or `outbound_limit`.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Protocol

from servicekit.errors import ServiceError
from shop.domain.errors import StorageError
from shop.patterns.rate_limit import RateLimit, RateLimiter

MAX_WAIT_SECONDS = 1


class PaymentThrottledError(ServiceError):
    detail = "payment throttled"


class OutboundLimitHooks(Protocol):
    def on_permitted(self, wait_seconds: float) -> None: ...
    def on_throttled(self) -> None: ...
    def on_failed_open(self) -> None: ...


class OutboundLimiter:
    def __init__(
        self,
        leaky_bucket: RateLimiter,
        hooks: OutboundLimitHooks,
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
    ) -> None:
        self._leaky_bucket = leaky_bucket
        self._hooks = hooks
        self._sleep = sleep

    async def acquire_permit(self, rate: float, remaining_seconds: float) -> None:
        """Wait until an attempt may be sent, or raise PaymentThrottledError."""
        bucket_size = 1 + int(rate * min(MAX_WAIT_SECONDS, remaining_seconds))
        try:
            decision = await self._leaky_bucket.try_acquire(
                "outbound", RateLimit(rate, bucket_size)
            )
        except StorageError:
            self._hooks.on_failed_open()
            return
        if not decision.is_allowed:
            self._hooks.on_throttled()
            raise PaymentThrottledError(retry_after=decision.reset_seconds)
        self._hooks.on_permitted(decision.wait_seconds)
        if decision.wait_seconds:
            await self._sleep(decision.wait_seconds)
