"""The clients that both the shop and its worker use. Nothing connects before its first use."""

from servicekit.activity import ActivityMonitor
from servicekit.config.live_knobs import LiveKnobs
from shop.checkout.mail import Mailer
from shop.implementations import PatternImplementations
from shop.knobs import ShopKnobs
from shop.patterns.outbound_limit import OutboundLimiter
from shop.payments.client import PaymentClient
from shop.payments.pipeline import PaymentPipeline
from shop.settings import ShopSettings
from shop.storage.carts import CartRepository
from shop.storage.database import UNTRACKED_SETTINGS, Database
from shop.storage.identity import DatabaseIdentity
from shop.storage.product_cache import ProductCache
from shop.storage.provider_settings import ProviderSettingsStore
from shop.storage.rate_limiter import RedisRateLimiter
from shop.storage.redis import RedisClient
from shop.telemetry.outbound_limit import OutboundLimitTelemetry

MAINTENANCE_POOL_SIZE = 4
POOL_RESIZE_INTERVAL_SECONDS = 0.2


class Backends:
    def __init__(
        self,
        settings: ShopSettings,
        knobs: LiveKnobs[ShopKnobs],
        implementations: PatternImplementations,
        *,
        cache_database_id: bool,
    ) -> None:
        # Separate from the request pool, so that it works while that pool is exhausted.
        self.maintenance_database = Database(
            settings.database_url, MAINTENANCE_POOL_SIZE, UNTRACKED_SETTINGS
        )
        self.identity = DatabaseIdentity(self.maintenance_database, use_cache=cache_database_id)
        self.redis = RedisClient(settings.redis_url)
        self.product_cache = ProductCache(self.redis)
        self.carts = CartRepository(self.redis, self.product_cache, self.identity)
        self.provider_settings = ProviderSettingsStore(self.maintenance_database)
        self.payment_client = PaymentClient(
            settings.payment_url,
            settings.sidecar_url,
            settings.admin_token,
            self.identity.get_id,
            lambda: self.provider_settings.current,
            shop_url=settings.shop_url,
        )
        self.payments = PaymentPipeline(
            knobs,
            self.payment_client,
            OutboundLimiter(RedisRateLimiter(self.redis, "leaky_bucket"), OutboundLimitTelemetry()),
            retry=implementations.retry,
            create_retry_budget=implementations.create_retry_budget,
            create_breaker=implementations.create_breaker,
        )
        self.mailer = Mailer(knobs, self.payment_client)

    async def shrink_pool_while_idle(self, activity: ActivityMonitor) -> None:
        """Each connection is a process of PostgreSQL, and an idle service needs only one."""

        def resize_pool() -> None:
            max_size = 1 if activity.is_idle else MAINTENANCE_POOL_SIZE
            self.maintenance_database.pool.set_max_size(max_size)

        await activity.run_periodically(POOL_RESIZE_INTERVAL_SECONDS, resize_pool)

    async def aclose(self) -> None:
        await self.payment_client.aclose()
        await self.redis.aclose()
        self.maintenance_database.pool.close_idle_connections()
