"""The store's own metrics. It exports no `http_*` series: the lessons' queries sum all of those."""

from prometheus_client import CollectorRegistry, Counter, Gauge, ProcessCollector

from stand.telemetry.store.segment import SIGNALS

DROP_REASONS = ("too_old", "in_future", "too_large", "duplicate", "age_limit", "size_limit")
REJECTION_STATUSES = (400, 413, 415, 429, 503)


class StoreMetrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.stored = Counter(
            "telemetry_store_written_total",
            "Log records and spans written.",
            ["signal"],
            registry=self.registry,
        )
        self.dropped = Counter(
            "telemetry_store_dropped_total",
            "Log records and spans not written, or deleted by the age or size limit.",
            ["signal", "reason"],
            registry=self.registry,
        )
        self.rejected = Counter(
            "telemetry_store_rejected_requests_total",
            "Ingest requests rejected as a whole, by response status.",
            ["signal", "status"],
            registry=self.registry,
        )
        self.corrupt_segments = Counter(
            "telemetry_store_corrupt_segments_total",
            "Segment files deleted because SQLite could not read them.",
            registry=self.registry,
        )
        self.size_bytes = Gauge(
            "telemetry_store_size_bytes", "Size of the store on disk.", registry=self.registry
        )
        # rate() misses the first increase of a series that did not exist before it.
        for signal in SIGNALS:
            self.stored.labels(signal)
            for reason in DROP_REASONS:
                self.dropped.labels(signal, reason)
            for status in REJECTION_STATUSES:
                self.rejected.labels(signal, status)
