"""/graph: several PromQL queries on one chart."""

import asyncio
from functools import partial
from string import ascii_uppercase

from nicegui import events, ui

from stand.console.controller import ConsoleController
from stand.console.ui.chart import TimeChart
from stand.console.ui.location import Location
from stand.console.ui.views.base import FilterForm, Loader
from stand.console.ui.views.metrics import (
    MAX_SERIES_COUNT,
    QueryWindow,
    SeriesBuilder,
    build_zoom_links,
    get_refresh_seconds,
)
from stand.console.ui.widgets import FIELD_PROPS, TemplateSection, add_box, add_button, add_text
from stand.i18n import N_, _, ngettext
from stand.telemetry.errors import QueryError
from stand.telemetry.prometheus import Series

MAX_QUERY_COUNT = 10
UNITS = {"": N_("number"), "s": N_("seconds"), "percentunit": N_("percent"), "bytes": N_("bytes")}
EXAMPLES = {
    N_("Payment attempts and orders"): [
        "sum(rate(shop_payment_requests_total[1m]))",
        'sum(rate(http_requests_total{route="/api/orders",method="POST"}[1m]))',
    ],
    N_("Responses by status"): ["sum by (status) (rate(http_requests_total[1m]))"],
    N_("p95 latency by route"): [
        "histogram_quantile(0.95,"
        " sum by (le, route) (rate(http_request_duration_seconds_bucket[1m])))"
    ],
    N_("The database pool"): ["shop_db_pool_available", "shop_db_pool_waiting"],
}


class GraphView:
    def __init__(self, controller: ConsoleController, location: Location) -> None:
        self._telemetry, self._location = controller.telemetry, location
        self._queries = location.get_values("expr")
        self._inputs: list[ui.input] = []
        self._errors: list[TemplateSection] = []
        self._series_builder = SeriesBuilder()
        self._form = FilterForm(location, lambda: self._loader.load_again())
        unit = location.get_value("unit")

        with add_box("card toolbar"):
            self._query_list = add_box("stack queries")
            for query in self._queries[:MAX_QUERY_COUNT] or [""]:
                self._add_query(query)
            with add_box("actions"):
                add_button(_("Add query"), lambda: self._add_query("", has_focus=True), "add")
                self._metrics = ui.select([], label=_("Insert a metric"), with_input=True)
                self._metrics.props(f"{FIELD_PROPS} stack-label").classes("filter wide")
                self._metrics.on_value_change(self._insert_metric)
                self._form.add_select(
                    "unit", _("Unit"), {key: _(name) for key, name in UNITS.items()}
                )
                self._form.add_time_range()
                self._form.add_submit_button(_("Run"), "play_arrow")
        self._loader = Loader(self._load_graph)
        with self._loader.results:
            if self._queries:
                with add_box("card chart graph"):
                    self._note = add_text(classes="title")
                    self._chart = TimeChart(
                        partial(build_zoom_links, location), unit=unit if unit in UNITS else ""
                    )
            else:
                TemplateSection("card examples").render_template(
                    "examples.html", examples=EXAMPLES, location=location
                )
        self._loader.start_loading(get_refresh_seconds(location) if self._queries else None)

    def _add_query(self, query: str, has_focus: bool = False) -> None:
        if len(self._inputs) == MAX_QUERY_COUNT:
            ui.notify(
                _("a graph has at most {limit} queries", limit=MAX_QUERY_COUNT), position="top"
            )
            return
        with self._query_list:
            with add_box("line"):
                field = ui.textarea(
                    _("Query {letter}", letter=ascii_uppercase[len(self._inputs)]), value=query
                )
                field.props("autogrow placeholder=PromQL").classes("promql")
                field.props["autofocus"] = has_focus
                self._form.bind_field("expr", field)
                remove_button = add_button("", partial(self._remove_query, field), "close")
                remove_button.props["aria-label"] = _("Remove the query")
            self._errors.append(TemplateSection())
        self._inputs.append(field)

    def _remove_query(self, field: ui.input) -> None:
        field.value = ""
        self._form.submit_form()

    def _insert_metric(self, event: events.ValueChangeEventArguments[str | None]) -> None:
        if event.value:
            self._inputs[-1].value = (self._inputs[-1].value or "") + event.value
            self._metrics.value = None

    async def _load_graph(self) -> None:
        if len(self._queries) > MAX_QUERY_COUNT:
            raise QueryError(
                _(
                    "expr may be given at most {limit} times, got {count}",
                    limit=MAX_QUERY_COUNT,
                    count=len(self._queries),
                )
            )
        if (unit := self._location.get_value("unit")) not in UNITS:
            raise QueryError(_("unit must be s, percentunit or bytes, got {unit!r:.60}", unit=unit))
        window = QueryWindow.from_location(self._location)
        if not self._metrics.options:
            self._metrics.set_options(await self._telemetry.prometheus.list_metric_names())
        if not self._queries:
            return
        results = await asyncio.gather(
            *(self._run_query(index, window) for index in range(len(self._queries)))
        )
        named = [item for result in results for item in result]
        series = self._series_builder.build_series(named, window)
        self._note.text = ngettext(
            "{count} series, every {step} s",
            "{count} series, every {step} s",
            len(series),
            step=window.step_seconds,
        ) + (
            _("; the first {limit} are shown", limit=MAX_SERIES_COUNT)
            if len(series) > MAX_SERIES_COUNT
            else ""
        )
        self._chart.show_series(series[:MAX_SERIES_COUNT], window.since, window.until)

    async def _run_query(self, index: int, window: QueryWindow) -> list[tuple[str, Series]]:
        """Return named series. An invalid query gets its own error, and the others are drawn."""
        query, letter = self._queries[index], ascii_uppercase[index]
        try:
            result = await window.run_query(self._telemetry.prometheus, query)
        except QueryError as error:
            self._errors[index].render_error(error)
            return []
        self._errors[index].render_template("query_result.html", series_count=len(result))
        return [(f"{letter}: {one.display_name if one.labels else query}", one) for one in result]
