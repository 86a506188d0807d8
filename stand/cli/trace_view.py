"""The waterfall of `stand trace`."""

from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from stand.cli.search_view import format_pairs, format_time, make_text, print_lines
from stand.i18n import _
from stand.telemetry.models import Span
from stand.telemetry.time_range import NS_PER_MS, NS_PER_SECOND
from stand.telemetry.waterfall import Waterfall, WaterfallRow, format_duration

SERVICE_WIDTH = 8
DURATION_WIDTH = 9
MAX_LABEL_WIDTH = 44
MAX_INDENT_DEPTH = 8
ANNOTATION_WIDTH = 14  # enough for "attempt 1/4"; longer annotations get their own line
MIN_BAR_WIDTH, MAX_BAR_WIDTH = 16, 80


def print_waterfall(waterfall: Waterfall, *, show_attributes: bool) -> None:
    rows = waterfall.rows
    labels = [make_text(_get_indent(row) + _get_label(row.span)) for row in rows]
    terminal_width = Console().width
    label_width = min(max(label.cell_len for label in labels), MAX_LABEL_WIDTH, terminal_width // 3)
    free_width = terminal_width - SERVICE_WIDTH - label_width - DURATION_WIDTH - ANNOTATION_WIDTH
    bar_width = min(max(free_width - 4, MIN_BAR_WIDTH), MAX_BAR_WIDTH)
    total = format_duration(waterfall.duration_ms)
    service_title, span_title, duration_title = _("service"), _("span"), _("duration")
    failed_count = sum(row.span.is_error for row in rows)
    lines = [
        make_text(
            _(
                "trace {trace_id}  {start_time}  {total}  "
                "spans: {span_count}, failed: {failed_count}",
                trace_id=rows[0].span.trace_id,
                start_time=format_time(waterfall.start_ns / NS_PER_SECOND),
                total=total,
                span_count=len(rows),
                failed_count=failed_count,
            ),
            "bold",
        ),
        make_text(
            f"{service_title:{SERVICE_WIDTH}} {span_title:{label_width}} "
            f"{duration_title:>{DURATION_WIDTH}} 0{total:>{bar_width - 1}}",
            "dim",
        ),
    ]
    for row, label in zip(rows, labels, strict=True):
        service = make_text(row.span.service, "cyan")
        service.truncate(SERVICE_WIDTH, overflow="ellipsis", pad=True)
        label.truncate(label_width, overflow="ellipsis", pad=True)
        label.style = "red" if row.span.is_error else ""
        duration = make_text(f"{format_duration(row.span.duration_ms):>{DURATION_WIDTH}}")
        short_annotations = [text for text in row.annotations if len(text) <= ANNOTATION_WIDTH]
        annotations = make_text(", ".join(short_annotations), "yellow")
        line = Text(" ").join([service, label, duration, _draw_bar(row, bar_width), annotations])
        line.rstrip()
        lines.append(line)
        indent = " " * (SERVICE_WIDTH + 3) + _get_indent(row)
        lines += [
            make_text(indent + text, style) for text, style in _get_details(row, show_attributes)
        ]
    print_lines(lines)


def _get_indent(row: WaterfallRow) -> str:
    return "  " * min(row.depth, MAX_INDENT_DEPTH)


def _get_label(span: Span) -> str:
    """Add what tells spans with the same name apart: the statement, or the URL's path."""
    if span.kind == "client" and span.url:
        return f"{span.name} → {span.url_path}"
    return str(span.attributes.get("db.statement") or span.name)


def _draw_bar(row: WaterfallRow, width: int) -> Text:
    """Draw the span's interval. The part after its parent's end is shaded."""
    start = min(int(row.start_fraction * width), width - 1)
    length = round((row.start_fraction + row.width_fraction) * width) - start
    bar = Text(" " * start)
    style = "red" if row.span.is_error else "yellow" if row.is_pool_wait else "green"
    if row.width_fraction * width < 0.5:
        bar.append("▏", style)
    else:
        overrun = round(length * row.overrun_ms / row.span.duration_ms)
        bar.append("█" * (length - overrun), style).append("░" * overrun, "magenta")
    bar.truncate(width, pad=True)
    return bar


def _get_details(row: WaterfallRow, show_attributes: bool) -> Iterator[tuple[str, str]]:
    """Yield the (text, style) of each line under a span."""
    span = row.span
    if span.is_error:
        yield (
            _(
                "error: {status_message}",
                status_message=span.status_message or span.http_status or _("no message"),
            ),
            "red",
        )
    for text in row.annotations:
        if len(text) > ANNOTATION_WIDTH:
            yield text, "yellow"
    for event in span.events:
        offset = format_duration((event.time_ns - span.start_ns) / NS_PER_MS)
        yield (
            _(
                "event at {offset}: {name} {attributes}",
                offset=offset,
                name=event.name,
                attributes=format_pairs(event.attributes),
            ).rstrip(),
            "dim",
        )
    for link in span.links:
        yield _("caused by: stand trace {trace_id}", trace_id=link.trace_id), "blue"
    for link in span.linked_from:
        yield _("continues in: stand trace {trace_id}", trace_id=link.trace_id), "blue"
    if show_attributes and span.attributes:
        yield format_pairs(span.attributes), "dim"
