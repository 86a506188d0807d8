"""The product card, and the order in which the cache's patterns wrap its read.

    cache                a hit takes no database connection
      stale on error     outside single flight, so that each reader marks its own response
        single flight    one read and one cache write for all readers that missed
          PostgreSQL

The cache is optional: after a Redis error the read continues without it (fail open).
"""

import json
from collections.abc import Callable, Coroutine
from typing import Any

from servicekit.background import map_concurrently
from servicekit.config.live_knobs import LiveKnobs
from servicekit.http.responses import to_json
from shop.domain.errors import RedisUnavailableError
from shop.knobs import ShopKnobs
from shop.patterns.single_flight import SingleFlight
from shop.patterns.stale_on_error import StaleCopy, StaleOnError
from shop.patterns.ttl_jitter import apply_ttl_jitter
from shop.patterns.warmup import CacheWarmer
from shop.storage.product_cache import ProductCache
from shop.storage.products import ProductRepository
from shop.telemetry.cache import (
    record_cache_error,
    record_joined_load,
    record_lookup,
    record_stale_response,
    record_ttl_jitter,
    trace_warmup,
)

HOT_PRODUCT_IDS = range(1, 201)

CardLoader = Callable[[int], Coroutine[Any, Any, bytes]]


class ProductCards:
    """A card is a product serialized as JSON."""

    def __init__(
        self,
        knobs: LiveKnobs[ShopKnobs],
        products: ProductRepository,
        cache: ProductCache,
        single_flight: SingleFlight[bytes],
    ) -> None:
        self._knobs = knobs
        self._products = products
        self._cache = cache
        self._single_flight = single_flight
        self._stale_on_error = StaleOnError()
        self._warmer = CacheWarmer(
            cache.set_warmup_marker, lambda: trace_warmup(self._load_hot_cards)
        )

    async def get_card(self, product_id: int) -> bytes:
        knobs = self._knobs.request_snapshot
        if not knobs.cache_enabled:
            return await self._read_database(product_id)
        try:
            card = await self._cache.get_card(product_id)
        except RedisUnavailableError:
            record_cache_error("read")
            record_lookup("miss")
            return await self._deduplicate_load(product_id, self._read_database)
        record_lookup("hit" if card else "miss")
        if card:
            return card
        if knobs.cache_stale_on_error:
            return await self._load_or_serve_stale(product_id)
        return await self._deduplicate_load(product_id, self._read_and_cache)

    async def warm_cache_if_due(self) -> None:
        knobs = self._knobs.effective
        await self._warmer.warm_if_due(knobs.cache_enabled and knobs.cache_warmup)

    async def _load_or_serve_stale(self, product_id: int) -> bytes:
        result = await self._stale_on_error.load_with_fallback(
            lambda: self._deduplicate_load(product_id, self._read_and_cache),
            lambda: self._find_stale_copy(product_id),
        )
        if isinstance(result, StaleCopy):
            record_stale_response(result.age_seconds)
            return to_json(json.loads(result.value) | {"stale": True})
        return result

    async def _deduplicate_load(self, product_id: int, load: CardLoader) -> bytes:
        if self._knobs.request_snapshot.cache_single_flight:
            return await self._single_flight.load_once(
                product_id, lambda: load(product_id), record_joined_load
            )
        return await load(product_id)

    async def _read_and_cache(self, product_id: int) -> bytes:
        if self._knobs.request_snapshot.cache_single_flight:
            # The previous load may have finished since this reader's miss.
            try:
                if card := await self._cache.get_card(product_id):
                    return card
            except RedisUnavailableError:
                record_cache_error("read")
        card = await self._read_database(product_id)
        try:
            await self._write_cache(product_id, card)
        except RedisUnavailableError:
            record_cache_error("write")
        return card

    async def _read_database(self, product_id: int) -> bytes:
        return to_json(await self._products.get_product(product_id))

    async def _write_cache(self, product_id: int, card: bytes) -> None:
        knobs = self._knobs.request_snapshot
        ttl_seconds = apply_ttl_jitter(knobs.cache_ttl, knobs.cache_ttl_jitter)
        if knobs.cache_ttl_jitter:
            record_ttl_jitter(knobs.cache_ttl, ttl_seconds)
        await self._cache.set_card(product_id, card, ttl_seconds)
        if knobs.cache_stale_on_error:
            await self._cache.set_stale_copy(product_id, card)

    async def _find_stale_copy(self, product_id: int) -> StaleCopy | None:
        try:
            return await self._cache.get_stale_copy(product_id)
        except RedisUnavailableError:
            record_cache_error("read")
            return None

    async def _load_hot_cards(self) -> int:
        rows = await self._products.find_products(HOT_PRODUCT_IDS)
        await map_concurrently(lambda row: self._write_cache(row["id"], to_json(dict(row))), rows)
        return len(rows)
