"""/traces: search by route, duration and error."""

from urllib.parse import quote

from nicegui import ui

from stand.console.controller import ConsoleController
from stand.console.ui.location import Location
from stand.console.ui.views.base import SERVICES, SHARED_FILTERS, FilterForm, Loader
from stand.console.ui.widgets import FIELD_PROPS, TemplateSection, add_box
from stand.i18n import _, pgettext
from stand.telemetry.errors import QueryError
from stand.telemetry.filters import TraceFilter
from stand.telemetry.models import TraceOrder
from stand.telemetry.query_languages import build_traceql
from stand.telemetry.waterfall import POOL_SPAN_NAME

PAGE_SIZE = 50
ORDERS: dict[str, TraceOrder] = {"newest": "newest", "slowest": "slowest"}
SUGGESTED_SPAN_NAMES = ("POST /api/orders", "POST /pay", "POST /mail", POOL_SPAN_NAME, "SELECT")


class TracesView:
    def __init__(self, controller: ConsoleController, location: Location) -> None:
        self._telemetry, self._location = controller.telemetry, location
        form = FilterForm(location, lambda: self._loader.load_again())
        with add_box("card toolbar"):
            form.add_select("service", _("Service"), SERVICES)
            routes = controller.monitor.list_routes()
            form.add_input("route", _("Route"), "/api/orders", routes).classes("wide")
            form.add_input("name", _("Span name"), POOL_SPAN_NAME, SUGGESTED_SPAN_NAMES).classes(
                "wide"
            )
            form.add_input("status", _("Status"), "5xx").classes("narrow")
            form.add_input("min_duration", _("Min duration"), "1s")
            form.add_input("max_duration", _("Max duration"), "250ms")
            form.add_select("error", _("Span status"), {"": _("any"), "1": _("error")})
            form.add_select(
                "order",
                pgettext("sorting", "Order"),
                {"newest": _("newest"), "slowest": _("slowest")},
            )
            trace_id = ui.input(_("Open a trace id")).props(f"{FIELD_PROPS} stack-label")
            trace_id.classes("filter wide").on("keydown.enter", lambda: _open_trace(trace_id.value))
            with add_box("actions"):
                self._query = TemplateSection("query")
                form.add_time_range()
                form.add_submit_button(_("Search"), "search")
        self._loader = Loader(self._load_traces)
        with self._loader.results:
            self._table = TemplateSection("card traces")
        self._loader.start_loading()

    async def _load_traces(self) -> None:
        location = self._location
        if (order := location.get_value("order", "newest")) not in ORDERS:
            raise QueryError(_("order must be newest or slowest, got {order!r:.60}", order=order))
        trace_filter = TraceFilter.from_params(location.with_params(order="").params)
        self._query.render_template(
            "query.html",
            language="TraceQL",
            query=build_traceql(trace_filter),
            removable={},
            links={_("Logs"): location.select_params("/logs", *SHARED_FILTERS).url},
        )
        backend = await self._telemetry.select_trace_backend()
        traces = await backend.search_traces(trace_filter, PAGE_SIZE, ORDERS[order])
        self._table.render_template(
            "trace_list.html",
            traces=traces,
            order=order,
            max_duration_ms=max((trace.duration_ms for trace in traces), default=0) or 1,
            backend=backend.name,
        )


def _open_trace(trace_id: str | None) -> None:
    if trace_id := (trace_id or "").strip():
        ui.navigate.to(f"/traces/{quote(trace_id, safe='')}")
