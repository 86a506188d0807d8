"""Scrape the services' /metrics directly and keep the history, so nothing needs Prometheus."""

import asyncio
import random
import sys
import time
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

from prometheus_client.parser import text_string_to_metric_families

from stand.client import StandClient
from stand.errors import StandError
from stand.i18n import _
from stand.knobs import format_suggestion

Labels = Mapping[str, str]
Points = list[tuple[float, float]]  # (time.monotonic(), value)
Scrape = dict[str, float]  # value by series

JOBS = ("shop", "payment", "worker", "gateway")
SCRAPE_TIMEOUT = 2
CPU = "process_cpu_seconds_total"
PARSED_LINE_CACHE_SIZE = 8192  # several scrapes of every job
SAMPLE_SUFFIXES = {"counter": ("_total",), "histogram": ("_bucket", "_sum", "_count")}


class UnknownMetricError(StandError):
    """No scrape has this metric or label. A misspelt name must not read as zero."""


class ParsedLine(NamedTuple):
    names: tuple[str, ...] = ()  # a sample's name, or the names that a TYPE line declares
    series: str = ""  # `name{label="value"}`; empty unless the line is a sample
    labels: Labels = MappingProxyType({})
    value: float = 0


def parse_scrape(job: str, text: str) -> list[ParsedLine]:
    """Parse the Prometheus text format.

    Most lines are the same as in the previous scrape, so they are parsed singly and cached.
    """
    try:
        return [_parse_line(line) for line in text.split("\n")]
    except (ValueError, IndexError):
        raise StandError(
            _("/metrics of {job} is not in the Prometheus text format", job=job)
        ) from None


@lru_cache(PARSED_LINE_CACHE_SIZE)
def _parse_line(line: str) -> ParsedLine:
    for family in text_string_to_metric_families(line):
        for sample in family.samples:
            labels = ",".join(f'{key}="{value}"' for key, value in sample.labels.items())
            series = sys.intern(f"{sample.name}{{{labels}}}" if labels else sample.name)
            return ParsedLine((sample.name,), series, sample.labels, float(sample.value))
        if family.type != "unknown":
            suffixes = SAMPLE_SUFFIXES.get(family.type, ("",))
            return ParsedLine(tuple(family.name + suffix for suffix in suffixes))
    return ParsedLine()


class MetricHistory:
    """The last `keep` scrapes of each job. Every series also has the label `job`."""

    def __init__(self, keep: int | None = None) -> None:
        self._scrapes: dict[str, deque[tuple[float, Scrape]]] = defaultdict(
            lambda: deque(maxlen=keep)
        )
        # metric name -> (job, series) -> labels
        self._series: dict[str, dict[tuple[str, str], Labels]] = {}
        self._query_cache: dict[object, Points] = {}

    def add_scrape(self, job: str, timestamp: float, text: str) -> None:
        scrapes = self._scrapes[job]
        previous, scrape = scrapes[-1][1] if scrapes else {}, {}
        for names, series, labels, value in parse_scrape(job, text):
            if series:
                scrape[series] = value
                if series not in previous:
                    self._series.setdefault(names[0], {})[job, series] = {**labels, "job": job}
            else:
                for name in names:
                    self._series.setdefault(name, {})
        scrapes.append((timestamp, scrape))
        self._query_cache.clear()

    def get_gauge(self, name: str, labels: Labels) -> Points:
        """Return the sum of the matching series at each scrape."""
        return self._query_points(name, labels, is_counter=False)

    def counter(self, name: str, labels: Labels) -> Points:
        """Return the increase of the matching series since the first scrape, across restarts."""
        return self._query_points(name, labels, is_counter=True)

    def label_values(self, name: str, label: str) -> set[str]:
        return {labels[label] for labels in self._get_series(name).values() if label in labels}

    def _get_series(self, name: str) -> dict[tuple[str, str], Labels]:
        if name not in self._series:
            suggestion = format_suggestion(name, self._series)
            raise UnknownMetricError(
                _("no service exports {name}{suggestion}", name=name, suggestion=suggestion)
            )
        return self._series[name]

    def _query_points(self, name: str, labels: Labels, *, is_counter: bool) -> Points:
        key = (name, is_counter, *labels.items())
        if key not in self._query_cache:
            aggregate = _sum_increases if is_counter else _sum_values
            job_points = sorted(
                (timestamp, job, value)
                for job, series in self._select_series(name, labels).items()
                for timestamp, value in aggregate(self._scrapes[job], series)
            )
            latest_by_job: dict[str, float] = {}
            points = self._query_cache[key] = []
            for timestamp, job, value in job_points:
                latest_by_job[job] = value
                points.append((timestamp, sum(latest_by_job.values())))
        return self._query_cache[key]

    def _select_series(self, name: str, selector: Labels) -> dict[str, list[str]]:
        all_series = self._get_series(name)
        known_labels = {label for labels in all_series.values() for label in labels}
        if all_series and (unknown_labels := selector.keys() - known_labels):
            raise UnknownMetricError(
                _(
                    "{name} has no label {unknown_labels}, only {known_labels}",
                    name=name,
                    unknown_labels=min(unknown_labels),
                    known_labels=", ".join(sorted(known_labels)),
                )
            )
        series_by_job = defaultdict(list)
        for (job, series), labels in all_series.items():
            if all(_matches_pattern(labels.get(key, ""), selector[key]) for key in selector):
                series_by_job[job].append(series)
        return series_by_job


