"""Signals of the outbound limit."""

from prometheus_client import Counter

from servicekit.telemetry.metrics import init_counter
from servicekit.telemetry.request_context import record_event

DECISIONS = init_counter(
    Counter("shop_outbound_limit_total", "Attempts at the outbound limit.", ["result"]),
    ["sent", "throttled", "failed_open"],
)


class OutboundLimitTelemetry:
    def on_permitted(self, wait_seconds: float) -> None:
        DECISIONS.labels("sent").inc()
        if wait_seconds:
            record_event("waited for a turn", throttled_ms=round(wait_seconds * 1000))

    def on_throttled(self) -> None:
        DECISIONS.labels("throttled").inc()
        record_event("payment throttled", outbound_limit="throttled")

    def on_failed_open(self) -> None:
        DECISIONS.labels("failed_open").inc()
        record_event("outbound limit skipped", outbound_limit="failed_open")
