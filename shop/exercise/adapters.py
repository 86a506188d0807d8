"""Adapt the interface of each exercise to the shop's Protocol.

The student's code only decides. The adapters derive what telemetry needs, such as the breaker's
state, from those decisions.
"""

import asyncio
import sys
import time
from collections.abc import AsyncIterator, Callable, Hashable, Iterator, Mapping
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from shop.exercise.watchdog import exit_on_error
from shop.implementations import PatternImplementations
from shop.patterns.breaker import BreakerPolicy, BreakerState, CircuitOpenError
from shop.patterns.bulkhead import BulkheadFullError, Compartment, CountingBulkhead
from shop.patterns.deadline import TIMER_TOLERANCE_SECONDS, DeadlineExceededError
from shop.patterns.rate_limit import RateLimit, RateLimitDecision
from shop.patterns.retry import Attempt, CallFailedError
from shop.patterns.single_flight import Loader
from shop.telemetry.retry import DELAYS


@dataclass(frozen=True)
class Solution:
    module: ModuleType
    entry_point: Callable[..., Any]
    parameters: Mapping[str, float]


class _Adapter:
    def __init__(self, solution: Solution) -> None:
        self._solution = solution
        with exit_on_error():
            self._subject = solution.entry_point(**solution.parameters)

    def _call_method(self, name: str, *arguments: object, convert: type = bool) -> Any:
        with exit_on_error():
            return convert(getattr(self._subject, name)(*arguments))


@dataclass(frozen=True)
class RetryAdapter:
    solution: Solution

    async def __call__(self, attempt: Attempt, *_arguments: Any, **_options: Any) -> None:
        ended_at: float | None = None

        async def run_attempt() -> None:
            nonlocal ended_at
            if ended_at is not None:
                DELAYS.observe(time.monotonic() - ended_at)
            try:
                await attempt()
            finally:
                ended_at = time.monotonic()

        with exit_on_error():
            await self.solution.entry_point(run_attempt, _is_transient, **self.solution.parameters)


def _is_transient(error: BaseException) -> bool:
    return isinstance(error, CallFailedError) and error.is_transient


class RetryBudgetAdapter(_Adapter):
    def record_call(self) -> None:
        self._call_method("record_call")

    def try_acquire_retry(self, ratio: float) -> bool:
        return bool(self._call_method("try_acquire_retry"))

    def release_retry(self) -> None:
        """Only the breaker and the outbound limit cause this, and both are off in the check."""


class DeadlineAdapter(_Adapter):
    @property
    def remaining_seconds(self) -> float:
        return float(self._call_method("get_remaining_seconds", convert=float))

    def check_remaining(self, wait_seconds: float = 0) -> None:
        if self.remaining_seconds <= wait_seconds + TIMER_TOLERANCE_SECONDS:
            raise DeadlineExceededError

    @asynccontextmanager
    async def cancel_on_expiry(self) -> AsyncIterator[None]:
        """The student's operation lasts as long as the block, which ends if `run` times out."""

        async def run_operation() -> None:
            try:
                with exit_on_error(TimeoutError):
                    await self._subject.run(has_ended.wait)
            except TimeoutError:
                if not has_ended.is_set():
                    timeout.reschedule(0)

        has_ended = asyncio.Event()
        try:
            async with asyncio.timeout(None) as timeout:
                self._task = asyncio.create_task(run_operation())
                try:
                    yield
                finally:
                    has_ended.set()
        except TimeoutError:
            raise DeadlineExceededError from None


class BreakerAdapter(_Adapter):
    """A rejection shows that the breaker is open, and the next permission is its probe."""

    _state = BreakerState.CLOSED

    def get_state(self, policy: BreakerPolicy) -> BreakerState:
        return self._state

    def check_permission(self, policy: BreakerPolicy) -> None:
        """The student's interface cannot answer without acquiring a permit."""

    @contextmanager
    def guard_call(self, policy: BreakerPolicy) -> Iterator[None]:
        if not self._call_method("try_acquire_permission"):
            if self._state is BreakerState.CLOSED:
                self._state = BreakerState.OPEN
            raise CircuitOpenError(retry_after=1)
        if is_probe := self._state is BreakerState.OPEN:
            self._state = BreakerState.HALF_OPEN
        is_failure = True
        try:
            yield
            is_failure = False
        except CallFailedError as error:
            is_failure = error.is_transient
            raise
        finally:
            self._call_method("record_failure" if is_failure else "record_success")
            if is_probe:
                self._state = BreakerState.OPEN if is_failure else BreakerState.CLOSED


class BulkheadAdapter(_Adapter):
    def __init__(self, solution: Solution) -> None:
        super().__init__(solution)
        self._compartments = CountingBulkhead()  # never full: it only names the compartment

    @contextmanager
    def acquire_slot(
        self, *, total_slots: int, vip_slots: int, is_vip: bool
    ) -> Iterator[Compartment]:
        with exit_on_error(), ExitStack() as stack:
            try:
                stack.enter_context(self._subject.acquire_slot(is_vip=is_vip))
            except self._solution.module.BulkheadFullError:
                raise BulkheadFullError(retry_after=1) from None
            yield stack.enter_context(
                self._compartments.acquire_slot(
                    total_slots=sys.maxsize, vip_slots=vip_slots, is_vip=is_vip
                )
            )


class TokenBucketAdapter(_Adapter):
    async def try_acquire(self, client_key: str, limit: RateLimit) -> RateLimitDecision:
        is_allowed = self._call_method("try_acquire", client_key)
        wait_seconds = self._call_method("get_retry_after", client_key, convert=float)
        # The student's interface tells only whether one more token is there.
        return RateLimitDecision(is_allowed, int(wait_seconds <= 0), wait_seconds)


class SingleFlightAdapter(_Adapter):
    async def load_once(
        self, key: Hashable, load: Loader[bytes], on_join: Callable[[], None]
    ) -> bytes:
        has_loaded = False

        async def run_load() -> bytes:
            nonlocal has_loaded
            has_loaded = True
            return await load()

        try:
            with exit_on_error():
                return bytes(await self._subject.load_once(key, run_load))
        finally:
            if not has_loaded:
                on_join()


def build_implementations(name: str, solution: Solution) -> PatternImplementations:
    match name:
        case "retry":
            return PatternImplementations(retry=RetryAdapter(solution))
        case "retry-budget":
            return PatternImplementations(create_retry_budget=lambda: RetryBudgetAdapter(solution))
        case "deadline":
            return PatternImplementations(create_deadline=lambda _: DeadlineAdapter(solution))
        case "circuit-breaker":
            return PatternImplementations(create_breaker=lambda: BreakerAdapter(solution))
        case "bulkhead":
            return PatternImplementations(create_bulkhead=lambda: BulkheadAdapter(solution))
        case "token-bucket":
            bucket = TokenBucketAdapter(solution)
            return PatternImplementations(create_token_bucket=lambda _: bucket)
        case "single-flight":
            flight = SingleFlightAdapter(solution)
            return PatternImplementations(create_single_flight=lambda: flight)
    raise ValueError(f"there is no exercise {name!r}")
