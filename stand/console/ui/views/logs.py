"""/logs: search, histogram, counts by field and live tail."""

import asyncio
import math
import time
from functools import cache

from nicegui import events

from stand.console.controller import ConsoleController
from stand.console.ui.chart import AMBER, BLUE, GREY, RED, ChartSeries, TimeChart
from stand.console.ui.formatting import format_integer
from stand.console.ui.location import Location
from stand.console.ui.views.base import SERVICES, SHARED_FILTERS, FilterForm, Loader
from stand.console.ui.widgets import TemplateSection, add_box, add_button, add_text
from stand.i18n import _, ngettext
from stand.telemetry.filters import LEVELS, LogFilter
from stand.telemetry.models import Histogram, LogRecord, format_field_value
from stand.telemetry.protocols import LogBackend
from stand.telemetry.query_languages import build_count_logql, build_logql

PAGE_SIZE = 100
LIVE_RECORDS_SECONDS = 1
LIVE_AGGREGATES_SECONDS = 5
LEVEL_COLORS = {"ERROR": RED, "WARNING": AMBER, "INFO": BLUE, "DEBUG": GREY}
COUNT_FIELDS = ("route", "status", "error", "user_id", "client", "service")
# These log fields have a parameter of their own; any other is filtered by `field=name=value`.
NAMED_FILTERS = ("service", "level", "status", "route", "request_id", "trace_id")


def render_records(section: TemplateSection, records: list[LogRecord], location: Location) -> None:
    """Render expandable records, whose fields link to `location` narrowed to that value."""
    section.render_template(
        "log_records.html",
        records=records,
        format_value=format_field_value,
        get_filter_url=cache(lambda name, value: add_condition(location, name, value).url),
        get_count_url=cache(lambda name: location.with_params(count_by=name).url),
    )


def add_condition(location: Location, name: str, value: str) -> Location:
    if name in NAMED_FILTERS:
        return location.with_params(**{name: value})
    others = [text for text in location.get_values("field") if not text.startswith(f"{name}=")]
    return location.with_params(field=[*others, f"{name}={value}"])


