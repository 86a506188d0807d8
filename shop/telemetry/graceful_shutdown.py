"""Signals of graceful shutdown."""

from prometheus_client import Gauge

from servicekit.telemetry.request_context import record_event

DRAINING = Gauge("shop_draining", "1 between SIGTERM and exit.", multiprocess_mode="livemax")


class ShutdownTelemetry:
    def on_drain_started(self) -> None:
        DRAINING.set(1)

    def on_request_rejected(self) -> None:
        record_event("refused while draining", shutdown="refused")

    def on_request_drained(self) -> None:
        record_event("finished while draining", shutdown="drained")
