"""Export the recent entries as a metric, which the dashboards draw as annotations."""

import time
from contextlib import suppress

from prometheus_client.core import GaugeMetricFamily, Metric

from servicekit.history.model import MARK_METRIC
from servicekit.history.recorder import HistoryRecorder
from servicekit.history.store import HistoryUnavailableError

MARK_HELP = "When a recent deploy or configuration change was made, in Unix time."
MARK_LABELS = ("kind", "origin", "title")
# A range query finds a series only if it lasts longer than the query's step.
MARK_LIFETIME_SECONDS = 300
MAX_MARK_COUNT = 30


def collect_marks(recorder: HistoryRecorder) -> Metric:
    family = GaugeMetricFamily(MARK_METRIC, MARK_HELP, labels=MARK_LABELS)
    since = time.time() - MARK_LIFETIME_SECONDS
    with suppress(HistoryUnavailableError):  # /admin/history reports it
        for entry in recorder.store.list_entries(since, MAX_MARK_COUNT):
            if entry.service == recorder.service:
                family.add_metric([entry.kind, entry.origin, entry.title], entry.time)
    return family
