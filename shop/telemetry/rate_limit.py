"""Signals of the rate limit, including the `RateLimit` response headers."""

import math

from prometheus_client import Counter

from servicekit.telemetry.metrics import init_counter
from servicekit.telemetry.request_context import add_response_header, bind_log_fields, record_event
from shop.domain.buyers import BUYER_CLASSES, BuyerClass
from shop.patterns.rate_limit import RateLimit, RateLimitDecision

DECISIONS = init_counter(
    Counter("shop_rate_limit_total", "The rate limiter's decisions.", ["class", "result"]),
    BUYER_CLASSES,
    ["allowed", "limited", "failed_open"],
)


class RateLimitTelemetry:
    def __init__(self, buyer_class: BuyerClass) -> None:
        self._buyer_class = buyer_class

    def on_decision(self, limit: RateLimit, decision: RateLimitDecision) -> None:
        policy = f"q={limit.window_quota};w={math.ceil(limit.window_seconds)}"
        state = f"r={decision.remaining_count};t={math.ceil(decision.reset_seconds)}"
        add_response_header("RateLimit-Policy", f'"{self._buyer_class}";{policy}')
        add_response_header("RateLimit", f'"{self._buyer_class}";{state}')
        if not decision.is_allowed:
            DECISIONS.labels(self._buyer_class, "limited").inc()
            record_event("rate limited", rate_limit="limited", client_class=self._buyer_class)
            return
        DECISIONS.labels(self._buyer_class, "allowed").inc()
        bind_log_fields(rate_limit="allowed")
        if decision.wait_seconds:
            record_event("held by the leaky bucket", held_ms=round(decision.wait_seconds * 1000))

    def on_failed_open(self) -> None:
        DECISIONS.labels(self._buyer_class, "failed_open").inc()
        record_event("rate limit skipped", rate_limit="failed_open")
