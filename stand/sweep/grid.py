"""The settings that a sweep covers, and the state that theory predicts for each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from stand.errors import StandError
from stand.i18n import _

State = Literal["stable", "vulnerable", "collapsed"]

PAYMENT_TIMEOUT_SECONDS = 0.5
BASELINE_SECONDS, TRIGGER_SECONDS = 6, 2
MAX_POOL_SIZE, MAX_SHARDS = 200, 16
MAX_IN_FLIGHT = int(0.9 * MAX_POOL_SIZE)


@dataclass(frozen=True)
class Grid:
    loads: Sequence[float]
    retries: Sequence[int]
    capacity: float
    recovery_seconds: float

    def __post_init__(self) -> None:
        if len(self.loads) > MAX_SHARDS:
            raise StandError(
                _(
                    "--loads takes at most {max_shards} values, one for each shard, got "
                    "{load_count}",
                    max_shards=MAX_SHARDS,
                    load_count=len(self.loads),
                )
            )
        if self.peak_in_flight > MAX_IN_FLIGHT:
            raise StandError(
                _(
                    "--loads and --retries would hold {peak_in_flight} connections at once, and "
                    "the limit is {max_in_flight}: lower --loads and --capacity together",
                    peak_in_flight=self.peak_in_flight,
                    max_in_flight=MAX_IN_FLIGHT,
                )
            )

    @property
    def peak_in_flight(self) -> int:
        return math.ceil(sum(self.loads) * (1 + max(self.retries)) * PAYMENT_TIMEOUT_SECONDS)

    @property
    def row_seconds(self) -> float:
        return BASELINE_SECONDS + TRIGGER_SECONDS + self.recovery_seconds


@dataclass(frozen=True)
class Cell:
    """The field names are the keys of `stand sweep --json`."""

    load: float
    retries: int
    paid_before: float  # the share of orders paid just before the trigger
    paid_after: float  # the same at the end of the recovery period
    predicted: State | None

    @property
    def measured_state(self) -> State:
        if self.paid_after >= 0.5:
            return "stable"
        return "vulnerable" if self.paid_before >= 0.5 else "collapsed"


def predict_state(load: float, retries: int, capacity: float) -> State | None:
    """Once the wait in the queue exceeds the timeout, every order makes all of its attempts.

    Returns None on a boundary, where the queue neither grows nor drains.
    """
    attempt_rate = load * (1 + retries)
    if math.isclose(load, capacity) or math.isclose(attempt_rate, capacity):
        return None
    if load > capacity:
        return "collapsed"
    return "vulnerable" if attempt_rate > capacity else "stable"
