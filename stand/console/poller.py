"""Polls one service for its metrics, knobs and recent failures."""

import asyncio
import math
import time
from typing import Any, Literal

from servicekit.history.model import MARK_METRIC
from stand.client import StandClient
from stand.engine.scope import Recording, Scope
from stand.engine.server_measures import get_histogram_quantile
from stand.errors import StandError
from stand.knobs import SERVICES, Knobs
from stand.metrics import SCRAPE_TIMEOUT, MetricHistory, UnknownMetricError, parse_scrape

# Unresponsive: requests time out. Down: connections are refused.
Health = Literal["up", "unresponsive", "down"]
# With one scrape a second, rates and percentiles cover the last three seconds.
SCRAPE_COUNT = 4


class ServicePoller:
    def __init__(self, client: StandClient, service: str) -> None:
        self.service = service
        self.health: Health = "down"
        self.knobs = Knobs()  # the last response, kept while the service is unavailable
        self.failures: list[dict[str, Any]] = []
        self.marks: dict[str, float] = {}  # the Unix time of each recent change, by its title
        self._client = client
        self.clear_history()

    @property
    def has_rates(self) -> bool:
        return self._scrape_count > 1

    def clear_history(self) -> None:
        self._history, self._scrape_count = MetricHistory(SCRAPE_COUNT), 0

    async def poll_service(self) -> None:
        started_at = time.monotonic()
        try:
            await self._read_state()
            self.health = "up"
        except (StandError, TimeoutError):
            has_timed_out = time.monotonic() - started_at >= SCRAPE_TIMEOUT * 0.9
            self.health = "unresponsive" if has_timed_out else "down"
            self.clear_history()

    async def read_knobs(self) -> None:
        async with asyncio.timeout(SCRAPE_TIMEOUT):
            self.knobs = await Knobs.read(self._client, [self.service])

    async def _read_state(self) -> None:
        text = await self._client.get_text(
            self.service, "/metrics", accept="text/plain", timeout=SCRAPE_TIMEOUT
        )
        # The history remembers every series, and each change is a new one.
        text, separator, marks = text.partition(f"# HELP {MARK_METRIC} ")  # the last metric
        lines = parse_scrape(self.service, separator + marks)
        self.marks = {line.labels["title"]: line.value for line in lines if line.series}
        self._history.add_scrape(self.service, time.monotonic(), text)
        self._scrape_count += 1
        if self.service in SERVICES:
            await self.read_knobs()
        if self.service == "shop":
            self.failures = await self._client.request_json(
                "shop", "GET", "/admin/failures", timeout=SCRAPE_TIMEOUT
            )

    def get_gauge(self, name: str, **labels: str) -> float:
        """Return the latest value, or 0 while the service is unavailable."""
        try:
            points = self._history.get_gauge(name, labels)
        except UnknownMetricError:
            return 0
        return points[-1][1] if points else 0

    def get_rate(self, name: str, **labels: str) -> float:
        try:
            points = self._history.counter(name, labels)
        except UnknownMetricError:
            return 0
        return points[-1][1] / (points[-1][0] - points[0][0]) if len(points) > 1 else 0

    def get_p95(self, histogram: str, **labels: str) -> float | None:
        """Return None if the histogram has no new observation."""
        if not self.get_rate(f"{histogram}_count", **labels):
            return None
        scope = Scope(Recording(self._history), {}, closed_at=math.inf)  # the whole history
        return get_histogram_quantile(scope, 0.95, histogram, since=None, until=None, **labels)

    def get_label_values(self, name: str, label: str) -> set[str]:
        try:
            return self._history.label_values(name, label)
        except UnknownMetricError:
            return set()
