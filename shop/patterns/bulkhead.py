"""Bulkhead.

Problem: orders that wait for payment hold every pool connection, so the catalogue fails too.

Rule: orders may hold only a fixed number of connections. Some of those slots are reserved for VIP
buyers, who use the shared slots when theirs are taken. There is no queue: an order that finds no
free slot is rejected immediately.

Signals: `shop_bulkhead_in_use` stays at its limit while the pool has no waiters; fast 503
`bulkhead full` for orders only; log field `bulkhead`.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Literal, Protocol

from servicekit.errors import ServiceError

Compartment = Literal["shared", "vip"]


class BulkheadFullError(ServiceError):
    detail = "bulkhead full"


class Bulkhead(Protocol):
    def acquire_slot(
        self, *, total_slots: int, vip_slots: int, is_vip: bool
    ) -> AbstractContextManager[Compartment]:
        """Hold a slot during the block and yield its compartment, or raise BulkheadFullError.

        `vip_slots` of the `total_slots` are reserved for callers with `is_vip`.
        """


class CountingBulkhead:
    def __init__(self) -> None:
        self._used_slots = Counter[Compartment]()

    @contextmanager
    def acquire_slot(
        self, *, total_slots: int, vip_slots: int, is_vip: bool
    ) -> Iterator[Compartment]:
        compartment: Compartment
        if is_vip and self._used_slots["vip"] < vip_slots:
            compartment = "vip"
        elif self._used_slots["shared"] < total_slots - vip_slots:
            compartment = "shared"
        else:
            raise BulkheadFullError(retry_after=1)
        self._used_slots[compartment] += 1
        try:
            yield compartment
        finally:
            self._used_slots[compartment] -= 1
