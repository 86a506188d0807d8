"""Seeded logs and traces, with the filters that every back end must answer in the same way."""

import json
import time
from collections import defaultdict

from devtools.telemetry_benchmark.traffic import TrafficGenerator
from stand.telemetry.filters import LogFilter, TraceFilter
from stand.telemetry.models import LogRecord
from stand.telemetry.otlp import decode_span
from stand.telemetry.results import assemble_trace

SECOND = 10**9
HOSTILE_TEXT = "\"} |= `x` \\ ' OR 1=1 -- %_* [red]x[/red] <b> \x1b[2J\r\n\u202e $__range"
UNUSUAL_LINES = [
    "plain text, not JSON: a request",
    "[1, 2]",
    json.dumps({"msg": "ошибка оплаты 😀", "path": "/товар", "cached": True, "error": None}),
    json.dumps({"msg": "ошибка без экранирования"}, ensure_ascii=False),
    json.dumps({"msg": HOSTILE_TEXT, "request_id": HOSTILE_TEXT, "duration_ms": "soon"}),
    json.dumps({"msg": "other labels", "service": "payment", "level": "ERROR", "ratio": 0.1 + 0.2}),
]


class Sample:
    """Requests spread over `duration_seconds`, the last of which ended before now."""

    def __init__(self, request_count, duration_seconds=100):
        traffic = TrafficGenerator()
        self.start_ns = time.time_ns() - (duration_seconds + 10) * SECOND
        self.duration_seconds = duration_seconds
        self.records, self.requests, spans = [], [], defaultdict(list)
        self.unusual_records = [
            LogRecord(self.start_ns + SECOND + index, "shop", "INFO", line)
            for index, line in enumerate(UNUSUAL_LINES)
        ]
        traffic.records += self.unusual_records
        for index in range(request_count):
            traffic.add_request(self.start_ns + index * duration_seconds * SECOND // request_count)
            if index % 50 == 49 or index == request_count - 1:
                self.records += traffic.records
                for service, span in traffic.spans:
                    spans[span.trace_id.hex()].append(decode_span(span, service))
                self.requests += traffic.take_requests()
        self.records.sort(key=lambda record: -record.time_ns)
        self._fields = list(map(_format_fields, self.records))
        self.traces = {trace_id: assemble_trace(items) for trace_id, items in spans.items()}

    def list_log_filters(self):
        order = next(record for record in self.records if record.fields.get("status") == 504)
        texts = ("request", "Request", "payment timeout", "absent", "ошибка", "😀", "!", "JS", "e")
        fields = ("user_id=7", "user_id=0", "cached=true", "error=null", "path=/товар")
        fields += ("service=payment", "status=504", "ratio=0.30000000000000004")
        cases = [
            *self._list_shared_cases(),
            *({"level": level} for level in ("error", "INFO", "DEBUG")),
            *({"request_id": text} for text in (order.fields["request_id"], HOSTILE_TEXT, "none")),
            *({"trace_id": trace_id} for trace_id in (order.trace_id, "ab" * 16)),
            *({"text": text} for text in (*texts, HOSTILE_TEXT, '"status": 504', "\\u001b")),
            *({"field": field} for field in fields),
            {"text": "/api/orders", "status": "5xx", "route": "/api/orders", "level": "ERROR"},
            {"text": "/api", "service": "shop", "min_duration": "20ms", "field": "method=GET"},
            {"text": "request", **self._get_middle_range()},
        ]
        return [LogFilter.from_params(params) for params in cases]

    def list_trace_filters(self):
        cases = [
            *self._list_shared_cases(),
            *({"name": name} for name in ("SELECT", "reconcile", HOSTILE_TEXT)),
            {"error": "1"},
            {"error": "1", "name": "POST", "min_duration": "800ms"},
            {"error": "1", "service": "payment"},
        ]
        return [TraceFilter.from_params(params) for params in cases]

    def select_records(self, log_filter):
        """The meaning of a log filter, written without an index or SQL."""
        names = ("service", "level", "route", "request_id", "trace_id")
        equalities = [*((name, getattr(log_filter, name)) for name in names), *log_filter.fields]
        start_ns, end_ns = log_filter.time_range.resolve_ns()
        low, high, text = log_filter.min_duration_ms, log_filter.max_duration_ms, log_filter.text
        escaped = "".join(char if char.isascii() else json.dumps(char)[1:-1] for char in text)
        return [
            record
            for record, fields in zip(self.records, self._fields, strict=True)
            if start_ns <= record.time_ns < end_ns
            and all(fields.get(name) == value for name, value in equalities if value)
            and fields.get("status", "").startswith(log_filter.status.rstrip("x"))
            and (text in record.line or escaped in record.line)
            and (low is None or (record.duration_ms is not None and record.duration_ms >= low))
            and (high is None or (record.duration_ms is not None and record.duration_ms <= high))
        ]

    def list_newest_trace_ids(self, trace_filter):
        start_ns, end_ns = trace_filter.time_range.resolve_ns()
        matches = [
            (span.start_ns, span.trace_id)
            for spans in self.traces.values()
            for span in spans
            if start_ns <= span.start_ns < end_ns and trace_filter.matches_span(span)
        ]
        return list(dict.fromkeys(trace_id for _, trace_id in sorted(matches, reverse=True)))

    def _list_shared_cases(self):
        return [
            {},
            self._get_middle_range(),
            {"since": "2h", "until": "1h"},
            *({"service": service} for service in ("shop", "payment", "worker", HOSTILE_TEXT)),
            *({"status": status} for status in ("201", "2xx", "5xx", "418")),
            *({"route": route} for route in ("/api/products", "/api/products/{id}", "/absent")),
            *({"min_duration": duration} for duration in ("12.5ms", "4s", "1h")),
            {"max_duration": "2ms"},
            {"min_duration": "5ms", "max_duration": "6ms"},
            {"service": "shop", "route": "/api/orders", "status": "504", "min_duration": "1s"},
        ]

    def _get_middle_range(self):
        start, third = self.start_ns / SECOND, self.duration_seconds / 3
        return {"since": f"{start + third:.3f}", "until": f"{start + 2 * third:.3f}"}


def _format_fields(record):
    return {
        name: value if isinstance(value, str) else json.dumps(value)
        for name, value in record.to_json().items()
        if value is not None
    }
