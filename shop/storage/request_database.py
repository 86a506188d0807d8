"""The connection pool that all API requests share, with its metrics and its span."""

import time

import asyncpg
from prometheus_client import Gauge, Histogram

from servicekit.config.live_knobs import LiveKnobs
from servicekit.telemetry.leaf_spans import INTERNAL, LeafSpan, get_span_template
from servicekit.telemetry.metrics import LATENCY_BUCKETS
from shop.domain.errors import DatabaseError, PoolTimeoutError
from shop.knobs import ShopKnobs
from shop.patterns.fail_fast import check_queue_length
from shop.storage.database import Database
from shop.telemetry.fail_fast import record_fail_fast

OPEN_CONNECTIONS = Gauge("shop_db_pool_size", "Open connections.", multiprocess_mode="livesum")
IDLE_CONNECTIONS = Gauge("shop_db_pool_available", "Idle connections.", multiprocess_mode="livesum")
WAITERS = Gauge(
    "shop_db_pool_waiting", "Requests waiting for a connection.", multiprocess_mode="livesum"
)
WAIT_DURATION = Histogram(
    "shop_db_connection_wait_seconds",
    "Time to get a connection, failed waits included.",
    buckets=LATENCY_BUCKETS,
)


# DELIBERATE-FLAW 2: one pool of 5 serves every route, so a route that exhausts it stops them all.
# Cure: bulkhead_orders.
class RequestDatabase(Database):
    def __init__(self, url: str, knobs: LiveKnobs[ShopKnobs]) -> None:
        super().__init__(url, knobs.effective.db_pool_max, {"application_name": "shop"})
        self.is_migrated = False
        self._knobs = knobs
        knobs.add_listener(lambda values: self.pool.set_max_size(values.db_pool_max))

    async def ensure_min_connections(self) -> None:
        knobs = self._knobs.effective
        await self.pool.ensure_min_size(knobs.db_pool_min, knobs.db_pool_timeout)

    def _on_pool_changed(self) -> None:
        OPEN_CONNECTIONS.set(self.pool.open_count)
        IDLE_CONNECTIONS.set(self.pool.idle_count)
        WAITERS.set(self.pool.waiter_count)

    async def _check_out(self) -> asyncpg.Connection:
        if not self.is_migrated:
            raise DatabaseError
        knobs, waiter_count = self._knobs.request_snapshot, self.pool.waiter_count
        template = get_span_template("db.pool.getconn", INTERNAL, db_pool_ahead=str(waiter_count))
        with LeafSpan(template):
            if self.pool.is_exhausted:
                check_queue_length(waiter_count, knobs.db_pool_max_waiting, record_fail_fast)
            started_at = time.perf_counter()
            try:
                return await self.pool.acquire_connection(knobs.db_pool_timeout)
            except TimeoutError:
                raise PoolTimeoutError from None
            finally:
                WAIT_DURATION.observe(time.perf_counter() - started_at)
