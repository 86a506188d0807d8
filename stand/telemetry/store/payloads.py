"""Decoding of the request bodies of Loki's push API and of OTLP over HTTP."""

import base64
import gzip
import io
import json
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
from google.protobuf import json_format
from google.protobuf.message import DecodeError
from opentelemetry.proto.trace.v1 import trace_pb2
from starlette.exceptions import HTTPException

from stand.telemetry.models import (
    HTTP_STATUS_ATTRIBUTES,
    ROUTE_ATTRIBUTE,
    format_field_value,
    parse_log_fields,
)
from stand.telemetry.otlp import decode_value, get_service_name
from stand.telemetry.store.text_index import build_document, get_status_class
from stand.telemetry.time_range import NS_PER_MS

MAX_BODY_BYTES = 4 * 1024 * 1024  # before and after decompression
JSON_TYPE = "application/json"
PROTOBUF_TYPE = "application/x-protobuf"


class PayloadError(HTTPException):
    """The request is rejected as a whole."""

    def __init__(self, detail: str, status: int = 400) -> None:
        super().__init__(status, detail)


class LogRow(NamedTuple):
    series: tuple[str, str, str, str]  # the columns of `log_series`
    time_ns: int
    duration_ms: float | None
    line: str
    document: str  # for the full-text index

    @property
    def size_bytes(self) -> int:
        return len(self.line.encode())


class SpanRow(NamedTuple):
    series: tuple[str, str, str, int, bool]  # the columns of `span_series`
    time_ns: int
    duration_ms: float
    trace_id: bytes
    otlp: bytes
    linked_trace_ids: list[bytes]

    @property
    def size_bytes(self) -> int:
        return len(self.otlp)


class _LokiEntry(msgspec.Struct, array_like=True):
    """A third item, the structured metadata, is accepted and not stored."""

    time_ns: int
    line: str


class _LokiStream(msgspec.Struct):
    stream: dict[str, str]
    values: list[_LokiEntry]


class _LokiPush(msgspec.Struct):
    streams: list[_LokiStream]


def decompress_body(body: bytes, content_encoding: str) -> bytes:
    if content_encoding in ("", "identity"):
        return body
    if content_encoding != "gzip":
        raise PayloadError(f"Content-Encoding must be gzip, got {content_encoding!r:.60}", 415)
    try:
        body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_BODY_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise PayloadError(f"body is not valid gzip: {error}") from None
    if len(body) > MAX_BODY_BYTES:
        raise PayloadError(f"body must be at most {MAX_BODY_BYTES} bytes after decompression", 413)
    return body


def decode_logs(body: bytes, content_type: str) -> Iterator[LogRow]:
    if content_type != JSON_TYPE:
        raise PayloadError(f"Content-Type must be {JSON_TYPE}, got {content_type!r:.60}", 415)
    try:
        push = msgspec.json.decode(body, type=_LokiPush, strict=False)  # times are strings
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise PayloadError(f"body is not a valid Loki push: {error!s:.200}") from None
    for item in push.streams:
        service = item.stream.get("service") or "unknown_service"
        for entry in item.values:
            yield _build_log_row(service, item.stream.get("level", ""), entry.time_ns, entry.line)


def _build_log_row(service: str, level: str, time_ns: int, line: str) -> LogRow:
    fields = {name: format_field_value(value) for name, value in parse_log_fields(line).items()}
    status, route = fields.get("status", ""), fields.get("route", "")
    # As in Loki, a stream label takes precedence over a field with the same name.
    fields |= {"service": service, "level": level, "status class": get_status_class(status)}
    try:
        duration_ms = float(fields["duration_ms"])
    except (KeyError, ValueError):
        duration_ms = None
    document = build_document(line, fields.items())
    return LogRow((service, level, status, route), time_ns, duration_ms, line, document)


def decode_spans(body: bytes, content_type: str) -> Iterator[SpanRow]:
    for resource_spans in _parse_otlp(body, content_type).resource_spans:
        service = get_service_name(resource_spans)
        for scope_spans in resource_spans.scope_spans:
            for span in scope_spans.spans:
                yield _build_span_row(service, span)


def _parse_otlp(body: bytes, content_type: str) -> trace_pb2.TracesData:
    """`TracesData` has the same wire format as `ExportTraceServiceRequest`."""
    try:
        if content_type == PROTOBUF_TYPE:
            return trace_pb2.TracesData.FromString(body)
        if content_type == JSON_TYPE:
            document = {**json.loads(body, object_hook=_encode_ids_as_base64)}
            return json_format.ParseDict(document, trace_pb2.TracesData(), True)
    except (DecodeError, json_format.ParseError, ValueError, TypeError, RecursionError) as error:
        raise PayloadError(f"body is not a valid OTLP trace export: {error!s:.200}") from None
    raise PayloadError(
        f"Content-Type must be {PROTOBUF_TYPE} or {JSON_TYPE}, got {content_type!r:.60}", 415
    )


def _encode_ids_as_base64(item: dict[str, Any]) -> dict[str, Any]:
    """OTLP's JSON has hexadecimal ids, where protobuf's JSON mapping expects base64."""
    for key in item.keys() & {"traceId", "spanId", "parentSpanId"}:
        item[key] = base64.b64encode(bytes.fromhex(item[key])).decode()
    return item


def _build_span_row(service: str, span: trace_pb2.Span) -> SpanRow:
    trace_id, start_ns = span.trace_id, span.start_time_unix_nano
    if len(trace_id) != 16 or len(span.span_id) != 8:
        raise PayloadError(
            f"trace_id must be 16 bytes and span_id 8, got {len(trace_id)} and {len(span.span_id)}"
        )
    route, http_status = "", 0
    for attribute in span.attributes:
        if (key := attribute.key) == ROUTE_ATTRIBUTE:
            route = format_field_value(decode_value(attribute.value))
        elif key in HTTP_STATUS_ATTRIBUTES:
            http_status = http_status or attribute.value.int_value
    is_error = span.status.code == trace_pb2.Status.STATUS_CODE_ERROR
    return SpanRow(
        (service, span.name, route, http_status, is_error),
        start_ns,
        max(0, span.end_time_unix_nano - start_ns) / NS_PER_MS,
        trace_id,
        span.SerializeToString(),
        [link.trace_id for link in span.links],
    )
