"""PromQL results as chart series, for the graph and the dashboards."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from stand.console.dashboards import expand_variables
from stand.console.ui.chart import PALETTE, ChartSeries
from stand.console.ui.location import Location, build_interval_links
from stand.i18n import _
from stand.telemetry.prometheus import PrometheusClient, Series, choose_step_seconds
from stand.telemetry.time_range import TimeRange

REFRESH_SECONDS = 5
MAX_SERIES_COUNT = 40


@dataclass(frozen=True)
class QueryWindow:
    """One resolution of a relative time range, so that all queries of a refresh share steps."""

    since: float
    until: float
    step_seconds: int

    @classmethod
    def from_location(cls, location: Location) -> "QueryWindow":
        time_range = location.get_time_range()
        return cls(*time_range.resolve_seconds(), choose_step_seconds(time_range))

    async def run_query(self, prometheus: PrometheusClient, query: str) -> list[Series]:
        return await prometheus.query_range(
            expand_variables(query, self.step_seconds),
            TimeRange.from_seconds(self.since, self.until),
            self.step_seconds,
        )

    def fill_gaps(self, series: Series) -> list[tuple[float, float | None]]:
        """Return a point for each step. A missing, NaN or infinite value becomes None."""
        values = {round(time): value for time, value in series.points if math.isfinite(value)}
        start = round(self.since - self.since % self.step_seconds)
        steps = range(start, math.floor(self.until) + 1, self.step_seconds)
        return [(time, values.get(time)) for time in steps]


class SeriesBuilder:
    """Converts the results of one chart. A series keeps its color from one refresh to the next."""

    def __init__(self) -> None:
        self._colors: dict[str, str] = {}

    def build_series(
        self, results: Iterable[tuple[str, Series]], window: QueryWindow
    ) -> list[ChartSeries]:
        """Drop the series without a value, and put those that are always zero last."""
        named_points = [(name, window.fill_gaps(series)) for name, series in results]
        named_points.sort(key=lambda item: not any(value for _, value in item[1]))
        return [
            ChartSeries(name, self._get_color(name), points, points[-1][1])
            for name, points in named_points
            if any(value is not None for _, value in points)
        ]

    def _get_color(self, name: str) -> str:
        return self._colors.setdefault(name, PALETTE[len(self._colors) % len(PALETTE)])


def build_zoom_links(location: Location, since: float, until: float) -> dict[str, str]:
    return build_interval_links(since, until) | {
        _("Zoom"): location.with_interval(since, until).url
    }


def get_refresh_seconds(location: Location) -> float | None:
    return REFRESH_SECONDS if location.get_value("until", "now") == "now" else None
