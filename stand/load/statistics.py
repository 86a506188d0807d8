"""Running totals by route, in memory that does not grow with the number of requests."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from stand.load.visit import NO_RESPONSE, RequestResult

# Each latency bucket is 1 % wider than the previous one.
LOG_BUCKET_WIDTH = math.log(1.01)
MAX_DISTINCT_OUTCOMES = 30
PERCENTILES = (50, 95, 99)


class LatencyHistogram:
    def __init__(self) -> None:
        self._buckets = Counter[int]()

    def record_latency(self, seconds: float) -> None:
        self._buckets[round(math.log(max(seconds, 1e-6)) / LOG_BUCKET_WIDTH)] += 1

    def get_percentile_ms(self, percent: float) -> float | None:
        """Accurate to 0.5 %. None if the histogram is empty."""
        remaining = self._buckets.total() * percent / 100
        for bucket in sorted(self._buckets):
            remaining -= self._buckets[bucket]
            if remaining <= 0:
                return round(math.exp(bucket * LOG_BUCKET_WIDTH) * 1000, 2)
        return None


class RouteStatistics:
    def __init__(self) -> None:
        # These three count only what happened within the load's duration.
        self.offered_count = self.completed_count = self.success_count = 0
        self.outcomes = Counter[str]()
        self.success_latency = LatencyHistogram()
        self.failure_latency = LatencyHistogram()

    def record_result(self, result: RequestResult, load_ends_at: float) -> None:
        self.offered_count += result.sent_at <= load_ends_at
        if result.received_at <= load_ends_at:
            self.completed_count += result.status != NO_RESPONSE
            self.success_count += result.ok
        outcome = f"{result.status or ''} {result.detail}".strip()
        if outcome not in self.outcomes and len(self.outcomes) >= MAX_DISTINCT_OUTCOMES:
            outcome = str(result.status)
        self.outcomes[outcome] += 1
        (self.success_latency if result.ok else self.failure_latency).record_latency(result.seconds)

    def build_summary(self, seconds: float, pending_count: int) -> dict[str, Any]:
        return {
            "requests": self.outcomes.total(),
            "rate": round((self.offered_count + pending_count) / seconds, 2),
            "completed_rate": round(self.completed_count / seconds, 2),
            "goodput": round(self.success_count / seconds, 2),
            **{f"p{p}_ms": self.success_latency.get_percentile_ms(p) for p in PERCENTILES},
            **{f"failure_p{p}_ms": self.failure_latency.get_percentile_ms(p) for p in PERCENTILES},
            "outcomes": dict(self.outcomes.most_common()),
        }


class LoadStatistics:
    """Rates cover the time until `load_ends_at`. Latencies and outcomes cover every result."""

    def __init__(self) -> None:
        self.load_ends_at = math.inf
        self._routes: dict[str, RouteStatistics] = defaultdict(RouteStatistics)

    def record_result(self, result: RequestResult) -> None:
        self._routes[result.route].record_result(result, self.load_ends_at)

    def summarize_routes(
        self, seconds: float, pending_requests: Iterable[RequestResult] = ()
    ) -> dict[str, dict[str, Any]]:
        """`pending_requests` have no response yet, and count only as offered."""
        pending_counts = Counter(
            request.route for request in pending_requests if request.sent_at <= self.load_ends_at
        )
        return {
            route: self._routes[route].build_summary(seconds, pending_counts[route])
            for route in dict.fromkeys([*self._routes, *pending_counts])
        }