def _matches_pattern(value: str, pattern: str) -> bool:
    """In `pattern`, `a|b` matches either value and `5xx` matches a status class."""
    return any(
        value == option or (option[1:] == "xx" and value[:1] == option[0])
        for option in pattern.split("|")
    )


def _sum_values(scrapes: Iterable[tuple[float, Scrape]], series: list[str]) -> Points:
    return [(timestamp, sum(scrape.get(key, 0) for key in series)) for timestamp, scrape in scrapes]


def _sum_increases(scrapes: Iterable[tuple[float, Scrape]], series: list[str]) -> Points:
    points, total, previous = [], 0.0, None
    for timestamp, scrape in scrapes:
        if previous is not None:
            # A restarted process may already exceed a small count, but its CPU time is lower.
            has_restarted = scrape.get(CPU, 0) < previous.get(CPU, 0)
            for key in series:
                value, old_value = scrape.get(key, 0), previous.get(key, 0)
                total += value if has_restarted or value < old_value else value - old_value
        points.append((timestamp, total))
        previous = scrape
    return points


class Sampler:
    """Fills `history`. A failed scrape leaves a gap in it and sets `up[job]` to False."""

    def __init__(
        self, client: StandClient, jobs: Iterable[str] = JOBS, keep: int | None = None
    ) -> None:
        self.history = MetricHistory(keep)
        self.up = dict.fromkeys(jobs, False)
        self._client = client
        # Concurrent scrapes of one job could finish out of order, which looks like a restart.
        self._locks = {job: asyncio.Lock() for job in self.up}

    async def run(self, every: float = 0.5) -> None:
        """Scrape each job about once in `every` seconds, until cancelled."""

        async def scrape_periodically(job: str) -> None:
            while True:
                # Jitter: a fixed interval would alias with evenly spaced requests.
                await asyncio.sleep(every * random.uniform(0.7, 1.3))
                await self._scrape_job(job, SCRAPE_TIMEOUT)

        await asyncio.gather(*map(scrape_periodically, self.up))

    async def scrape_all(self, timeout: float = SCRAPE_TIMEOUT) -> None:
        await asyncio.gather(*(self._scrape_job(job, timeout) for job in self.up))

    async def _scrape_job(self, job: str, timeout: float) -> None:
        service = "gateway_metrics" if job == "gateway" else job
        async with self._locks[job]:
            try:
                text = await self._client.get_text(
                    service, "/metrics", accept="text/plain", timeout=timeout
                )
                self.history.add_scrape(job, time.monotonic(), text)
            except StandError:
                self.up[job] = False
            else:
                self.up[job] = True
