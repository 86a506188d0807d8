"""`stand search logs` and `stand search traces`."""

from typing import TYPE_CHECKING, Annotated

import typer

from stand.cli.options import JsonOption
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _

if TYPE_CHECKING:
    from stand.telemetry.filters import LogFilter

PANEL = "Read logs, traces and alerts"

app = typer.Typer(no_args_is_help=True, help="Search the stand's logs or traces.")


def _declare_filter(metavar: str, help_text: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        metavar=metavar, help=help_text, rich_help_panel="Filters"
    )
    return option


Since = Annotated[str, _declare_filter("TIME", "Start: an age (90s, 15m), ISO 8601 or Unix time.")]
Until = Annotated[str, _declare_filter("TIME", "End, in the same forms.")]
Service = Annotated[str, _declare_filter("NAME", "shop, payment, worker or gateway.")]
Status = Annotated[str, _declare_filter("CODE", "HTTP status: 502, or a class such as 5xx.")]
Route = Annotated[str, _declare_filter("TEMPLATE", "Route, such as /api/products/{id}.")]
MinDuration = Annotated[str, _declare_filter("DURATION", "At least this long: 250ms, 1.5s.")]
MaxDuration = Annotated[str, _declare_filter("DURATION", "At most this long.")]
Level = Annotated[str, _declare_filter("NAME", "Log level: DEBUG, INFO, WARNING or ERROR.")]
RequestId = Annotated[str, _declare_filter("ID", "The request's X-Request-ID.")]
TraceId = Annotated[str, _declare_filter("ID", "The trace's id.")]
Text = Annotated[str, _declare_filter("STRING", "The log line contains this, case-sensitively.")]
Fields = Annotated[
    list[str] | None, _declare_filter("NAME=VALUE", "A log field has this value. Repeatable.")
]
OnlyErrors = Annotated[
    bool,
    typer.Option(
        "--error", help="Records of level ERROR, or failed spans.", rich_help_panel="Filters"
    ),
]
Limit = Annotated[int, typer.Option(metavar="N", help="Maximum number of results.")]
UseEmbedded = Annotated[
    bool, typer.Option("--embedded", help="Query the embedded store even if Loki or Tempo runs.")
]


def _get_filter_params(context: typer.Context, names: list[str]) -> list[tuple[str, str]]:
    """Return the options in `names` as URL parameters: the two have the same names."""
    options = context.params
    params = [(name, str(options[name])) for name in names if name != "field" and options[name]]
    return params + [("field", text) for text in options["field"] or () if "field" in names]


def _build_log_filter(context: typer.Context) -> "LogFilter":
    from stand.telemetry.filters import LogFilter

    params = _get_filter_params(context, LogFilter.get_param_names())
    if context.params["error"]:
        if context.params["level"].upper() not in ("", "ERROR"):
            raise StandError(
                _("--error contradicts --level {level!r}", level=context.params["level"])
            )
        params = [*(pair for pair in params if pair[0] != "level"), ("level", "ERROR")]
    return LogFilter.from_params(params)


