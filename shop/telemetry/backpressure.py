"""Signals of backpressure."""

from prometheus_client import Counter

from servicekit.telemetry.metrics import init_counter
from servicekit.telemetry.request_context import record_event

ACTIONS = init_counter(
    Counter("shop_backpressure_total", "Orders that the queue rejected or blocked.", ["action"]),
    ["rejected", "blocked"],
)


class BackpressureTelemetry:
    def on_blocked(self) -> None:
        ACTIONS.labels("blocked").inc()
        record_event("waited for room", backpressure="blocked")

    def on_rejected(self) -> None:
        ACTIONS.labels("rejected").inc()
        record_event("queue full", backpressure="rejected")
