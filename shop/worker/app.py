"""The worker's composition root. Over HTTP it serves health, metrics and a few admin routes."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from fastapi import FastAPI
from prometheus_client import REGISTRY

from servicekit.activity import ActivityMonitor
from servicekit.background import run_background_tasks, run_periodically
from servicekit.config.live_knobs import LiveKnobs
from servicekit.polling import wait_until
from servicekit.service import Service, apply_telemetry_settings
from servicekit.telemetry.metrics import MetricsEndpoint
from shop.backends import Backends
from shop.checkout.reconciliation import Reconciler
from shop.checkout.settlement import Settlement
from shop.domain.errors import DatabaseError
from shop.implementations import DEFAULT_IMPLEMENTATIONS, PatternImplementations
from shop.knobs import ShopKnobs
from shop.payments.pipeline import BREAKER_REFRESH_SECONDS
from shop.settings import ShopSettings
from shop.storage.database import Database
from shop.storage.migrate import is_migrated
from shop.storage.provider_settings import RELOAD_INTERVAL_SECONDS
from shop.worker import postgres_metrics, redis_metrics
from shop.worker.config_sync import sync_knobs
from shop.worker.consumer import consume_jobs
from shop.worker.consumer_switch import ConsumerSwitch
from shop.worker.handlers import JobHandlers
from shop.worker.periodic_tasks import (
    ReconciliationTask,
    RefundTask,
    delete_expired_rows,
    update_queue_metrics,
)

# The worker imports the modules that declare these, but only the shop updates them.
SHOP_ONLY_METRIC_PREFIXES = ("shop_carts",)


def create_app(implementations: PatternImplementations = DEFAULT_IMPLEMENTATIONS) -> FastAPI:
    settings = ShopSettings.from_environment()
    knobs = LiveKnobs(ShopKnobs.from_environment(), settings.get_run_file("worker-knobs.json"))
    knobs.add_listener(apply_telemetry_settings)
    service = Service("worker", settings, knobs)
    # The worker can outlive a database and continue with the next one.
    backends = Backends(settings, knobs, implementations, cache_database_id=False)
    switch = ConsumerSwitch()
    switch.add_routes(service.admin_router)
    REGISTRY.register(redis_collector := redis_metrics.RedisCollector(settings.redis_url))
    postgres = postgres_metrics.PostgresMetrics(settings.database_url)

    @asynccontextmanager
    async def run_lifespan() -> AsyncIterator[None]:
        async with (
            aclosing(backends),
            aclosing(redis_collector),
            aclosing(postgres),
            run_background_tasks(
                sync_knobs(settings, knobs, service.activity),
                _run_periodic_tasks(settings, knobs, backends, switch, service.activity),
                service.activity.run_periodically(
                    redis_metrics.REFRESH_INTERVAL_SECONDS, redis_collector.refresh_statistics
                ),
                service.activity.run_periodically(
                    postgres_metrics.REFRESH_INTERVAL_SECONDS, postgres.refresh_metrics
                ),
            ),
        ):
            yield

    return service.create_app(
        lifespan=run_lifespan,
        metrics_endpoint=MetricsEndpoint(None, excluded_prefixes=SHOP_ONLY_METRIC_PREFIXES),
    )


async def _run_periodic_tasks(
    settings: ShopSettings,
    knobs: LiveKnobs[ShopKnobs],
    backends: Backends,
    switch: ConsumerSwitch,
    activity: ActivityMonitor,
) -> None:
    database, client = backends.maintenance_database, backends.payment_client
    settlement = Settlement(database, backends.carts, backends.mailer)
    handlers = JobHandlers(knobs, database, backends.payments, settlement, backends.mailer)
    reconciliation = ReconciliationTask(
        knobs, database, Reconciler(database, client, settlement), activity
    )
    refunds = RefundTask(knobs, database, client, activity)

    await wait_until(lambda: _is_schema_ready(database), timeout=math.inf, interval=0.2)
    await asyncio.gather(
        run_periodically(
            0.2, lambda: consume_jobs(settings.database_url, database, knobs, handlers, switch)
        ),
        backends.shrink_pool_while_idle(activity),
        activity.run_periodically(0.5, lambda: update_queue_metrics(database, activity)),
        activity.run_periodically(0.5, reconciliation.reconcile_abandoned_orders),
        activity.run_periodically(BREAKER_REFRESH_SECONDS, backends.payments.refresh_breakers),
        activity.run_periodically(1, refunds.process_charges),
        run_periodically(RELOAD_INTERVAL_SECONDS, backends.provider_settings.reload_settings),
        run_periodically(60, lambda: delete_expired_rows(database)),
    )


async def _is_schema_ready(database: Database) -> bool:
    try:
        return await is_migrated(database)
    except DatabaseError:
        return False
