"""/metrics for one worker or several, with the process's own CPU and memory and the knobs."""

import itertools
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import prometheus_client as prometheus
import psutil
from prometheus_client import REGISTRY, CollectorRegistry, Counter, Gauge, multiprocess
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from servicekit.config.live_knobs import LiveKnobs
from servicekit.history.marks import collect_marks
from servicekit.history.recorder import HistoryRecorder
from servicekit.telemetry.exposition import CachingEncoder

# Close steps around 1, 2 and 3 s make a timeout visible as a plateau at its value.
LATENCY_BUCKETS = (
    *(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.3, 0.5, 0.75, 0.95),
    *(1, 1.1, 1.5, 1.9, 2.1, 2.4, 2.5, 2.9, 3.1, 3.6, 4.2, 5, 5.3, 7.5, 10, 10.5, 20, 45),
)

prometheus.disable_created_metrics()  # type: ignore[no-untyped-call]
# The default collectors see one worker process only, and only on Linux.
for _collector in (
    prometheus.PROCESS_COLLECTOR,
    prometheus.PLATFORM_COLLECTOR,
    prometheus.GC_COLLECTOR,
):
    REGISTRY.unregister(_collector)

KNOB_HELP = "A knob's value; for a choice, its index in the list, from 0."
CPU = Counter("process_cpu_seconds_total", "CPU time of all the service's workers.")
STARTED = Gauge(
    "process_start_time_seconds", "When the service started, in Unix time.", multiprocess_mode="min"
)
MEMORY = Gauge(
    "process_resident_memory_bytes",
    "Resident memory of all the service's workers.",
    multiprocess_mode="livesum",
)


def init_counter(counter: Counter, *label_values: Iterable[object]) -> Counter:
    """Export each label set from zero: rate() misses the first increase of a new series."""
    for labels in itertools.product(*label_values):
        counter.labels(*labels)
    return counter


def make_exemplar(trace_id: str | None) -> dict[str, str] | None:
    return {"trace_id": trace_id} if trace_id else None


class MetricsEndpoint(Collector):
    def __init__(
        self,
        knobs: LiveKnobs[Any] | None,
        history: HistoryRecorder | None = None,
        excluded_prefixes: tuple[str, ...] = (),
        constant_metrics: Iterable[Metric] = (),
    ) -> None:
        """`constant_metrics` are those of the worker that responds; they are not merged."""
        self._knobs, self._history = knobs, history
        self._constant_metrics = tuple(constant_metrics)
        self._excluded_prefixes = excluded_prefixes
        self._shared_directory = os.environ.get("PROMETHEUS_MULTIPROC_DIR")
        self._encoder = CachingEncoder()
        self._process = psutil.Process()
        self._last_cpu_seconds = 0.0
        STARTED.set_to_current_time()

    def sample_process(self) -> None:
        cpu_seconds = time.process_time()
        CPU.inc(cpu_seconds - self._last_cpu_seconds)
        self._last_cpu_seconds = cpu_seconds
        MEMORY.set(self._process.memory_info().rss)

    def render_metrics(self, accept: str) -> tuple[bytes, str]:
        """Return the body and its content type: OpenMetrics, with exemplars, if `accept` has it."""
        self.sample_process()
        return self._encoder.encode_families(self.collect(), accept)

    def collect(self) -> Iterator[Metric]:
        registry = (
            self._merge_worker_metrics(self._shared_directory)
            if self._shared_directory
            else REGISTRY
        )
        for metric in registry.collect():
            if not metric.name.startswith(self._excluded_prefixes):
                yield metric
        yield from self._constant_metrics
        if self._knobs:
            yield _collect_knob_values(self._knobs)
        if self._history:
            yield collect_marks(self._history)

    @staticmethod
    def _merge_worker_metrics(shared_directory: str) -> CollectorRegistry:
        for file in Path(shared_directory).glob("gauge_live*.db"):
            if not psutil.pid_exists(pid := int(file.stem.rpartition("_")[2])):
                multiprocess.mark_process_dead(pid)  # type: ignore[no-untyped-call]
        registry = CollectorRegistry()
        multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
        return registry


def _collect_knob_values(knobs: LiveKnobs[Any]) -> Metric:
    family = GaugeMetricFamily("knob_value", KNOB_HELP, labels=["key"])
    for key, value in knobs.public:
        choices = knobs.metadata[key].choices
        family.add_metric([key], choices.index(value) if choices else value)
    return family
