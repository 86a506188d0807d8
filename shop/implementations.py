"""The implementation of each replaceable pattern.

`stand exercise check` replaces one with a student's code: see shop/exercise/.

To use your own, pass `PatternImplementations(create_bulkhead=MyBulkhead)` to `create_app`, in
shop/app.py and in shop/worker/app.py. It needs only the methods of the pattern's Protocol: the
wrappers and hooks in shop/telemetry/ add the metrics, log fields and span events.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from shop.patterns.breaker import CircuitBreaker, SlidingWindowCircuitBreaker
from shop.patterns.bulkhead import Bulkhead, CountingBulkhead
from shop.patterns.deadline import Deadline, MonotonicDeadline
from shop.patterns.rate_limit import RateLimiter
from shop.patterns.retry import RetryFunction, call_with_retries
from shop.patterns.retry_budget import RetryBudget, SlidingWindowRetryBudget
from shop.patterns.single_flight import SingleFlight, TaskSingleFlight
from shop.storage.rate_limiter import RedisRateLimiter
from shop.storage.redis import RedisClient

_create_token_bucket = partial(RedisRateLimiter, algorithm="token_bucket")


@dataclass(frozen=True, kw_only=True)
class PatternImplementations:
    retry: RetryFunction = call_with_retries
    create_retry_budget: Callable[[], RetryBudget] = SlidingWindowRetryBudget
    create_deadline: Callable[[float], Deadline] = MonotonicDeadline  # takes seconds
    create_breaker: Callable[[], CircuitBreaker] = SlidingWindowCircuitBreaker
    create_bulkhead: Callable[[], Bulkhead] = CountingBulkhead
    create_token_bucket: Callable[[RedisClient], RateLimiter] = _create_token_bucket
    create_single_flight: Callable[[], SingleFlight[bytes]] = TaskSingleFlight


DEFAULT_IMPLEMENTATIONS = PatternImplementations()
