"""Read from Prometheus how the canary and the baseline have served requests since a start time."""

from collections import defaultdict
from typing import Self

from stand.release.comparison import Counts, RouteCounts
from stand.telemetry.prometheus import PrometheusClient

BASELINE_JOB, CANARY_JOB = "shop", "shop-canary"
# Only from scrapes after the start time: an earlier one may be of another process.
QUERY = """{{__name__=~"http_requests_total|http_request_duration_seconds_bucket"}}
    and on (job) timestamp(shop_build_info) > {started_at}"""


class CountReader:
    """It subtracts counters: `increase()` misses the first errors, which create their series."""

    def __init__(self, prometheus: PrometheusClient, started_at: float) -> None:
        self._prometheus, self._query = prometheus, QUERY.format(started_at=started_at)
        self._baseline_offsets: dict[str, float] = {}  # the canary's counters start at zero
        self._counts: dict[str, Counts] = {CANARY_JOB: {}, BASELINE_JOB: {}}

    @classmethod
    async def start_now(cls, prometheus: PrometheusClient) -> Self:
        [clock] = await prometheus.query_instant("time()")  # a container's clock may differ
        return cls(prometheus, clock.points[0][1])

    async def read_counts(self) -> tuple[Counts, Counts]:
        """Return the canary's counts and the baseline's. Both are empty before a scrape."""
        all_series = await self._prometheus.query_instant(self._query)
        self._baseline_offsets = self._baseline_offsets or {
            series.display_name: series.points[0][1]
            for series in all_series
            if series.labels["job"] == BASELINE_JOB
        }
        jobs: dict[str, dict[str, RouteCounts]] = defaultdict(lambda: defaultdict(RouteCounts))
        for series in all_series:
            labels, value = series.labels, series.points[0][1]
            offset = self._baseline_offsets.get(series.display_name, 0)
            count = int(value - offset if value >= offset else value)  # lower after a restart
            counts = jobs[labels["job"]][f"{labels['method']} {labels['route']}"]
            if "le" in labels:
                counts.buckets[float(labels["le"])] = count
            else:
                counts.request_count += count
                counts.error_count += count if labels["status"].startswith("5") else 0
        # After a failed scrape a job has no series, and its earlier counts stay.
        self._counts |= {job: dict(routes) for job, routes in jobs.items()}
        return self._counts[CANARY_JOB], self._counts[BASELINE_JOB]
