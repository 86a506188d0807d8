"""Signals of the waiting room."""

from prometheus_client import Counter, Gauge

from servicekit.telemetry.metrics import init_counter
from servicekit.telemetry.request_context import bind_log_fields, record_event

QUEUE_LENGTH = Gauge("shop_waiting_room_line", "Buyers in the queue.", multiprocess_mode="livemax")
DECISIONS = init_counter(
    Counter("shop_waiting_room_total", "Requests at the waiting room.", ["result"]),
    ["admitted", "waiting", "failed_open"],
)


class WaitingRoomTelemetry:
    def on_admitted(self) -> None:
        DECISIONS.labels("admitted").inc()
        bind_log_fields(waiting_room="admitted")

    def on_waiting(self, position: int) -> None:
        DECISIONS.labels("waiting").inc()
        record_event("waiting room", waiting_room="waiting", position=position)

    def on_failed_open(self) -> None:
        DECISIONS.labels("failed_open").inc()
        record_event("waiting room skipped", waiting_room="failed_open")

    def on_length_measured(self, length: int) -> None:
        QUEUE_LENGTH.set(length)
