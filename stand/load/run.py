"""One bounded run of load, summarized as it goes."""

import asyncio
import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from stand.client import StandClient
from stand.errors import StandError
from stand.i18n import _
from stand.load.statistics import LoadStatistics
from stand.load.stream import Stream
from stand.load.traffic import Traffic

PROGRESS_INTERVAL_SECONDS = 0.5


@dataclass(frozen=True)
class Summary:
    """The output of `stand load --json`. docs/load.md describes each field."""

    seconds: float = 0
    visits: int = 0
    in_flight: int = 0
    routes: dict[str, dict[str, Any]] = field(default_factory=dict)
    shortfalls: list[str] = field(default_factory=list)
    load_seconds: float = 0
    skipped_visits: int = 0
    complete: bool = False


async def run_load(
    client: StandClient,
    streams: Mapping[str, Stream],
    seconds: float,
    *,
    limit: float | None = None,
    seed: int | None = None,
    progress: Callable[[Summary], None] = lambda summary: None,
) -> Summary:
    """Offer `streams` for `seconds`, then at the last rate until `limit`, and await the responses.

    Cancel it to stop. `progress` receives the final summary even then.
    """
    statistics = LoadStatistics()
    async with Traffic(client, statistics.record_result, seed) as traffic:
        await traffic.prepare(streams)
        if hot_shard := max(stream.hot_shard for stream in streams.values()):
            shards = (await client.request_json("shop", "GET", "/admin/config"))["shards"]
            if hot_shard > shards:
                raise StandError(
                    _(
                        "hot_shard must be at most shards={shards}, got {hot_shard}",
                        shards=shards,
                        hot_shard=hot_shard,
                    )
                )
            traffic.buyers.shards = shards
        started_at, load_seconds, is_finished = time.monotonic(), limit or seconds, False
        statistics.load_ends_at = started_at + load_seconds

        def build_summary() -> Summary:
            elapsed = time.monotonic() - started_at
            # A single herd has no duration, so its rates are over the time to the last response.
            window = load_seconds if is_finished else min(elapsed, load_seconds)
            window = window or elapsed
            return Summary(
                seconds=round(elapsed, 3),
                visits=traffic.started_count,
                in_flight=traffic.in_flight,
                routes=statistics.summarize_routes(window, traffic.pending_requests),
                shortfalls=traffic.list_shortfalls(),
                load_seconds=round(window, 3),
                skipped_visits=traffic.skipped_count,
                complete=is_finished and traffic.is_complete,
            )

        async def report_progress() -> None:
            while True:
                await asyncio.sleep(PROGRESS_INTERVAL_SECONDS)
                progress(build_summary())

        progress_task = asyncio.create_task(report_progress())
        try:
            load_seconds = await traffic.offer(streams, seconds, limit)
            statistics.load_ends_at = started_at + load_seconds if load_seconds else math.inf
            if not any(stream.visits or stream.herd for stream in streams.values()):
                # The last visit starts one interval before the end.
                await asyncio.sleep(started_at + load_seconds - time.monotonic())
            await traffic.drain()
            is_finished = True
        finally:
            progress_task.cancel()
            progress(summary := build_summary())
        return summary
