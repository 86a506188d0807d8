"""Signals of fail fast."""

from prometheus_client import Counter

from servicekit.telemetry.request_context import record_event

REJECTIONS = Counter("shop_fail_fast_total", "Requests rejected because the pool's queue was full.")


def record_fail_fast(waiter_count: int) -> None:
    REJECTIONS.inc()
    record_event("failed fast", fail_fast_ahead=waiter_count)
