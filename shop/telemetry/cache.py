"""Signals of the product cache, single flight, TTL jitter, stale on error and warm-up."""

from collections.abc import Awaitable, Callable
from typing import Literal

from prometheus_client import Counter, Histogram, Summary

from servicekit.telemetry.logs import log
from servicekit.telemetry.metrics import init_counter
from servicekit.telemetry.request_context import add_response_header, bind_log_fields, record_event
from servicekit.telemetry.traces import get_trace_id, get_tracer
from shop.patterns.stale_on_error import STALE_TTL_SECONDS

LOOKUPS = init_counter(
    Counter("shop_cache_requests_total", "Cards looked up in the cache.", ["result"]),
    ["hit", "miss"],
)
ERRORS = init_counter(
    Counter("shop_cache_errors_total", "Cache operations skipped after an error.", ["operation"]),
    ["read", "write"],
)
JOINED_LOADS = Counter("shop_single_flight_joined_total", "Misses that shared another's read.")
TTL_SHIFT = Summary("shop_cache_ttl_shift_seconds", "How far jitter moved a card's expiry.")
STALE_AGE = Histogram(
    "shop_cache_stale_age_seconds",
    "Age of the stale cards served.",
    buckets=(1, 2, 5, 10, 30, 60, 120, 300, 900, 3600, STALE_TTL_SECONDS),
)
WARMED_CARDS = Counter("shop_cache_warmed_total", "Cards loaded before they were requested.")


def record_lookup(result: Literal["hit", "miss"]) -> None:
    LOOKUPS.labels(result).inc()
    bind_log_fields(cache=result)


def record_cache_error(operation: Literal["read", "write"]) -> None:
    ERRORS.labels(operation).inc()


def record_joined_load() -> None:
    JOINED_LOADS.inc()
    record_event("joined a flight", single_flight="joined")


def record_ttl_jitter(base_seconds: float, actual_seconds: float) -> None:
    TTL_SHIFT.observe(abs(actual_seconds - base_seconds))
    record_event("ttl spread", cache_ttl=round(actual_seconds, 2))


def record_stale_response(age_seconds: float) -> None:
    STALE_AGE.observe(age_seconds)
    record_event("served stale", stale_age_s=round(age_seconds, 1))
    add_response_header("Age", str(int(age_seconds)))


async def trace_warmup(load_cards: Callable[[], Awaitable[int]]) -> None:
    """Run `load_cards`, which returns the number of cards, in a trace of its own."""
    with get_tracer().start_as_current_span("cache.warmup") as span:
        card_count = await load_cards()
        log.info("cache warmed", cards=card_count, trace_id=get_trace_id(span))
    WARMED_CARDS.inc(card_count)