@app.command("logs")
def search_logs(
    context: typer.Context,
    since: Since = "1h",
    until: Until = "now",
    service: Service = "",
    status: Status = "",
    route: Route = "",
    min_duration: MinDuration = "",
    max_duration: MaxDuration = "",
    error: OnlyErrors = False,
    level: Level = "",
    request_id: RequestId = "",
    trace_id: TraceId = "",
    text: Text = "",
    field: Fields = None,
    count_by: Annotated[
        str, typer.Option(metavar="FIELD", help="Count the records by this field, such as user_id.")
    ] = "",
    histogram: Annotated[
        bool, typer.Option("--histogram", help="Count the records by time.")
    ] = False,
    follow: Annotated[
        bool, typer.Option("--follow", "-f", help="Print new records until interrupted.")
    ] = False,
    limit: Limit = 100,
    embedded: UseEmbedded = False,
    as_json: JsonOption = False,
) -> None:
    """Print the newest log records that match all the filters, newest first."""
    import asyncio

    from stand.cli import search_view as view
    from stand.telemetry.client import TelemetryClient
    from stand.telemetry.query_languages import build_count_logql, build_logql
    from stand.telemetry.tail import tail_logs

    log_filter = _build_log_filter(context)
    if bool(count_by) + histogram + follow > 1:
        raise StandError(_("give only one of --count-by, --histogram and --follow"))
    if follow and until != "now":
        raise StandError(
            _("--follow cannot be combined with --until, got --until {until}", until=until)
        )
    logql = build_count_logql(log_filter, count_by) if count_by else build_logql(log_filter)

    async def run_search() -> None:
        async with TelemetryClient(Folder.find()) as telemetry:
            backend = (
                telemetry.embedded_backend if embedded else await telemetry.select_log_backend()
            )
            if not as_json:
                view.print_note(
                    _("LogQL: {logql}  (back end: {name})", logql=logql, name=backend.name)
                )
            if count_by:
                counts = await backend.count_by_field(log_filter, count_by, limit, exact=True)
                view.print_counts(counts, as_json)
            elif histogram:
                view.print_histogram(await backend.get_histogram(log_filter), as_json)
            elif follow:
                async for records in tail_logs(backend, log_filter, limit):
                    view.print_tail(records, limit, as_json)
            else:
                view.print_records(await backend.search_logs(log_filter, limit), limit, as_json)

    asyncio.run(run_search())


@app.command("traces")
def search_traces(
    context: typer.Context,
    since: Since = "1h",
    until: Until = "now",
    service: Service = "",
    status: Status = "",
    route: Route = "",
    min_duration: MinDuration = "",
    max_duration: MaxDuration = "",
    error: OnlyErrors = False,
    name: Annotated[str, _declare_filter("SPAN", "Span name, such as db.pool.getconn.")] = "",
    level: Level = "",
    request_id: RequestId = "",
    trace_id: TraceId = "",
    text: Text = "",
    field: Fields = None,
    slowest: Annotated[bool, typer.Option("--slowest", help="Slowest first.")] = False,
    limit: Limit = 20,
    embedded: UseEmbedded = False,
    as_json: JsonOption = False,
) -> None:
    """List the traces in which one span matches all the filters, newest first.

    With --level, --request-id, --trace-id, --text or --field, all the filters apply to log records,
    and the command lists those records' traces.
    """
    import asyncio

    from stand.cli import search_view as view
    from stand.telemetry.client import TelemetryClient
    from stand.telemetry.correlation import search_traces_by_logs
    from stand.telemetry.filters import TraceFilter
    from stand.telemetry.models import TraceOrder
    from stand.telemetry.query_languages import build_logql, build_traceql

    order: TraceOrder = "slowest" if slowest else "newest"
    trace_filter = TraceFilter.from_params(
        _get_filter_params(context, TraceFilter.get_param_names())
    )
    uses_logs = any((level, request_id, trace_id, text, field))
    log_filter = _build_log_filter(context) if uses_logs else None
    if log_filter and name:
        raise StandError(
            _("--name cannot be combined with --level, --request-id, --trace-id, --text or --field")
        )

    async def run_search() -> None:
        async with TelemetryClient(Folder.find()) as telemetry:
            store = telemetry.embedded_backend
            traces = store if embedded else await telemetry.select_trace_backend()
            if log_filter:
                logs = store if embedded else await telemetry.select_log_backend()
                query = f"LogQL: {build_logql(log_filter)}"
                summaries = await search_traces_by_logs(logs, traces, log_filter, limit, order)
            else:
                query = f"TraceQL: {build_traceql(trace_filter)}"
                summaries = await traces.search_traces(trace_filter, limit, order)
            if not as_json:
                view.print_note(_("{query}  (back end: {name})", query=query, name=traces.name))
            view.print_summaries(summaries, limit, as_json)

    asyncio.run(run_search())
