"""The overview's five live charts, with a line at each deploy or configuration change."""

from dataclasses import dataclass

from stand.console.monitor import HISTORY_SECONDS, StandMonitor
from stand.console.snapshot import MetricsSnapshot
from stand.console.ui.chart import (
    AMBER,
    BLUE,
    GREEN,
    RED,
    VIOLET,
    Annotation,
    ChartSeries,
    ChartStyle,
    TimeChart,
    add_chart_card,
)
from stand.console.ui.location import build_interval_links
from stand.console.ui.widgets import add_box
from stand.i18n import N_, _


@dataclass(frozen=True)
class ChartDefinition:
    title: str
    series: dict[str, tuple[str, str]]  # by name: the attribute of MetricsSnapshot, and the color
    unit: str = "short"
    style: ChartStyle = "lines"
    health_attribute: str = "shop_health"

    def get_value(self, snapshot: MetricsSnapshot, attribute: str) -> float | None:
        """An unavailable service gives a gap, not a zero."""
        is_up = getattr(snapshot, self.health_attribute) == "up"
        is_known = is_up and (snapshot.has_rates or not attribute.endswith("_rate"))
        value = getattr(snapshot, attribute) if is_known else None
        return None if value is None else round(value, 4)


CHARTS = (
    ChartDefinition(
        N_("Requests a second, by outcome"),
        {
            N_("catalogue failed"): ("catalogue_failure_rate", RED),
            N_("orders failed"): ("order_failure_rate", AMBER),
            N_("others failed"): ("other_failure_rate", VIOLET),
            N_("served"): ("success_rate", GREEN),
        },
        style="stacked areas",
    ),
    ChartDefinition(
        N_("Latency, p95"),
        {N_("orders"): ("order_p95", AMBER), N_("catalogue"): ("catalogue_p95", BLUE)},
        unit="s",
    ),
    ChartDefinition(
        N_("Payment attempts and orders"),
        {
            N_("attempts"): ("attempt_rate", VIOLET),
            N_("orders"): ("order_rate", AMBER),
            N_("paid"): ("paid_order_rate", GREEN),
        },
    ),
    ChartDefinition(
        N_("Database pool"),
        {N_("busy"): ("pool_busy_count", BLUE), N_("waiting"): ("pool_waiting_count", RED)},
    ),
    ChartDefinition(
        N_("Money without an order"),
        {N_("not refunded"): ("money_without_order", RED)},
        health_attribute="worker_health",
    ),
)


class OverviewCharts:
    def __init__(self, monitor: StandMonitor) -> None:
        self._monitor = monitor
        self._charts: list[tuple[ChartDefinition, TimeChart]] = []
        with add_box("charts"):
            for definition in CHARTS:
                with add_chart_card(_(definition.title)):
                    chart = TimeChart(
                        build_interval_links,
                        unit=definition.unit,
                        style=definition.style,
                        integer_axis=definition.unit == "short",
                        label_annotations=definition is CHARTS[0],
                    )
                self._charts.append((definition, chart))

    def refresh(self) -> None:
        monitor, until = self._monitor, self._monitor.latest_snapshot.time
        annotations = [Annotation(time, title) for time, title in monitor.list_marks()]
        for definition, chart in self._charts:
            series = []
            for name, (attribute, color) in definition.series.items():
                points = [
                    (one.time, definition.get_value(one, attribute)) for one in monitor.snapshots
                ]
                series.append(ChartSeries(_(name), color, points, points[-1][1]))
            chart.show_series(series, until - HISTORY_SECONDS, until, annotations)
