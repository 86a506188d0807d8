"""Signals of retries, backoff and the retry budget."""

import asyncio

from prometheus_client import Counter, Histogram

from servicekit.telemetry.metrics import LATENCY_BUCKETS, init_counter
from servicekit.telemetry.request_context import record_event
from shop.patterns.deadline import Deadline
from shop.patterns.retry import Attempt, CallFailedError, RetryFunction, RetryPolicy, Sleep
from shop.patterns.retry_budget import RetryBudget

OUTCOMES = init_counter(
    Counter("shop_retry_outcomes_total", "How calls ended, retries included.", ["outcome"]),
    ["first_try", "after_retry", "exhausted", "permanent"],
)
DELAYS = Histogram("shop_retry_pause_seconds", "Delays before a retry.", buckets=LATENCY_BUCKETS)
BUDGET_DENIALS = Counter("shop_retry_budget_exhausted_total", "Retries that the budget denied.")


class InstrumentedRetry:
    def __init__(self, retry: RetryFunction) -> None:
        self._retry = retry

    async def __call__(
        self,
        attempt: Attempt,
        policy: RetryPolicy,
        budget: RetryBudget,
        deadline: Deadline,
        sleep: Sleep = asyncio.sleep,
    ) -> None:
        attempt_count, total_delay = 0, 0.0

        async def record_attempt() -> None:
            nonlocal attempt_count
            if attempt_count:
                record_event("retry", retries=attempt_count, paused_ms=round(total_delay * 1000))
            attempt_count += 1
            await attempt()

        async def record_delay(seconds: float) -> None:
            nonlocal total_delay
            total_delay += seconds
            DELAYS.observe(seconds)
            await sleep(seconds)

        try:
            await self._retry(record_attempt, policy, budget, deadline, record_delay)
        except CallFailedError as error:
            if policy.transient_only and not error.is_transient:
                OUTCOMES.labels("permanent").inc()
                record_event("not retried", retry="permanent failure")
            else:
                OUTCOMES.labels("exhausted").inc()
            raise
        OUTCOMES.labels("after_retry" if attempt_count > 1 else "first_try").inc()


class InstrumentedRetryBudget:
    def __init__(self, budget: RetryBudget) -> None:
        self._budget = budget

    def record_call(self) -> None:
        self._budget.record_call()

    def try_acquire_retry(self, ratio: float) -> bool:
        is_acquired = self._budget.try_acquire_retry(ratio)
        if not is_acquired:
            BUDGET_DENIALS.inc()
            record_event("retry budget exhausted", retry_budget="exhausted")
        return is_acquired

    def release_retry(self) -> None:
        self._budget.release_retry()
