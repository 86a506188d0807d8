"""The composition root: creates the shop's objects and connects them."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from fastapi import APIRouter, FastAPI
from starlette.middleware import Middleware

from servicekit.background import run_background_tasks, run_periodically
from servicekit.config.live_knobs import LiveKnobs
from servicekit.history.recorder import HistoryRecorder
from servicekit.http.knob_routes import add_knob_routes
from servicekit.polling import wait_until
from servicekit.service import Service, apply_telemetry_settings
from servicekit.telemetry.metrics import MetricsEndpoint
from servicekit.telemetry.profiler import add_profile_route
from shop.api.abandoned_requests import AbandonedRequests
from shop.api.accounts import create_account_router
from shop.api.admin.audit import add_audit_routes
from shop.api.admin.dead_letters import add_dead_letter_routes
from shop.api.admin.journal import add_journal_routes
from shop.api.admin.lab import add_lab_routes
from shop.api.admin.lock import add_lock_routes
from shop.api.admin.patterns import add_pattern_routes
from shop.api.admin.provider import add_provider_routes
from shop.api.admin.releases import add_release_routes, create_canary_metrics_router
from shop.api.admin.worker_sync import add_worker_sync_route
from shop.api.admission import AdmissionControl
from shop.api.authentication import SessionAuthenticator
from shop.api.cart import create_cart_router
from shop.api.catalogue import create_catalogue_router
from shop.api.client_identity import ClientIdentityMiddleware
from shop.api.gateway import Gateway
from shop.api.http_metrics import HttpMetrics, create_build_info
from shop.api.orders import create_checkout_router, create_history_router
from shop.api.readiness import create_readiness_router
from shop.backends import Backends
from shop.catalogue.product_cards import ProductCards
from shop.checkout.audit import Auditor
from shop.checkout.cleanup import OrderCleanup
from shop.checkout.context import CheckoutDependencies
from shop.checkout.idempotency import OrderIdempotency
from shop.checkout.service import CheckoutService
from shop.checkout.settlement import Settlement
from shop.implementations import DEFAULT_IMPLEMENTATIONS, PatternImplementations
from shop.knobs import ShopKnobs
from shop.lifecycle import drain_on_sigterm, try_migrate
from shop.patterns import warmup
from shop.patterns.backpressure import Backpressure
from shop.patterns.graceful_shutdown import GracefulShutdown
from shop.patterns.rate_limit import ALGORITHMS, Algorithm, RateLimiter
from shop.patterns.shedding import LoadShedder
from shop.patterns.waiting_room import WaitingRoom
from shop.payments.pipeline import BREAKER_REFRESH_SECONDS
from shop.rollout.state import StatusFile, get_running_version
from shop.settings import ShopSettings
from shop.storage import jobs
from shop.storage.cart_reservations import RECOVERY_INTERVAL_SECONDS, CartReservations
from shop.storage.database import UNTRACKED_SETTINGS, Database
from shop.storage.health import StorageHealth
from shop.storage.journal import JournalRepository
from shop.storage.leases import RENEWAL_INTERVAL_SECONDS, LeaseManager
from shop.storage.order_history import OrderHistory
from shop.storage.products import ProductRepository
from shop.storage.provider_settings import RELOAD_INTERVAL_SECONDS
from shop.storage.rate_limiter import RedisRateLimiter
from shop.storage.read_delay import ReadDelay
from shop.storage.request_database import RequestDatabase
from shop.storage.sessions import SessionRepository
from shop.storage.ticket_queue import RedisTicketQueue
from shop.storage.users import UserRepository
from shop.telemetry.backpressure import BackpressureTelemetry
from shop.telemetry.bulkhead import InstrumentedBulkhead
from shop.telemetry.graceful_shutdown import ShutdownTelemetry
from shop.telemetry.shedding import SheddingTelemetry
from shop.telemetry.waiting_room import WaitingRoomTelemetry

AUDIT_POOL_SIZE = 2


def create_app(implementations: PatternImplementations = DEFAULT_IMPLEMENTATIONS) -> FastAPI:
    settings = ShopSettings.from_environment()
    knobs = LiveKnobs(ShopKnobs.from_environment(), settings.get_run_file("shop-knobs.json"))
    knobs.add_listener(apply_telemetry_settings)
    return Shop(settings, knobs, implementations).build_app()


class Shop:
    def __init__(
        self,
        settings: ShopSettings,
        knobs: LiveKnobs[ShopKnobs],
        implementations: PatternImplementations,
    ) -> None:
        self._settings, self._knobs, self._implementations = settings, knobs, implementations
        self._service = Service("shop", settings, knobs, get_running_version())
        self._history = HistoryRecorder("shop", settings, knobs)
        self._backends = backends = Backends(
            settings, knobs, implementations, cache_database_id=True
        )
        self._database = RequestDatabase(settings.database_url, knobs)
        # /readyz uses the maintenance pool, and must see the same server state as requests do.
        self._database.on_connections_outdated = (
            backends.maintenance_database.pool.close_idle_connections
        )
        # An audit holds its connection for seconds, which must not delay /readyz.
        self._audit_database = Database(settings.database_url, AUDIT_POOL_SIZE, UNTRACKED_SETTINGS)
        self._sessions = SessionRepository(backends.redis)
        self._leases = LeaseManager(backends.redis)
        self._reservations = CartReservations(
            backends.redis, self._leases, backends.product_cache, backends.maintenance_database
        )
        self._products = ProductRepository(self._database, ReadDelay(knobs))
        self._cards = ProductCards(
            knobs,
            self._products,
            backends.product_cache,
            implementations.create_single_flight(),
        )
        self._waiting_room = WaitingRoom(RedisTicketQueue(backends.redis), WaitingRoomTelemetry())
        self._abandoned_requests = AbandonedRequests(knobs)
        self._shutdown = GracefulShutdown(ShutdownTelemetry())
        self._rollout_status = StatusFile()
        self._gateway = Gateway(settings, self._rollout_status)

    def build_app(self) -> FastAPI:
        self._add_admin_routes(self._service.admin_router)
        api_routers = self._create_api_routers()
        health = StorageHealth(self._backends.maintenance_database, self._backends.redis)
        app = self._service.create_app(
            *api_routers,
            create_readiness_router(self._database, health, self._shutdown),
            create_canary_metrics_router(self._rollout_status),
            lifespan=self._run_lifespan,
            metrics_endpoint=MetricsEndpoint(
                self._knobs,
                self._history,
                constant_metrics=[create_build_info(get_running_version())],
            ),
            request_metrics=HttpMetrics(api_routers),
            extra_untraced_paths=("/metrics/canary",),
        )
        # Appended, so that it runs inside the middleware that writes the request's log line.
        app.user_middleware.append(
            Middleware(ClientIdentityMiddleware, sessions=self._sessions, gateway=self._gateway)
        )
        return app

    def _create_api_routers(self) -> list[APIRouter]:
        admission = AdmissionControl(
            self._knobs,
            self._create_rate_limiters(),
            self._waiting_room,
            LoadShedder(SheddingTelemetry()),
            self._abandoned_requests,
        )
        authenticator = SessionAuthenticator(self._sessions)
        history, users = OrderHistory(self._database), UserRepository(self._database)
        return [
            create_catalogue_router(admission, self._products, self._cards),
            create_cart_router(admission, authenticator, self._backends.carts, self._products),
            create_checkout_router(admission, authenticator, self._create_checkout()),
            create_history_router(admission, authenticator, self._knobs, history),
            create_account_router(admission, self._knobs, users, self._sessions),
        ]

    def _create_rate_limiters(self) -> dict[Algorithm, RateLimiter]:
        redis = self._backends.redis
        limiters: dict[Algorithm, RateLimiter] = {
            algorithm: RedisRateLimiter(redis, algorithm) for algorithm in ALGORITHMS
        }
        limiters["token_bucket"] = self._implementations.create_token_bucket(redis)
        return limiters

    def _create_checkout(self) -> CheckoutService:
        async def get_queue_depth() -> int:
            async with self._database.acquire_connection() as connection:
                return await jobs.count_unfinished_jobs(connection, "pay")

        backends = self._backends
        dependencies = CheckoutDependencies(
            database=self._database,
            reservations=self._reservations,
            bulkhead=InstrumentedBulkhead(self._implementations.create_bulkhead()),
            backpressure=Backpressure(get_queue_depth, BackpressureTelemetry()),
            payments=backends.payments,
            settlement=Settlement(self._database, backends.carts, backends.mailer),
            mailer=backends.mailer,
        )
        return CheckoutService(
            self._knobs,
            dependencies,
            OrderIdempotency(self._database, self._leases),
            self._shutdown,
            self._implementations.create_deadline,
        )

    def _add_admin_routes(self, router: APIRouter) -> None:
        backends, database = self._backends, self._backends.maintenance_database
        settlement = Settlement(database, backends.carts, backends.mailer)
        add_knob_routes(router, self._knobs, self._history)
        add_profile_route(router)
        add_worker_sync_route(router, self._knobs, self._service.activity)
        add_pattern_routes(router, self._knobs, self._gateway)
        add_lab_routes(
            router,
            database=database,
            redis=backends.redis,
            sessions=self._sessions,
            carts=backends.carts,
            product_cache=backends.product_cache,
            abandoned_requests=self._abandoned_requests,
        )
        add_audit_routes(
            router,
            database,
            Auditor(self._audit_database, backends.payment_client),
            OrderCleanup(database, backends.payment_client, settlement),
        )
        add_dead_letter_routes(router, database)
        add_provider_routes(router, backends.provider_settings)
        add_journal_routes(router, JournalRepository(database))
        add_release_routes(router, self._rollout_status)
        add_lock_routes(router, self._settings.get_run_file("stand-lock.json"))

    @asynccontextmanager
    async def _run_lifespan(self) -> AsyncIterator[None]:
        await self._ensure_migrated()
        async with (
            aclosing(self._backends),
            run_background_tasks(
                self._run_periodic_tasks(),
                drain_on_sigterm(
                    self._shutdown,
                    lambda: self._knobs.effective.shutdown_grace,
                    self._service.flush_telemetry,
                    self._service.activity.disable_idling,
                ),
            ),
        ):
            yield
        self._database.pool.close_idle_connections()
        self._audit_database.pool.close_idle_connections()

    async def _ensure_migrated(self) -> bool:
        if not self._database.is_migrated:
            self._database.is_migrated = await try_migrate(self._backends.maintenance_database)
        return self._database.is_migrated

    async def _run_periodic_tasks(self) -> None:
        await wait_until(self._ensure_migrated, timeout=math.inf, interval=0.2)
        activity = self._service.activity
        await asyncio.gather(
            activity.run_periodically(1, self._database.ensure_min_connections),
            self._backends.shrink_pool_while_idle(activity),
            run_periodically(1, self._backends.identity.reload_id),
            run_periodically(1, self._backends.payment_client.select_ledger_database),
            activity.run_periodically(1, self._refresh_waiting_room),
            run_periodically(
                RELOAD_INTERVAL_SECONDS, self._backends.provider_settings.reload_settings
            ),
            activity.run_periodically(RENEWAL_INTERVAL_SECONDS, self._leases.renew_leases),
            activity.run_periodically(
                RECOVERY_INTERVAL_SECONDS, self._reservations.recover_abandoned
            ),
            activity.run_periodically(
                BREAKER_REFRESH_SECONDS, self._backends.payments.refresh_breakers
            ),
            activity.run_periodically(warmup.CHECK_INTERVAL_SECONDS, self._cards.warm_cache_if_due),
        )

    async def _refresh_waiting_room(self) -> None:
        await self._waiting_room.refresh_state(self._knobs.effective.waiting_room_rate)
