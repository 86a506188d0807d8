"""A storm's schedule: payment faults and restarts in sequence, all drawn from one seed."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from stand.engine.environment import ExperimentEnvironment
from stand.knobs import Value

TimeRange = tuple[float, float]  # time.monotonic() at the start and at the end

# Every round has each fault once, so that no seed gives an easy storm. The seed chooses the order,
# the duration, and each knob's value within its range.
FAULTS: tuple[dict[str, tuple[float, float]], ...] = (
    {"delay_ms": (2000, 5000)},
    {"fail_rate": (0.3, 1)},
    {"hang_rate": (0.2, 0.6)},
    {"lose_reply_rate": (0.2, 0.6)},
    {"slow_rate": (0.1, 0.4), "slow_ms": (2000, 6000)},
    {"capacity": (1, 4), "refund_fail_rate": (0.2, 0.8)},
)
RESTARTS = tuple(
    (action, service) for action in ("kill", "bounce") for service in ("shop", "worker", "payment")
)
FAULT_SECONDS_RANGE, DELAY_SECONDS_RANGE = (2, 4), (1, 3)
DOWNTIME_AFTER_KILL_SECONDS = 0.5


@dataclass(frozen=True)
class FaultInterval:
    knob_values: dict[str, Value]
    seconds: float
    delay_seconds: float  # fault-free time before it
    restart: tuple[str, str] | None  # (action, service), half-way through the fault


def plan_faults(seed: int, rounds: int, restarts: bool) -> list[FaultInterval]:
    random, intervals = Random(seed), []
    for _ in range(rounds):
        shuffled = random.sample(FAULTS, len(FAULTS)), random.sample(RESTARTS, len(RESTARTS))
        for ranges, restart in zip(*shuffled, strict=True):
            values: dict[str, Value] = {
                key: float(f"{random.uniform(*bounds):.2g}") for key, bounds in ranges.items()
            }
            seconds = random.uniform(*FAULT_SECONDS_RANGE)
            delay_seconds = random.uniform(*DELAY_SECONDS_RANGE)
            intervals.append(
                FaultInterval(values, seconds, delay_seconds, restart if restarts else None)
            )
    return intervals


async def inject_faults(
    intervals: list[FaultInterval],
    environment: ExperimentEnvironment,
    on_fault: Callable[[FaultInterval], None],
) -> list[TimeRange]:
    """Return the time ranges in which the shop was restarting."""
    shop_restarts = []
    for interval in intervals:
        await asyncio.sleep(interval.delay_seconds)
        on_fault(interval)
        await environment.set_knobs(interval.knob_values)
        await asyncio.sleep(interval.seconds / 2)
        if interval.restart:
            started_at, (action, service) = time.monotonic(), interval.restart
            await environment.run_host_action(action, service)
            if action == "kill":
                await asyncio.sleep(DOWNTIME_AFTER_KILL_SECONDS)
                await environment.run_host_action("start", service)
            if service == "shop":
                shop_restarts.append((started_at, time.monotonic()))
        await asyncio.sleep(interval.seconds / 2)
        defaults = {key: environment.knobs[key].default for key in interval.knob_values}
        await environment.set_knobs(defaults)
    return shop_restarts
