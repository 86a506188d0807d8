"""Conversion of OTLP protobuf messages into `Span`."""

from collections.abc import Iterable
from typing import Any

from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.trace.v1 import trace_pb2

from stand.telemetry.models import Span, SpanEvent, SpanLink, SpanStatus

_KINDS = dict(enumerate(("unspecified", "internal", "server", "client", "producer", "consumer")))
_STATUSES: dict[int, SpanStatus] = {1: "ok", 2: "error"}


def decode_value(value: AnyValue) -> Any:
    match value.WhichOneof("value"):
        case None:
            return None
        case "array_value":
            return [decode_value(item) for item in value.array_value.values]
        case "kvlist_value":
            return decode_attributes(value.kvlist_value.values)
        case "bytes_value":
            return value.bytes_value.hex()
        case scalar_field:
            return getattr(value, scalar_field)


def decode_attributes(attributes: Iterable[KeyValue]) -> dict[str, Any]:
    return {attribute.key: decode_value(attribute.value) for attribute in attributes}


def get_service_name(resource_spans: trace_pb2.ResourceSpans) -> str:
    attributes = decode_attributes(resource_spans.resource.attributes)
    return str(attributes.get("service.name", "unknown_service"))


def decode_span(span: trace_pb2.Span, service: str) -> Span:
    return Span(
        trace_id=span.trace_id.hex().zfill(32),
        span_id=span.span_id.hex(),
        parent_span_id=span.parent_span_id.hex() or None,
        name=span.name,
        service=service,
        kind=_KINDS.get(span.kind, "unspecified"),
        start_ns=span.start_time_unix_nano,
        # The wall clock can step back during a span.
        end_ns=max(span.start_time_unix_nano, span.end_time_unix_nano),
        status=_STATUSES.get(span.status.code, "unset"),
        status_message=span.status.message,
        attributes=decode_attributes(span.attributes),
        events=tuple(
            SpanEvent(event.time_unix_nano, event.name, decode_attributes(event.attributes))
            for event in span.events
        ),
        links=tuple(SpanLink(link.trace_id.hex(), link.span_id.hex()) for link in span.links),
    )


def decode_traces_data(body: bytes) -> list[Span]:
    spans = []
    for resource_spans in trace_pb2.TracesData.FromString(body).resource_spans:
        service = get_service_name(resource_spans)
        for scope_spans in resource_spans.scope_spans:
            spans += [decode_span(span, service) for span in scope_spans.spans]
    return spans
