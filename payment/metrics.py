"""The stub's request metrics."""

from prometheus_client import Counter, Gauge, Histogram

from servicekit.telemetry.metrics import LATENCY_BUCKETS, init_counter, make_exemplar
from servicekit.telemetry.middleware import RequestMetrics

REQUESTS = init_counter(
    Counter("payment_requests_total", "Finished calls of /pay.", ["status"]),
    ["200", "401", "402", "409", "499", "500", "503", "504"],
)
DURATION = Histogram("payment_duration_seconds", "Duration of /pay.", buckets=LATENCY_BUCKETS)
IN_PROGRESS = Gauge("payment_in_progress", "Calls in progress, also if the caller disconnected.")


class PaymentMetrics(RequestMetrics):
    def record_start(self) -> None:
        IN_PROGRESS.inc()

    def record_finish(
        self, method: str, route: str, status: int, seconds: float, trace_id: str | None
    ) -> None:
        IN_PROGRESS.dec()
        if route == "/pay":
            REQUESTS.labels(status).inc()
            DURATION.observe(seconds, make_exemplar(trace_id))
