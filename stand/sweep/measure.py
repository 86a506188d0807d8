"""Measure the grid one row at a time: a baseline period, a trigger, and a recovery period.

The stub gives each shard its own queue and capacity, so all the loads of a row run at once, one
on each shard. They share only the database pool, which is large enough to have no effect.
"""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from servicekit.polling import wait_until
from stand.client import StandClient
from stand.engine.environment import ExperimentEnvironment, open_experiment
from stand.errors import StandError
from stand.i18n import _
from stand.load.stream import Stream
from stand.load.visit import RequestResult
from stand.metrics import Sampler
from stand.runtime.interface import Runtime
from stand.sweep.grid import (
    BASELINE_SECONDS,
    MAX_POOL_SIZE,
    PAYMENT_TIMEOUT_SECONDS,
    TRIGGER_SECONDS,
    Cell,
    Grid,
    predict_state,
)

SAMPLE_WINDOW_SECONDS = 3  # the end of the baseline period, and of the recovery period
TRIGGER_CAPACITY = 0.1
POOL_WARMUP_TIMEOUT_SECONDS = 60


@dataclass
class SweepResult:
    cells: list[Cell] = field(default_factory=list)
    incomplete_rows: list[int] = field(default_factory=list)  # the generator sent too little


async def run_sweep(
    client: StandClient, grid: Grid, host: Runtime | None, on_message: Callable[[str], None]
) -> SweepResult:
    async with open_experiment(client, "sweep", host) as environment:
        for note in environment.notes:
            on_message(note)
        await environment.prepare_baseline(
            {
                "shards": len(grid.loads),
                "payment_timeout": PAYMENT_TIMEOUT_SECONDS,
                "db_pool_min": grid.peak_in_flight,
                "db_pool_max": MAX_POOL_SIZE,
            }
        )
        await _wait_for_pool(client, grid.peak_in_flight)
        result = SweepResult()
        for retries in grid.retries:
            on_message(
                _(
                    "payment_retries={retries}, {row_seconds:g} s",
                    retries=retries,
                    row_seconds=grid.row_seconds,
                )
            )
            cells, is_complete = await _measure_row(environment, grid, retries, on_message)
            result.cells += cells
            if not is_complete:
                result.incomplete_rows.append(retries)
            await environment.check_interference()
        return result


async def _wait_for_pool(client: StandClient, size: int) -> None:
    """Opening a hundred connections during the run would be a second trigger."""
    sampler = Sampler(client, ["shop"], keep=1)

    async def is_pool_open() -> bool:
        await sampler.scrape_all()
        history = sampler.history
        return sampler.up["shop"] and history.get_gauge("shop_db_pool_size", {})[-1][1] >= size

    if not await wait_until(is_pool_open, timeout=POOL_WARMUP_TIMEOUT_SECONDS, interval=0.5):
        raise StandError(
            _(
                "the shop did not open {size} database connections in "
                "{pool_warmup_timeout_seconds} s",
                size=size,
                pool_warmup_timeout_seconds=POOL_WARMUP_TIMEOUT_SECONDS,
            )
        )


async def _measure_row(
    environment: ExperimentEnvironment, grid: Grid, retries: int, on_message: Callable[[str], None]
) -> tuple[list[Cell], bool]:
    """Return the row's cells, and whether the generator sent the whole load."""
    streams = {
        str(shard): Stream(scenario="checkout", rate=load, hot_shard=shard, hot_shard_share=1)
        for shard, load in enumerate(grid.loads, 1)
    }
    results: list[RequestResult] = []
    await environment.set_knobs({"payment_retries": retries, "capacity": grid.capacity})
    async with environment.create_traffic(results.append, retries) as traffic:
        traffic.buyers.shards = len(streams)
        await traffic.prepare(streams)
        load_task = asyncio.create_task(traffic.offer(streams, 2 * grid.row_seconds))
        try:
            await asyncio.sleep(BASELINE_SECONDS)
            baseline_ended_at = time.monotonic()
            await environment.set_knobs({"capacity": TRIGGER_CAPACITY})
            await asyncio.sleep(TRIGGER_SECONDS)
            await environment.set_knobs({"capacity": grid.capacity})
            await asyncio.sleep(grid.recovery_seconds)
        finally:
            load_task.cancel()
        recovery_ended_at = time.monotonic()
        await environment.set_knobs({"capacity": 0})  # no limit: the queues drain for the next row
        await traffic.drain()
    for shortfall in traffic.list_shortfalls():
        on_message(shortfall)
    # No order waits for payment this long, so the time was spent elsewhere.
    max_seconds = (2 + retries) * PAYMENT_TIMEOUT_SECONDS
    if sum(result.seconds > max_seconds for result in results) > len(results) / 20:
        on_message(
            _("The shop itself was slow: this row measures a busy machine, not the provider.")
        )
    cells = [
        Cell(
            load,
            retries,
            _get_paid_share(results, stream_name, baseline_ended_at),
            _get_paid_share(results, stream_name, recovery_ended_at),
            predict_state(load, retries, grid.capacity),
        )
        for stream_name, load in zip(streams, grid.loads, strict=True)
    ]
    return cells, traffic.is_complete


def _get_paid_share(results: list[RequestResult], stream_name: str, window_end: float) -> float:
    successes = [
        result.ok
        for result in results
        if (result.stream, result.route) == (stream_name, "order")
        and window_end - SAMPLE_WINDOW_SECONDS < result.received_at <= window_end
    ]
    return sum(successes) / max(1, len(successes))
