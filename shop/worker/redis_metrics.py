"""Redis's own statistics from INFO and SLOWLOG, under the names that redis_exporter gives them."""

import asyncio
from collections.abc import Iterator
from typing import Any

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from shop.storage.errors import REDIS_ERRORS

REFRESH_INTERVAL_SECONDS = 2
TIMEOUT_SECONDS = 5
INFO_SECTIONS = ("clients", "memory", "stats", "commandstats", "errorstats", "keyspace")

# By field of INFO: the metric's name and its help.
GAUGES = {
    "used_memory": ("redis_memory_used_bytes", "Memory that Redis has allocated."),
    "maxmemory": ("redis_memory_max_bytes", "The maxmemory setting; 0 is no limit."),
    "connected_clients": ("redis_connected_clients", "Open client connections."),
}
COUNTERS = {
    "evicted_keys": ("redis_evicted_keys_total", "Keys deleted to stay under maxmemory."),
    "expired_keys": ("redis_expired_keys_total", "Keys deleted because their TTL ended."),
}
# Redis lists these only after their first occurrence, and rate() misses a new series' increase.
KNOWN_ERRORS = ("OOM",)
KNOWN_COMMANDS = ("flushall", "keys", "unlink")


class RedisCollector(Collector):
    """A scrape returns the result of the last `refresh_statistics`, so it never waits for Redis."""

    def __init__(self, url: str) -> None:
        # Not the shop's RedisClient: a failure here is `redis_up`, and not a storage error.
        self._redis = Redis.from_url(
            url,
            # With a timeout, redis-py can swallow the cancellation at shutdown in Python 3.11.
            socket_timeout=None,
            retry=Retry(NoBackoff(), 0),
            protocol=2,
        )
        self._info: dict[str, Any] = {}
        self._slow_command_count = 0

    async def refresh_statistics(self) -> None:
        pipeline = self._redis.pipeline(transaction=False)
        pipeline.info(*INFO_SECTIONS)
        pipeline.slowlog_get(1)
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                self._info, slow_log = await pipeline.execute()
        except REDIS_ERRORS:
            self._info, self._slow_command_count = {}, 0
        else:
            # The slow log keeps only its last entries, but their ids count from 0.
            self._slow_command_count = slow_log[0]["id"] + 1 if slow_log else 0

    async def aclose(self) -> None:
        await self._redis.aclose()

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("redis_up", "Whether Redis answered INFO.", int(bool(self._info)))
        if not self._info:
            return
        for field, (name, description) in GAUGES.items():
            yield GaugeMetricFamily(name, description, self._info[field])
        for field, (name, description) in COUNTERS.items():
            yield CounterMetricFamily(name, description, self._info[field])
        yield CounterMetricFamily(
            "redis_slowlog_entries_total",
            "Commands that took longer than slowlog-log-slower-than, 10 ms by default.",
            self._slow_command_count,
        )
        yield from self._collect_labelled_metrics()

    def _collect_labelled_metrics(self) -> Iterator[Metric]:
        calls = CounterMetricFamily("redis_commands_total", "Commands executed.", labels=["cmd"])
        durations = CounterMetricFamily(
            "redis_commands_duration_seconds_total",
            "Execution time. Redis executes one command at a time.",
            labels=["cmd"],
        )
        for command, statistics in self._select_fields("cmdstat_", KNOWN_COMMANDS).items():
            calls.add_metric([command], statistics.get("calls", 0))
            durations.add_metric([command], statistics.get("usec", 0) / 1e6)

        errors = CounterMetricFamily(
            "redis_errors_total", "Error replies. OOM is a write at maxmemory.", labels=["err"]
        )
        for code, statistics in self._select_fields("errorstat_", KNOWN_ERRORS).items():
            errors.add_metric([code], statistics.get("count", 0))

        keys = GaugeMetricFamily("redis_db_keys", "Keys in a logical database.", labels=["db"])
        expiring_keys = GaugeMetricFamily(
            "redis_db_keys_expiring", "Keys that have a TTL.", labels=["db"]
        )
        for index, statistics in self._select_fields("db", ("0",)).items():
            keys.add_metric([f"db{index}"], statistics.get("keys", 0))
            expiring_keys.add_metric([f"db{index}"], statistics.get("expires", 0))
        yield from (calls, durations, errors, keys, expiring_keys)

    def _select_fields(self, prefix: str, known_names: tuple[str, ...]) -> dict[str, Any]:
        """The fields such as `cmdstat_get:calls=1,usec=2`, by their name without `prefix`."""
        return {name: {} for name in known_names} | {
            field.removeprefix(prefix): value
            for field, value in self._info.items()
            if field.startswith(prefix) and isinstance(value, dict)
        }
