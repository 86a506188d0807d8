"""/dashboards/{uid}: a Grafana dashboard, rendered from its JSON definition."""

import asyncio
from dataclasses import replace
from functools import partial
from itertools import groupby

from nicegui import events, ui

from stand.console.controller import ConsoleController
from stand.console.dashboards import (
    AnnotationQuery,
    Dashboard,
    Panel,
    expand_labels,
    parse_log_selector,
    read_dashboards,
)
from stand.console.ui.chart import Annotation, TimeChart, add_chart_card
from stand.console.ui.location import Location
from stand.console.ui.views.base import FilterForm, Loader
from stand.console.ui.views.graph import UNITS
from stand.console.ui.views.logs import render_records
from stand.console.ui.views.metrics import (
    MAX_SERIES_COUNT,
    QueryWindow,
    SeriesBuilder,
    build_zoom_links,
    get_refresh_seconds,
)
from stand.console.ui.widgets import TemplateSection, add_box, add_link, add_text
from stand.errors import StandError
from stand.i18n import _
from stand.telemetry.client import TelemetryClient
from stand.telemetry.prometheus import Series

LOG_RECORD_COUNT = 30
MAX_LISTED_ANNOTATIONS = 8


def _list_annotation_times(
    query: AnnotationQuery, series: Series, window: QueryWindow
) -> set[float]:
    """Follow Grafana: each value is a time in milliseconds, or a run of points is one event."""
    if query.is_value_time:
        times = {value / 1000 for _time, value in series.points}
        return {time for time in times if time >= window.since}
    times = {round(time) for time, _value in series.points}
    return {time for time in times if time - window.step_seconds not in times}


class PanelView:
    """A panel is queried only while it is on the screen, and its chart is created only then."""

    def __init__(self, telemetry: TelemetryClient, panel: Panel, location: Location) -> None:
        self._telemetry, self._panel, self._location = telemetry, panel, location
        self._series_builder = SeriesBuilder()
        self._chart: TimeChart | None = None
        self._is_visible = False
        self._pending: tuple[QueryWindow, list[Annotation]] | None = None
        with add_chart_card(_(panel.title), "panel").style(f"--width: {panel.width}") as self._card:
            add_box("visibility-sensor", "q-intersection").on("visibility", self._set_visibility)
            with add_box("panel-tools"):
                self._add_tools()
            self._body = TemplateSection("records" if panel.type == "logs" else "panel-body")

    def _add_tools(self) -> None:
        panel = self._panel
        if panel.type == "logs":
            add_link(_("Logs"), self._location.select_params("/logs").url)
        else:
            graph = self._location.select_params("/graph").with_params(
                expr=[target.expr for target in panel.targets],
                unit=panel.unit if panel.unit in UNITS else "",
            )
            add_link("PromQL", graph.url)
        if panel.description:
            with ui.icon("info_outline").props("tabindex=0"):
                ui.tooltip(_(panel.description)).classes("description")

    async def refresh_panel(self, window: QueryWindow, annotations: list[Annotation]) -> None:
        self._pending = window, annotations
        await self._load_pending()

    async def _set_visibility(self, event: events.GenericEventArguments) -> None:
        self._is_visible = bool(event.args)
        await self._load_pending()

    async def _load_pending(self) -> None:
        if not (self._is_visible and self._pending):
            return
        (window, annotations), self._pending = self._pending, None
        try:
            match self._panel.type:
                case "timeseries":
                    await self._load_chart(window, annotations)
                case "state-timeline":
                    await self._load_timeline(window)
                case "logs":
                    await self._load_logs()
                case other:
                    raise StandError(_("panel type {type!r} is shown only in Grafana", type=other))
        except StandError as error:
            self._body.render_error(error)

    async def _query_targets(self, window: QueryWindow) -> list[tuple[str, Series]]:
        return [
            (expand_labels(_(target.legend_format), series.labels) or series.display_name, series)
            for target in self._panel.targets
            for series in await window.run_query(self._telemetry.prometheus, target.expr)
        ]

    async def _load_chart(self, window: QueryWindow, annotations: list[Annotation]) -> None:
        series = self._series_builder.build_series(await self._query_targets(window), window)
        if self._card.is_deleted:  # the user left the page during the query
            return
        self._body.content = ""
        if self._chart is None:
            with self._card:
                build_links = partial(build_zoom_links, self._location)
                self._chart = TimeChart(build_links, unit=self._panel.unit)
        self._chart.show_series(series[:MAX_SERIES_COUNT], window.since, window.until, annotations)

    async def _load_timeline(self, window: QueryWindow) -> None:
        rows = {}
        for name, series in await self._query_targets(window):
            runs = groupby(window.fill_gaps(series), key=lambda point: point[1])
            rows[name] = [
                (None if value is None else f"{value:g}", [time for time, _ in points])
                for value, points in runs
            ]
        self._body.render_template(
            "state_timeline.html", rows=rows, mappings=self._panel.value_mappings, window=window
        )

    async def _load_logs(self) -> None:
        time_range = self._location.get_time_range()
        backend = await self._telemetry.select_log_backend()
        records = [
            record
            for target in self._panel.targets
            for log_filter in parse_log_selector(target.expr)
            for record in await backend.search_logs(
                replace(log_filter, time_range=time_range), LOG_RECORD_COUNT
            )
        ]
        records.sort(key=lambda record: -record.time_ns)
        location = self._location.select_params("/logs")
        render_records(self._body, records[:LOG_RECORD_COUNT], location)


