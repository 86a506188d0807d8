"""Retry transient failures only.

Problem: a declined card is declined again, and a provider that asks for a delay does not get one.

Rule: retry only after a transient failure, no earlier than its Retry-After, and only while the
attempt limit, the deadline and the retry budget allow it. A rejection by the shop's own breaker or
limiter is not a `CallFailedError`: nothing was sent, so it is not retried and uses no budget.

Signals: `shop_retry_outcomes_total` separates first-attempt successes from those after a retry;
log field `attempts`; span event `retry`.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Protocol

from servicekit.errors import ServiceError
from shop.patterns.deadline import Deadline
from shop.patterns.retry_budget import RetryBudget

MAX_RETRY_AFTER_SECONDS = 10  # a longer Retry-After ends the retries, because a buyer is waiting

Attempt = Callable[[], Awaitable[None]]
Sleep = Callable[[float], Awaitable[None]]


class CallFailedError(ServiceError):
    """The dependency was called, and the call did not succeed."""

    is_transient = True


@dataclass(frozen=True, kw_only=True)
class RetryPolicy:
    max_retries: int
    transient_only: bool  # False: retry every failure and ignore Retry-After
    delays: Iterator[float]
    budget_ratio: float  # 0: no budget


class RetryFunction(Protocol):
    async def __call__(
        self,
        attempt: Attempt,
        policy: RetryPolicy,
        budget: RetryBudget,
        deadline: Deadline,
        sleep: Sleep = ...,
    ) -> None:
        """Call `attempt` until it succeeds, or raise its last error. Wait only with `sleep`."""


async def call_with_retries(
    attempt: Attempt,
    policy: RetryPolicy,
    budget: RetryBudget,
    deadline: Deadline,
    sleep: Sleep = asyncio.sleep,
) -> None:
    has_budget = policy.budget_ratio > 0
    for retry_count in count():
        try:
            await attempt()
        except CallFailedError as error:
            if has_budget and retry_count == 0:
                budget.record_call()
            if policy.transient_only and not error.is_transient:
                raise
            retry_after = (error.retry_after or 0) if policy.transient_only else 0
            if retry_count >= policy.max_retries or retry_after > MAX_RETRY_AFTER_SECONDS:
                deadline.check_remaining()  # report the deadline if it ended the last attempt
                raise
            delay = max(next(policy.delays), retry_after)
            deadline.check_remaining(delay)
            if has_budget and not budget.try_acquire_retry(policy.budget_ratio):
                raise
        except ServiceError:
            if has_budget and retry_count > 0:
                budget.release_retry()
            raise
        else:
            if has_budget and retry_count == 0:
                budget.record_call()
            return
        if delay:
            await sleep(delay)
