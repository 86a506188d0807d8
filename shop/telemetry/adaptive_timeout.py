"""Signals of the adaptive timeout."""

from prometheus_client import Gauge

from servicekit.telemetry.request_context import record_event

CURRENT_TIMEOUT = Gauge(
    "shop_adaptive_timeout_seconds",
    "The current adaptive timeout; 0 when it is off.",
    multiprocess_mode="livemax",
)


def record_timeout_applied(seconds: float) -> None:
    record_event("adaptive timeout", timeout_ms=round(seconds * 1000))


def record_current_timeout(seconds: float) -> None:
    CURRENT_TIMEOUT.set(seconds)
