"""Signals of load shedding."""

from prometheus_client import Counter, Gauge

from servicekit.telemetry.metrics import init_counter
from servicekit.telemetry.request_context import record_event
from shop.patterns.shedding import LIMIT_SHARES, Priority

SHED_REQUESTS = init_counter(
    Counter("shop_shed_total", "Requests shed.", ["priority"]), LIMIT_SHARES
)
LIMIT = Gauge(
    "shop_shed_limit", "Requests allowed in flight; 0 when off.", multiprocess_mode="livesum"
)


class SheddingTelemetry:
    def on_request_shed(self, priority: Priority, in_flight_count: int) -> None:
        SHED_REQUESTS.labels(priority).inc()
        record_event("shed", shed=priority, in_flight=in_flight_count)

    def on_limit_changed(self, limit: float) -> None:
        LIMIT.set(limit)
