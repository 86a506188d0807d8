"""The worker's periodic tasks, and the gauges that they update."""

import math
import time
from contextlib import suppress

from prometheus_client import Counter, Gauge

from servicekit.activity import ActivityMonitor
from servicekit.config.live_knobs import LiveKnobs
from servicekit.telemetry.metrics import init_counter
from shop.checkout.reconciliation import Reconciler
from shop.checkout.refunds import RefundProcessor
from shop.knobs import ShopKnobs
from shop.payments.client import PaymentClient
from shop.payments.errors import PaymentError
from shop.storage import idempotency_keys, jobs, orders
from shop.storage.charges import UnmatchedChargeRepository
from shop.storage.database import Database

REFUND_TIME_LIMIT_SECONDS = 1  # no new batch starts after this, so that the gauges stay current

QUEUE_DEPTH = Gauge("shop_queue_depth", "Jobs waiting or in progress.", ["kind"])
OLDEST_AGE = Gauge("shop_queue_oldest_age_seconds", "Age of the oldest unfinished job.", ["kind"])
DEAD_LETTERS = Gauge("shop_queue_dead_letters", "Jobs that failed permanently.", ["kind"])
UNSETTLED_ORDERS = Gauge("shop_orders_unsettled", "Orders that are pending now.")
SURPLUS_AMOUNT = Gauge("shop_money_without_order", "Money charged that no paid order accounts for.")
SURPLUS_CHARGES = Gauge("shop_surplus_charges", "Zombie and duplicate charges not refunded yet.")
REFUNDS = init_counter(
    Counter("shop_refunds_total", "Refund attempts.", ["result"]), ["refunded", "failed"]
)


class ReconciliationTask:
    def __init__(
        self,
        knobs: LiveKnobs[ShopKnobs],
        database: Database,
        reconciler: Reconciler,
        activity: ActivityMonitor,
    ) -> None:
        self._knobs = knobs
        self._database = database
        self._reconciler = reconciler
        self._activity = activity
        self._last_run_at = -math.inf

    async def reconcile_abandoned_orders(self) -> None:
        """A failed order's cart is restored even while reconciliation is off."""
        now = time.monotonic()
        if is_due := 0 < self._knobs.effective.reconcile_seconds <= now - self._last_run_at:
            self._last_run_at = now
        async with self._database.acquire_connection() as connection:
            UNSETTLED_ORDERS.set(unsettled_count := await orders.count_unsettled(connection))
            order_ids = await orders.list_abandoned_order_ids(connection, include_pending=is_due)
        if unsettled_count and self._knobs.effective.reconcile_seconds:
            self._activity.record_activity()
        await self._reconciler.reconcile_orders(order_ids)


class RefundTask:
    def __init__(
        self,
        knobs: LiveKnobs[ShopKnobs],
        database: Database,
        client: PaymentClient,
        activity: ActivityMonitor,
    ) -> None:
        self._activity = activity
        self._knobs = knobs
        self._charges = UnmatchedChargeRepository(database)
        self._processor = RefundProcessor(
            self._charges, client, on_refund=lambda result: REFUNDS.labels(result).inc()
        )

    async def process_charges(self) -> None:
        with suppress(PaymentError):  # without the provider, still classify the known charges
            await self._processor.import_new_charges()
        await self._charges.classify_charges()
        if self._knobs.effective.refund_enabled:
            stop_at = time.monotonic() + REFUND_TIME_LIMIT_SECONDS
            await self._processor.refund_surplus(should_continue=lambda: time.monotonic() < stop_at)
        count, amount = await self._charges.get_surplus_totals()
        if count and self._knobs.effective.refund_enabled:
            self._activity.record_activity()
        SURPLUS_CHARGES.set(count)
        SURPLUS_AMOUNT.set(float(amount))


async def update_queue_metrics(database: Database, activity: ActivityMonitor) -> None:
    async with database.acquire_connection() as connection:
        statistics = await jobs.get_queue_statistics(connection)
    for row in statistics:
        if row["depth"]:
            activity.record_activity()
        QUEUE_DEPTH.labels(row["kind"]).set(row["depth"])
        OLDEST_AGE.labels(row["kind"]).set(row["oldest_age_seconds"])
        DEAD_LETTERS.labels(row["kind"]).set(row["dead_letter_count"])


async def delete_expired_rows(database: Database) -> None:
    async with database.acquire_connection() as connection:
        await idempotency_keys.delete_expired_keys(connection)
        await jobs.delete_old_job_log(connection)
