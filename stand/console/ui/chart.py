"""The time series chart of every page. A click or a drag selects an interval and links to it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from nicegui import events, ui

from stand.console.ui.widgets import TemplateSection, add_box, add_text

GREEN, RED, AMBER, BLUE, VIOLET = "#22a06b", "#e5484d", "#e79a12", "#3b82f6", "#a06ee8"
GREY = "#8892a4"
# Red and green come last, because readers take them for failure and success.
PALETTE = (BLUE, AMBER, "#14b8c4", VIOLET, "#e060a8", "#8aa82a", "#b0764a", GREY, GREEN, RED)
PLOT_LEFT = 50
PLOT_TOP = 8
# Annotation labels have their own rows above the plot, so that they never cover data.
LABEL_ROW_COUNT = 2
LABEL_ROW_HEIGHT = 17

ChartStyle = Literal["lines", "stacked areas", "stacked bars"]
# Maps an interval (since, until), in Unix seconds, to links by label.
IntervalLinkBuilder = Callable[[float, float], Mapping[str, str]]


@dataclass(frozen=True)
class ChartSeries:
    name: str
    color: str
    points: Sequence[tuple[float, float | None]]  # Unix seconds and value; None is a gap
    legend_value: float | None


@dataclass(frozen=True)
class Annotation:
    time: float
    text: str


class TimeChart:
    def __init__(
        self,
        build_links: IntervalLinkBuilder,
        *,
        unit: str = "short",
        style: ChartStyle = "lines",
        integer_axis: bool = False,
        label_annotations: bool = False,
    ) -> None:
        """Add a legend and a plot to the current container, which must be a `.chart`."""
        self._build_links = build_links
        self._unit, self._style, self._label_annotations = unit, style, label_annotations
        self._series: Sequence[ChartSeries] = ()
        self._annotations: Sequence[Annotation] = ()
        self._since = self._until = 0.0
        self._selection: tuple[float, float] | None = None
        self._isolated_name: str | None = None

        self._legend = TemplateSection("legend")
        self._legend.on("click", self._toggle_series, js_handler=emit_closest("series"))
        self._plot = ui.echart(self._build_axes(integer_axis) | {"series": []}, renderer="svg")
        self._plot.on(
            "pointerdown",
            self._select_interval,
            js_handler=f"event => selectInterval(event, {self._plot.id}, emit)",
        )
        self._menu = TemplateSection("interval-menu")
        self._menu.on("click", self._clear_selection, js_handler=emit_closest("close"))

    def show_series(
        self,
        series: Sequence[ChartSeries],
        since: float,
        until: float,
        annotations: Sequence[Annotation] = (),
    ) -> None:
        self._series, self._since, self._until = series, since, until
        self._annotations = annotations
        self._update_plot()

    def _toggle_series(self, event: events.GenericEventArguments) -> None:
        self._isolated_name = None if event.args == self._isolated_name else event.args
        self._update_plot()

    def _select_interval(self, event: events.GenericEventArguments) -> None:
        if None in event.args:  # the chart has no time range yet
            return
        since, until = math.floor(event.args[0]), math.ceil(event.args[1])
        self._selection = since, max(until, since + 1)
        links = self._build_links(*self._selection)
        self._menu.render_template("interval_menu.html", interval=self._selection, links=links)
        self._update_plot()

    def _clear_selection(self) -> None:
        self._selection, self._menu.content = None, ""
        self._update_plot()

    def _update_plot(self) -> None:
        isolated = [series for series in self._series if series.name == self._isolated_name]
        visible = isolated or self._series
        self._legend.render_template(
            "legend.html", all_series=self._series, visible=visible, unit=self._unit
        )
        self._plot.options["xAxis"].update(min=self._since * 1000, max=self._until * 1000)
        self._plot.options["series"] = [*map(self._build_series, visible), self._build_overlay()]

    def _build_axes(self, integer_axis: bool) -> dict[str, Any]:
        def build_axis(axis_type: str, formatter: str, **options: object) -> dict[str, Any]:
            label = {"color": GREY, "fontSize": 11, "hideOverlap": True, ":formatter": formatter}
            hidden = {"axisLine": {"show": False}, "axisTick": {"show": False}}
            return {"type": axis_type, "axisLabel": label, **hidden, **options}

        unit = repr(self._unit)
        label_height = LABEL_ROW_COUNT * LABEL_ROW_HEIGHT if self._label_annotations else 0
        return {
            "animation": False,
            "textStyle": {"fontFamily": "Roboto, sans-serif"},
            "grid": {"left": PLOT_LEFT, "right": 14, "top": PLOT_TOP + label_height, "bottom": 22},
            "tooltip": {
                "trigger": "axis",
                "confine": True,
                "order": "valueDesc",
                "padding": [4, 8],
                "backgroundColor": "var(--card)",
                "borderColor": "var(--border)",
                "textStyle": {"color": "var(--text)", "fontSize": 12, "lineHeight": 12},
                ":valueFormatter": f"value => formatChartValue(value, {unit})",
            },
            "xAxis": build_axis("time", "time => formatClock(time)", splitNumber=3),
            "yAxis": [
                build_axis(
                    "value",
                    f"value => formatChartValue(value, {unit}, 'compact')",
                    splitNumber=3,
                    minInterval=int(integer_axis),
                    splitLine={"lineStyle": {"color": GREY, "opacity": 0.18}},
                ),
                # Annotation labels are anchored to the top of this axis, at any scale of the data.
                {"type": "value", "show": False, "min": 0, "max": 1},
            ],
        }

    def _build_series(self, series: ChartSeries) -> dict[str, Any]:
        options: dict[str, Any] = {
            "name": series.name,
            "color": series.color,
            "silent": True,
            "emphasis": {"disabled": True},
            "data": tuple((round(time * 1000), value) for time, value in series.points),
        }
        if self._style == "stacked bars":
            return options | {"type": "bar", "stack": "all", "barCategoryGap": "15%"}
        options |= {"type": "line", "showSymbol": False}
        if self._style == "stacked areas":
            area = {"areaStyle": {"opacity": 0.85}, "lineStyle": {"width": 0}}
            return options | {"stack": "all", **area}
        return options | {"lineStyle": {"width": 2}}

    def _build_overlay(self) -> dict[str, Any]:
        """Build the series that carries the selection and the annotations.

        The labels are scatter points, because ECharts lets the labels of mark lines overlap.
        """
        annotations = [
            (min(annotation.time, self._until) * 1000, index % LABEL_ROW_COUNT, annotation.text)
            for index, annotation in enumerate(self._annotations)
            if annotation.time > self._since
        ]
        labels = [
            {
                "value": (time, 1),
                "label": {"formatter": text, "position": (0, -LABEL_ROW_HEIGHT * (row + 1) - 2)},
            }
            for time, row, text in annotations
            if self._label_annotations
        ]
        selection = [{"xAxis": time * 1000} for time in self._selection or ()]
        left_shift = f"Math.max(0, {PLOT_LEFT} + label.labelRect.width - label.rect.x)"
        return {
            "type": "scatter",
            "yAxisIndex": 1,
            "z": 10,
            "silent": True,
            "tooltip": {"show": False},
            "symbolSize": 0,
            "itemStyle": {"opacity": 1},
            "label": {
                "show": True,
                "align": "right",
                "verticalAlign": "top",
                "color": "#fff",
                "backgroundColor": "#39445a",
                "padding": [0, 5],
                "lineHeight": LABEL_ROW_HEIGHT - 2,
                "borderRadius": 4,
                "fontSize": 11,
            },
            # A partly covered label would show 300 for 3000, so it is hidden instead.
            ":labelLayout": f"label => ({{hideOverlap: true, dx: {left_shift}}})",
            "data": labels[::-1],  # of two overlapping labels, the first one stays
            "markLine": {
                "silent": True,
                "symbol": "none",
                "label": {"show": False},
                "lineStyle": {"color": GREY, "type": "dashed", "width": 1.2},
                "data": [{"xAxis": time} for time, _, _ in annotations],
            },
            "markArea": {
                "silent": True,
                "itemStyle": {"color": BLUE, "opacity": 0.22},
                "data": [selection] if selection else [],
            },
        }


def add_chart_card(title: str, classes: str = "") -> ui.element:
    with add_box(f"card chart {classes}", "section") as card:
        add_text(title, "title")
    return card


def emit_closest(attribute: str) -> str:
    """Build a click handler that emits `data-<attribute>` of the clicked element, if it has one."""
    return (
        f"event => {{ const element = event.target.closest('[data-{attribute}]');"
        f" if (element) emit(element.dataset.{attribute}); }}"
    )