class LogsView:
    def __init__(self, controller: ConsoleController, location: Location) -> None:
        self._telemetry, self._location = controller.telemetry, location
        self._is_live = location.get_value("live") == "1"
        self._count_field = location.get_value("count_by", COUNT_FIELDS[0]).strip()
        self._has_open_record = False
        self._aggregated_at = -math.inf

        form = FilterForm(location, self._reload_results)
        with add_box("card toolbar"):
            self._add_filters(form, controller.monitor.list_routes())
        self._loader = Loader(self._load_logs, "logs")
        with self._loader.results:
            with add_box("card chart histogram"):
                self._histogram_title = add_text(classes="title")
                self._chart = TimeChart(self._build_links, style="stacked bars", integer_axis=True)
            with add_box("card records-card"):
                self._paused = add_text(_("Live tail is paused while a record is open."), "paused")
                self._paused.visible = False
                self._records = TemplateSection("records")
                self._records.on(
                    "toggle.capture",
                    self._pause_tail,
                    js_handler="event => emit(!!event.currentTarget.querySelector('[open]'))",
                )
                self._pager = TemplateSection("pager")
            with add_box("card counts"):
                self._counts = TemplateSection("stack")
                form.add_input("count_by", _("Count by any field"), "order_id")
        self._loader.start_loading(LIVE_RECORDS_SECONDS if self._is_live else None)

    def _add_filters(self, form: FilterForm, routes: list[str]) -> None:
        form.add_select("service", _("Service"), SERVICES)
        form.add_select("level", _("Level"), LEVELS)
        form.add_input("status", _("Status"), "5xx").classes("narrow")
        form.add_input("route", _("Route"), "/api/orders", routes).classes("wide")
        form.add_input("min_duration", _("Min duration"), "1s")
        form.add_input("max_duration", _("Max duration"), "250ms")
        form.add_input("request_id", _("Request id"))
        form.add_input("trace_id", _("Trace id"))
        form.add_input("text", _("Text"), "timeout").classes("wide")
        with add_box("actions"):
            self._query = TemplateSection("query")
            form.add_time_range()
            add_button(
                _("Stop tail") if self._is_live else _("Live tail"),
                lambda: form.submit_form(live="" if self._is_live else "1", until=""),
                "pause" if self._is_live else "play_arrow",
            )
            form.add_submit_button(_("Search"), "search")

    def _reload_results(self) -> None:
        self._has_open_record, self._aggregated_at = False, -math.inf
        self._loader.load_again()

    def _pause_tail(self, event: events.GenericEventArguments) -> None:
        self._has_open_record = self._paused.visible = self._is_live and bool(event.args)

    async def _load_logs(self) -> None:
        if self._has_open_record:
            return
        location = self._location
        self._render_query("")  # a condition that is not valid must still be removable
        log_filter = LogFilter.from_params(location.with_params(live="", count_by="").params)
        self._render_query(build_logql(log_filter))
        backend = await self._telemetry.select_log_backend()
        records = await backend.search_logs(log_filter, PAGE_SIZE)
        if not self._has_open_record:
            render_records(self._records, records, location)
            self._paused.visible = False
        older_url = None
        if len(records) == PAGE_SIZE:
            since = log_filter.time_range.resolve_seconds()[0]
            # `until` is exclusive and in milliseconds: round up, so that no record is skipped.
            older_url = location.with_interval(since, records[-1].time_seconds + 0.0015).url
        self._pager.render_template(
            "log_pager.html", count=len(records), older_url=older_url, backend=backend.name
        )
        if time.monotonic() - self._aggregated_at >= LIVE_AGGREGATES_SECONDS:
            await self._load_aggregates(backend, log_filter)
            self._aggregated_at = time.monotonic()

    def _render_query(self, query: str) -> None:
        location = self._location
        conditions = location.get_values("field")
        self._query.render_template(
            "query.html",
            language="LogQL",
            query=query,
            removable={
                condition: location.with_params(
                    field=[other for other in conditions if other != condition]
                ).url
                for condition in conditions
            },
            links={_("Slowest traces"): _get_traces_url(location)},
        )

    async def _load_aggregates(self, backend: LogBackend, log_filter: LogFilter) -> None:
        location, field = self._location, self._count_field
        self._loader.results.visible = True  # the records need not wait for the counts
        count_query = build_count_logql(log_filter, field)
        histogram, counts = await asyncio.gather(
            backend.get_histogram(log_filter), backend.count_by_field(log_filter, field)
        )
        self._show_histogram(histogram)
        self._counts.render_template(
            "log_counts.html",
            counts=counts,
            total_count=histogram.total_count,
            query=count_query,
            field_urls={
                name: location.with_params(count_by=name).url for name in (*COUNT_FIELDS, field)
            },
            get_filter_url=lambda value: add_condition(location, field, value).url,
        )

    def _show_histogram(self, histogram: Histogram) -> None:
        step, buckets = histogram.step_seconds, histogram.buckets
        total = ("≈" if histogram.is_estimate else "") + format_integer(histogram.total_count)
        self._histogram_title.text = ngettext(
            "{total} record, by {step} s",
            "{total} records, by {step} s",
            histogram.total_count,
            total=total,
            step=step,
        )
        series = []
        for level, color in LEVEL_COLORS.items():
            points = [(one.start_seconds + step / 2, one.counts.get(level, 0)) for one in buckets]
            if total_count := sum(point[1] for point in points):
                series.append(ChartSeries(level, color, points, total_count))
        self._chart.show_series(series, buckets[0].start_seconds, buckets[-1].start_seconds + step)

    def _build_links(self, since: float, until: float) -> dict[str, str]:
        location = self._location.with_interval(since, until)
        return {_("Logs"): location.url, _("Slowest traces"): _get_traces_url(location)}


def _get_traces_url(location: Location) -> str:
    return location.select_params("/traces", *SHARED_FILTERS).with_params(order="slowest").url