class DashboardView:
    def __init__(self, controller: ConsoleController, location: Location, uid: str) -> None:
        self._telemetry, self._location, self._uid = controller.telemetry, location, uid
        directory = controller.stand_directory.get_asset_path("grafana/dashboards")
        self._dashboards = read_dashboards(directory)
        self._panels: list[PanelView] = []
        dashboard = self._dashboards.get(uid)

        with add_box("card toolbar"), add_box("actions"):
            TemplateSection("tabs").render_template(
                "tabs.html",
                selected=uid,
                tabs={
                    key: (
                        _(other.title) if isinstance(other, Dashboard) else key,
                        location.select_params(f"/dashboards/{key}").url,
                    )
                    for key, other in self._dashboards.items()
                },
            )
            FilterForm(location, lambda: loader.load_again()).add_time_range()
        loader = Loader(self._load_dashboard, "dashboard")
        with loader.results:
            self._annotations = TemplateSection("annotations")
            for panel in dashboard.panels if isinstance(dashboard, Dashboard) else ():
                if panel.type == "row":
                    add_text(_(panel.title), "heading")
                else:
                    self._panels.append(PanelView(self._telemetry, panel, location))
        loader.start_loading(get_refresh_seconds(location))

    async def _load_dashboard(self) -> None:
        if self._uid not in self._dashboards:
            known = ", ".join(self._dashboards)
            raise StandError(
                _(
                    "no dashboard has the uid {uid!r:.60}; the uids are {known}",
                    uid=self._uid,
                    known=known,
                )
            )
        if isinstance(dashboard := self._dashboards[self._uid], StandError):
            raise StandError(str(dashboard))
        window = QueryWindow.from_location(self._location)
        annotations = await self._query_annotations(dashboard, window)
        self._annotations.render_template(
            "annotations.html", annotations=annotations, limit=MAX_LISTED_ANNOTATIONS
        )
        await asyncio.gather(*(panel.refresh_panel(window, annotations) for panel in self._panels))

    async def _query_annotations(
        self, dashboard: Dashboard, window: QueryWindow
    ) -> list[Annotation]:
        """Return the annotations in `window`, oldest first."""
        annotations = []
        for query in filter(lambda query: query.expr, dashboard.annotations):
            for series in await window.run_query(self._telemetry.prometheus, query.expr):
                text = expand_labels(query.title_format, series.labels)
                times = _list_annotation_times(query, series, window)
                annotations += [Annotation(time, text) for time in times]
        return sorted(annotations, key=lambda annotation: annotation.time)
