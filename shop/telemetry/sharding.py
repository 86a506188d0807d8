"""Signals of sharding."""

from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import Counter

from servicekit.errors import ServiceError
from servicekit.telemetry.metrics import init_counter
from servicekit.telemetry.request_context import record_event

ORDERS = Counter(
    "shop_shard_orders_total", "Orders by shard; an error is a 5xx.", ["shard", "result"]
)


def init_shard_metrics(shard_count: int) -> None:
    init_counter(ORDERS, range(1, shard_count + 1), ["ok", "error"])


@contextmanager
def track_shard(shard: int, shard_count: int) -> Iterator[None]:
    """Count the result of the order that runs in the block."""
    if shard_count > 1:
        record_event("lane", shard=shard)
    result = "ok"
    try:
        yield
    except Exception as error:
        is_client_error = isinstance(error, ServiceError) and error.status < 500
        result = "ok" if is_client_error else "error"
        raise
    finally:
        ORDERS.labels(shard, result).inc()
