"""/traces/{id}: one trace as a waterfall, with a summary of its problems and with its logs."""

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from stand.console.controller import ConsoleController
from stand.console.ui.location import Location
from stand.console.ui.views.base import Loader
from stand.console.ui.views.logs import PAGE_SIZE, render_records
from stand.console.ui.widgets import Severity, TemplateSection
from stand.errors import StandError
from stand.i18n import _, ngettext
from stand.telemetry.filters import LogFilter, parse_trace_id
from stand.telemetry.models import Span
from stand.telemetry.time_range import NS_PER_MS, NS_PER_SECOND
from stand.telemetry.waterfall import Waterfall, WaterfallRow, build_waterfall, format_duration

REFRESH_SECONDS = 2
# A span is exported when it ends, and a queued job starts later, so a recent trace can grow.
INCOMPLETE_SECONDS = 120
LOG_MARGIN_SECONDS = 60
MAX_TICK_COUNT = 6
# A slow span takes at least this long, and this fraction of its trace without the pool waits.
SLOW_SPAN_MS = 100
SLOW_SPAN_FRACTION = 0.25


@dataclass(frozen=True)
class Finding:
    severity: Severity
    title: str
    explanation: str


def list_findings(waterfall: Waterfall) -> Iterator[Finding]:
    """Summarize the flags of the rows, one finding for each kind."""
    rows = waterfall.rows
    if attempts := [row for row in rows if row.is_retry]:
        failure_count = sum(row.span.is_error for row in attempts)
        yield Finding(
            "error",
            ngettext("Retries: {count} attempt", "Retries: {count} attempts", len(attempts)),
            _(
                "{count} of the calls to {path} failed.",
                count=failure_count,
                path=describe_span(attempts[0].span),
            ),
        )
    if zombies := [row for row in rows if row.overrun_ms]:
        longest = max(zombies, key=lambda row: row.overrun_ms)
        yield Finding(
            "error",
            _("Zombie work: {count} × {name}", count=len(zombies), name=longest.span.name),
            _(
                "It ran for up to {duration} after its caller had ended.",
                duration=format_duration(longest.overrun_ms),
            ),
        )
    charge_count = sum(event.name == "charged" for row in rows for event in row.span.events)
    if charge_count > 1 or (charge_count and rows[0].span.is_error):
        yield Finding(
            "error",
            ngettext("Charged {count} time", "Charged {count} times", charge_count)
            if charge_count > 1
            else _("Charged once"),
            _("Payment took the money; the request failed.")
            if rows[0].span.is_error
            else _("Payment took the money; the request needed one charge."),
        )
    if waits := [row for row in rows if row.is_pool_wait]:
        yield Finding(
            "warning",
            _("Pool wait: {duration}", duration=_format_total_duration(waits)),
            _("The request got no database connection.")
            if any(row.span.is_error for row in waits)
            else _("The request waited for a free database connection."),
        )
    if queries := [row for row in rows if row.is_repeated_query]:
        yield Finding(
            "warning",
            ngettext("N+1: {count} repeated query", "N+1: {count} repeated queries", len(queries)),
            _(
                "One query for each row, {duration} in total.",
                duration=_format_total_duration(queries),
            ),
        )
    if not attempts and (slow_span := find_slow_span(waterfall)):
        name = f"{slow_span.name} {describe_span(slow_span)}".strip()
        yield Finding(
            "warning",
            _("Slow span: {duration}", duration=format_duration(slow_span.duration_ms)),
            _("The longest step, apart from the pool wait, is {name:.60}.", name=name)
            if waits
            else _("The longest step is {name:.60}.", name=name),
        )


def _format_total_duration(rows: list[WaterfallRow]) -> str:
    return format_duration(sum(row.span.duration_ms for row in rows))


def find_slow_span(waterfall: Waterfall) -> Span | None:
    """Return the longest span without children, if it is slow.

    Pool waits are left out of the comparison: they are long because something else is slow.
    """
    rows = waterfall.rows
    parent_ids = {row.span.parent_span_id for row in rows}
    leaves = [r.span for r in rows[1:] if r.span.span_id not in parent_ids and not r.annotations]
    work_ms = waterfall.duration_ms - sum(row.span.duration_ms for row in rows if row.is_pool_wait)
    threshold_ms = max(SLOW_SPAN_MS, work_ms * SLOW_SPAN_FRACTION)
    slow_spans = (span for span in leaves if span.duration_ms >= threshold_ms)
    return max(slow_spans, key=lambda span: span.duration_ms, default=None)


def describe_span(span: Span) -> str:
    """Return what tells a span from others of the same name: its URL's path, or its statement."""
    url = str(span.attributes.get("http.url", "")) if span.kind == "client" else ""
    with suppress(ValueError):
        url = urlsplit(url).path
    return url or str(span.attributes.get("db.statement", "")).removeprefix(span.name).strip()


def get_row_kind(row: WaterfallRow) -> str:
    """Return the CSS class that colors the bar."""
    if row.span.is_error:
        return "failed"
    if row.is_pool_wait:
        return "waiting"
    return "storage" if "db.system" in row.span.attributes else "work"


def choose_ticks(duration_ms: float) -> list[float]:
    """Return round offsets, in milliseconds, for the time axis."""
    min_step = duration_ms / MAX_TICK_COUNT
    power = 10.0 ** math.floor(math.log10(min_step))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= min_step)
    return [index * step for index in range(math.ceil(duration_ms * 0.95 / step))]


class WaterfallView:
    def __init__(self, controller: ConsoleController, trace_id: str) -> None:
        self._telemetry, self._trace_id = controller.telemetry, trace_id
        self._is_complete = False
        loader = Loader(self._load_trace)
        with loader.results:
            self._waterfall = TemplateSection("stack")
            self._logs = TemplateSection("card records trace-logs")
        loader.start_loading(REFRESH_SECONDS)

    async def _load_trace(self) -> None:
        if self._is_complete:
            return
        trace_id = parse_trace_id(self._trace_id)
        backend = await self._telemetry.select_trace_backend()
        waterfall = build_waterfall(await backend.get_trace(trace_id))
        start = waterfall.start_ns / NS_PER_SECOND
        end = start + waterfall.duration_ms / 1000
        logs_location = Location("/logs", (("trace_id", trace_id),)).with_interval(
            max(0, start - LOG_MARGIN_SECONDS), end + LOG_MARGIN_SECONDS
        )
        self._waterfall.render_template(
            "waterfall.html",
            trace_id=trace_id,
            waterfall=waterfall,
            start_seconds=start,
            findings=list(list_findings(waterfall)),
            ticks=choose_ticks(waterfall.duration_ms),
            logs_url=logs_location.url,
            describe_span=describe_span,
            get_row_kind=get_row_kind,
            format_ms=format_duration,
            get_offset_ms=lambda time_ns: (time_ns - waterfall.start_ns) / NS_PER_MS,
        )
        try:
            log_backend = await self._telemetry.select_log_backend()
            log_filter = LogFilter.from_params(logs_location.params)
            records = await log_backend.search_logs(log_filter, PAGE_SIZE)
        except StandError as error:  # the waterfall is useful without its logs
            self._logs.render_error(error)
        else:
            render_records(self._logs, records[::-1], logs_location.with_params(trace_id=""))
            self._is_complete = time.time() - end > INCOMPLETE_SECONDS
