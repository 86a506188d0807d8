"""Terminal output of `stand search`, and the helpers that `trace` and `alerts` share with it.

Logs and spans contain text that clients sent. It reaches the terminal only through `make_text`,
which escapes control characters and, being a `rich.text.Text`, is never parsed as markup.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

from rich.console import Console
from rich.text import Text

from stand.i18n import _
from stand.telemetry.models import FieldCounts, Histogram, LogRecord, TraceSummary
from stand.telemetry.waterfall import format_duration

BAR_WIDTH = 40
LEVEL_STYLES = {"ERROR": "red", "WARNING": "yellow", "DEBUG": "dim"}
# These have their own columns, or repeat another column.
_HEADLINE_FIELDS = ("ts", "level", "msg")
_REQUEST_FIELDS = ("method", "path", "status", "route")


def make_text(text: str, style: str = "") -> Text:
    escaped = (char if char.isprintable() else ascii(char)[1:-1] for char in text)
    return Text("".join(escaped), style)


def print_lines(lines: Sequence[Text]) -> None:
    """Print without wrapping, so that each record stays one line for `grep`."""
    if lines:
        Console(soft_wrap=True).print(Text("\n").join(lines))


def print_note(note: str) -> None:
    Console(stderr=True, soft_wrap=True).print(make_text(note, "dim"))


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2))


def format_time(seconds: float) -> str:
    """Format as local time, with the date unless it is today."""
    moment = datetime.fromtimestamp(seconds)
    text = moment.isoformat(" ", "milliseconds")
    return text.partition(" ")[2] if moment.date() == datetime.now().date() else text


def format_pairs(pairs: Mapping[str, Any]) -> str:
    """Format as logfmt: `key=value`, with quotes around a value that needs them."""

    def format_value(value: object) -> str:
        is_bare = isinstance(value, str) and value and not set(value) & set(' "=')
        return str(value) if is_bare else json.dumps(value, ensure_ascii=False)

    return " ".join(f"{key}={format_value(value)}" for key, value in pairs.items())


def _format_record(record: LogRecord) -> Text:
    fields = {key: value for key, value in record.fields.items() if key not in _HEADLINE_FIELDS}
    message = str(record.fields.get("msg", ""))
    if message == "request" and all(key in fields for key in _REQUEST_FIELDS):
        method, path, status, _duration = map(fields.pop, _REQUEST_FIELDS)
        message = f"{method} {path} {status}"
    # The fields that explain an outcome go before the long ids.
    ids: dict[str, Any] = {
        key: fields.pop(key) for key in ("request_id", "trace_id") if key in fields
    }
    style = LEVEL_STYLES.get(record.level, "")
    parts = [
        make_text(format_time(record.time_seconds), "dim"),
        make_text(f"{record.level:7}", style),
        make_text(f"{record.service:7}", "cyan"),
        make_text(message, f"bold {style}"),
        make_text(format_pairs(fields)),
        make_text(format_pairs(ids), "dim"),
    ]
    return Text(" ").join(filter(None, parts))


def _print_result_count(count: int, limit: int, noun: str) -> None:
    if not count:
        print_note(_("No {noun} match. Check the filters and --since.", noun=noun))
    elif count == limit:
        print_note(_("Stopped at --limit {limit}; more {noun} may match.", limit=limit, noun=noun))


def print_records(records: Sequence[LogRecord], limit: int, as_json: bool) -> None:
    if as_json:
        return print_json([record.to_json() for record in records])
    print_lines([_format_record(record) for record in records])
    _print_result_count(len(records), limit, _("records"))


def print_tail(records: Sequence[LogRecord], limit: int, as_json: bool) -> None:
    if len(records) == limit:
        print_note(
            _(
                "Showing the newest {limit} records (--limit); earlier ones may be skipped.",
                limit=limit,
            )
        )
    if as_json:
        for record in records:
            print(json.dumps(record.to_json()), flush=True)
    else:
        print_lines([_format_record(record) for record in records])


def print_counts(result: FieldCounts, as_json: bool) -> None:
    if as_json:
        return print_json([{"value": value, "count": count} for value, count in result.counts])
    if not result.counts:
        return print_note(_("No matching record has the field {field}.", field=result.field))
    rows = [make_text(f"{count:>9}  {value}") for value, count in result.counts]
    print_lines([make_text(_("count").rjust(9) + f"  {result.field}", "bold"), *rows])


def print_histogram(histogram: Histogram, as_json: bool) -> None:
    if as_json:
        return print_json(asdict(histogram))
    filled = [index for index, bucket in enumerate(histogram.buckets) if bucket.counts]
    if not filled:
        return print_note(_("No records match. Check the filters and --since."))
    max_count = max(bucket.total_count for bucket in histogram.buckets)
    lines = []
    for bucket in histogram.buckets[filled[0] : filled[-1] + 1]:
        start = format_time(bucket.start_seconds).removesuffix(".000")
        line = make_text(f"{start} {bucket.total_count:>8} ")
        for level, count in bucket.counts.items():
            line.append("█" * max(1, count * BAR_WIDTH // max_count), LEVEL_STYLES.get(level))
        lines.append(line)
    print_lines(lines)
    estimate = _(" The counts are estimated from a sample.") if histogram.is_estimate else ""
    print_note(
        _(
            "Each row is {step_seconds} s.{estimate}",
            step_seconds=histogram.step_seconds,
            estimate=estimate,
        )
    )


def print_summaries(summaries: Sequence[TraceSummary], limit: int, as_json: bool) -> None:
    if as_json:
        return print_json([asdict(summary) for summary in summaries])
    format_row = "{:32}  {:12}  {:>9}  {:>6}  {:>5}  {:>6}  {}".format
    lines = [
        make_text(
            format_row(
                summary.trace_id,
                format_time(summary.start_seconds),
                format_duration(summary.duration_ms),
                summary.http_status or "",
                summary.span_count,
                summary.error_count or "",
                f"{summary.service}: {summary.name}",
            ),
            "red" if summary.error_count else "",
        )
        for summary in summaries
    ]
    if lines:
        header = format_row(
            _("trace id"),
            _("start"),
            _("duration"),
            _("status"),
            _("spans"),
            _("errors"),
            _("root span"),
        )
        print_lines([make_text(header, "bold"), *lines])
    _print_result_count(len(summaries), limit, _("traces"))
