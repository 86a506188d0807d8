"""Signals of the bulkhead."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import get_args

from prometheus_client import Counter, Gauge

from servicekit.telemetry.request_context import record_event
from shop.patterns.bulkhead import Bulkhead, BulkheadFullError, Compartment

USED_SLOTS = Gauge(
    "shop_bulkhead_in_use", "Orders in a compartment.", ["compartment"], multiprocess_mode="livesum"
)
REJECTIONS = Counter("shop_bulkhead_refused_total", "Orders rejected by a full bulkhead.")


class InstrumentedBulkhead:
    def __init__(self, bulkhead: Bulkhead) -> None:
        self._bulkhead = bulkhead
        self._gauges = {name: USED_SLOTS.labels(name) for name in get_args(Compartment)}

    @contextmanager
    def acquire_slot(
        self, *, total_slots: int, vip_slots: int, is_vip: bool
    ) -> Iterator[Compartment]:
        try:
            with self._bulkhead.acquire_slot(
                total_slots=total_slots, vip_slots=vip_slots, is_vip=is_vip
            ) as compartment:
                record_event("bulkhead entered", bulkhead=compartment)
                with self._gauges[compartment].track_inprogress():
                    yield compartment
        except BulkheadFullError:
            REJECTIONS.inc()
            record_event("bulkhead full", bulkhead="full")
            raise
