"""The patterns around a payment, and the order in which they wrap it.

    deadline                bounds everything, backoff delays included
      retry                 outside the breaker, which records and can reject each attempt
        outbound limit      a retry is load too; outside the breaker, so its wait is not a slow call
          breaker           records only the provider's behaviour
            timeout         innermost: it bounds one attempt
              POST /pay

The bulkhead is further out, in checkout/context.py: it protects the connection pool, not the call.
"""

import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass

from servicekit.config.live_knobs import LiveKnobs
from servicekit.errors import ServiceError
from servicekit.telemetry.request_context import bind_log_fields
from shop.domain.charges import ChargeRequest
from shop.knobs import ShopKnobs
from shop.patterns.adaptive_timeout import AdaptiveTimeout
from shop.patterns.backoff import generate_backoff_delays
from shop.patterns.breaker import BreakerPolicy, CircuitBreaker
from shop.patterns.deadline import Deadline
from shop.patterns.outbound_limit import OutboundLimiter
from shop.patterns.retry import RetryFunction, RetryPolicy
from shop.patterns.retry_budget import RetryBudget
from shop.payments.client import PaymentClient
from shop.payments.errors import PaymentDeclinedError, PaymentError, PaymentTimeoutError
from shop.telemetry.adaptive_timeout import record_current_timeout, record_timeout_applied
from shop.telemetry.breaker import InstrumentedCircuitBreaker
from shop.telemetry.retry import InstrumentedRetry, InstrumentedRetryBudget

RESET_BREAKERS_SIGNAL = "reset breakers"
BREAKER_REFRESH_SECONDS = 0.5


@dataclass(frozen=True)
class PaymentResult:
    error: ServiceError | None = None  # None: the buyer was charged
    is_in_doubt: bool = False  # despite `error`, an attempt without a response may have charged


