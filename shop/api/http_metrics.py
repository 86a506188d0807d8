"""The shop's request metrics: rate, errors and duration, by route."""

from collections.abc import Iterable

from fastapi import APIRouter
from fastapi.routing import APIRoute
from prometheus_client import Counter, Gauge, Histogram
from prometheus_client.core import GaugeMetricFamily, Metric

from servicekit.telemetry.metrics import LATENCY_BUCKETS, init_counter, make_exemplar
from servicekit.telemetry.middleware import RequestMetrics

BUILD_INFO_HELP = "1, with the release that this instance runs."
REQUESTS = Counter("http_requests_total", "Completed requests.", ["method", "route", "status"])
DURATION = Histogram(
    "http_request_duration_seconds", "Response time.", ["method", "route"], buckets=LATENCY_BUCKETS
)
IN_PROGRESS = Gauge(
    "http_requests_in_progress", "Requests in progress.", multiprocess_mode="livesum"
)


def create_build_info(version: str) -> Metric:
    """To split a metric by version, join it with this one on `job` and `instance`."""
    family = GaugeMetricFamily("shop_build_info", BUILD_INFO_HELP, labels=["version"])
    family.add_metric([version], 1)
    return family


class HttpMetrics(RequestMetrics):
    def __init__(self, routers: Iterable[APIRouter]) -> None:
        """Initialize the series of each route in `routers` to zero."""
        for route in (route for router in routers for route in router.routes):
            if isinstance(route, APIRoute):
                [method] = route.methods or set()
                statuses = [route.status_code or 200, *route.responses, 429, 503]
                init_counter(REQUESTS, [method], [route.path], statuses)
                DURATION.labels(method, route.path)

    def record_start(self) -> None:
        IN_PROGRESS.inc()

    def record_finish(
        self, method: str, route: str, status: int, seconds: float, trace_id: str | None
    ) -> None:
        IN_PROGRESS.dec()
        REQUESTS.labels(method, route, status).inc()
        DURATION.labels(method, route).observe(seconds, make_exemplar(trace_id))