class PaymentPipeline:
    def __init__(
        self,
        knobs: LiveKnobs[ShopKnobs],
        client: PaymentClient,
        outbound_limiter: OutboundLimiter,
        *,
        retry: RetryFunction,
        create_retry_budget: Callable[[], RetryBudget],
        create_breaker: Callable[[], CircuitBreaker],
    ) -> None:
        self._knobs = knobs
        self._client = client
        self._outbound_limiter = outbound_limiter
        self._retry = InstrumentedRetry(retry)
        self._create_retry_budget, self._create_breaker = create_retry_budget, create_breaker
        self._retry_budget = InstrumentedRetryBudget(create_retry_budget())
        self._adaptive_timeout = AdaptiveTimeout()
        self._breakers: dict[int, InstrumentedCircuitBreaker] = {}  # by shard
        knobs.add_listener(self._on_config_change)
        knobs.add_signal_listener(RESET_BREAKERS_SIGNAL, self._reset_breakers)

    async def charge_with_retries(self, charge: ChargeRequest, deadline: Deadline) -> PaymentResult:
        errors: list[PaymentError] = []

        async def attempt_charge() -> None:
            try:
                await self.charge_once(charge, deadline, attempt_number=len(errors) + 1)
            except PaymentError as error:
                errors.append(error)
                raise

        # DELIBERATE-FLAW 3: by default any failure is retried immediately, with no budget or
        # idempotency key, so a timed-out order is charged four times.
        # Cure: retry_on, retry_backoff_ms, retry_budget and idempotency_enabled.
        policy = _build_retry_policy(self._knobs.request_snapshot)
        try:
            await self._retry(attempt_charge, policy, self._retry_budget, deadline)
        except ServiceError as last_error:
            is_in_doubt = any(error.is_outcome_unknown for error in errors)
            if isinstance(last_error, PaymentDeclinedError) and not policy.transient_only:
                # A shop that retries every failure does not distinguish a decline from an error.
                return PaymentResult(PaymentError(), is_in_doubt)
            return PaymentResult(last_error, is_in_doubt)
        return PaymentResult()

    async def charge_once(
        self, charge: ChargeRequest, deadline: Deadline, attempt_number: int = 1
    ) -> None:
        """Make one attempt. Raise PaymentError if it fails; any other error means not sent."""
        knobs = self._knobs.request_snapshot
        if knobs.payment_rate_limit:
            self.check_breaker(charge.shard)  # a call that the breaker rejects must use no permit
            await self._outbound_limiter.acquire_permit(
                knobs.payment_rate_limit, deadline.remaining_seconds
            )
        deadline.check_remaining()
        with (
            self._breakers[charge.shard].guard_call(_build_breaker_policy(knobs))
            if knobs.breaker_enabled
            else nullcontext()
        ):
            bind_log_fields(attempts=attempt_number)
            await self._send_with_timeout(charge, deadline, knobs)

    def check_breaker(self, shard: int) -> None:
        """Raise CircuitOpenError if a payment through `shard` is certain to be rejected now."""
        knobs = self._knobs.request_snapshot
        if knobs.breaker_enabled:
            self._breakers[shard].check_permission(_build_breaker_policy(knobs))

    def refresh_breakers(self) -> None:
        """Apply the transitions that are due, so that the state is current without traffic."""
        policy = _build_breaker_policy(self._knobs.effective)
        for breaker in self._breakers.values():
            breaker.get_state(policy)

    async def _send_with_timeout(
        self, charge: ChargeRequest, deadline: Deadline, knobs: ShopKnobs
    ) -> None:
        timeout_seconds = knobs.payment_timeout
        if knobs.adaptive_timeout:
            timeout_seconds = self._adaptive_timeout.get_timeout(timeout_seconds)
            record_timeout_applied(timeout_seconds)
        started_at = time.monotonic()
        try:
            await self._client.send_charge(
                charge,
                timeout_seconds=min(timeout_seconds, deadline.remaining_seconds),
                propagate_deadline=knobs.deadline_propagation,
                upstream="sidecar" if knobs.sidecar_enabled else knobs.payment_upstream,
            )
        except PaymentTimeoutError:  # other errors can be fast, and would lower the estimate
            self._record_latency(time.monotonic() - started_at)
            raise
        self._record_latency(time.monotonic() - started_at)

    def _record_latency(self, seconds: float) -> None:
        knobs = self._knobs.effective
        if knobs.adaptive_timeout:
            self._adaptive_timeout.record_latency(
                seconds,
                percentile=knobs.adaptive_timeout_percentile,
                multiplier=knobs.adaptive_timeout_multiplier,
                max_seconds=knobs.payment_timeout,
            )
            record_current_timeout(self._adaptive_timeout.get_timeout(knobs.payment_timeout))

    def _on_config_change(self, knobs: ShopKnobs) -> None:
        """Reset each disabled pattern, so that it has no history when it is enabled again."""
        for shard in range(1, knobs.shards + 1):
            if shard not in self._breakers:
                self._breakers[shard] = InstrumentedCircuitBreaker(self._create_breaker(), shard)
        for shard, breaker in self._breakers.items():
            if not knobs.breaker_enabled or shard > knobs.shards:
                breaker.replace_breaker(self._create_breaker())
        if not knobs.adaptive_timeout:
            self._adaptive_timeout = AdaptiveTimeout()
            record_current_timeout(0)
        if not knobs.retry_budget:
            self._retry_budget = InstrumentedRetryBudget(self._create_retry_budget())

    def _reset_breakers(self) -> None:
        for breaker in self._breakers.values():
            breaker.replace_breaker(self._create_breaker())


def _build_retry_policy(knobs: ShopKnobs) -> RetryPolicy:
    return RetryPolicy(
        max_retries=knobs.payment_retries,
        transient_only=knobs.retry_on == "transient",
        delays=generate_backoff_delays(
            knobs.retry_backoff_ms / 1000, knobs.retry_backoff_max_ms / 1000, knobs.retry_jitter
        ),
        budget_ratio=knobs.retry_budget,
    )


def _build_breaker_policy(knobs: ShopKnobs) -> BreakerPolicy:
    return BreakerPolicy(
        failure_rate=knobs.breaker_failure_rate,
        min_calls=knobs.breaker_min_calls,
        window_seconds=knobs.breaker_window_seconds,
        slow_call_seconds=knobs.breaker_slow_ms / 1000,
        open_seconds=knobs.breaker_open_seconds,
        use_ramp=knobs.breaker_recovery == "ramp",
    )
