"""Tracing with the OpenTelemetry SDK, exported over OTLP."""

import re
from functools import partial
from typing import Any

from fastapi import FastAPI
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.instrumentation.fastapi import FastAPIInstrumentor
from opentelemetry.metrics import NoOpMeterProvider
from opentelemetry.propagate import set_global_textmap
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, SpanProcessor, TracerProvider
from opentelemetry.trace import NoOpTracer, NoOpTracerProvider, Span, Tracer
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from servicekit.config.common import ProcessSettings
from servicekit.telemetry.exporter import BatchExporter
from servicekit.telemetry.leaf_spans import LeafSpan

TRACES_PATH = "/v1/traces"
# `http.status_code` is added with the response.
SERVER_SPAN_ATTRIBUTES = frozenset({"http.method", "http.route"})

propagator = TraceContextTextMapPropagator()


class _SwitchableTracer(Tracer):
    """Delegates to the SDK's tracer while the `tracing_enabled` knob is on."""

    is_enabled = True
    sdk_tracer: Tracer = NoOpTracer()
    _no_op_tracer = NoOpTracer()

    def _select_tracer(self) -> Tracer:
        return self.sdk_tracer if self.is_enabled else self._no_op_tracer

    def start_span(self, *arguments: Any, **options: Any) -> Span:
        return self._select_tracer().start_span(*arguments, **options)

    def start_as_current_span(self, *arguments: Any, **options: Any) -> Any:
        return self._select_tracer().start_as_current_span(*arguments, **options)


class _ServerTracer(NoOpTracer):
    """The instrumentation's tracer. It keeps only `SERVER_SPAN_ATTRIBUTES`.

    The others repeat the service's own address, and the SDK validates and encodes each of them.
    """

    def start_span(self, *arguments: Any, **options: Any) -> Span:
        # Changed in place: the instrumentation sets this same dict on the span after starting it.
        attributes = options.pop("attributes")
        for key in attributes.keys() - SERVER_SPAN_ATTRIBUTES:
            del attributes[key]
        attributes |= _version_attributes
        return _tracer.start_span(*arguments, **options)


class _ServerTracerProvider(NoOpTracerProvider):
    def get_tracer(self, *_: Any, **__: Any) -> Tracer:
        return _ServerTracer()


class _ExportingProcessor(SpanProcessor):
    """Replaces the SDK's batch processor, whose thread would compete with the event loop."""

    def __init__(self, exporter: BatchExporter[Any]) -> None:
        self._exporter = exporter

    def on_end(self, span: ReadableSpan) -> None:
        self._exporter.add_item(span)


_tracer = _SwitchableTracer()
# On the server span as well as the resource: the embedded store searches only span attributes.
_version_attributes: dict[str, str] = {}


def configure_tracing(
    service: str, settings: ProcessSettings, version: str = ""
) -> BatchExporter[Any]:
    if version:
        _version_attributes["service.version"] = version
    # The provider reads OTEL_TRACES_SAMPLER and its argument by itself.
    provider = TracerProvider(
        resource=Resource.create({"service.name": service, **_version_attributes}),
        shutdown_on_exit=False,
    )
    exporter = LeafSpan.exporter = BatchExporter[Any](
        "spans",
        settings.otel_exporter_otlp_traces_endpoint
        or settings.otel_exporter_otlp_endpoint.rstrip("/") + TRACES_PATH,
        settings.telemetry_url.rstrip("/") + TRACES_PATH,
        "application/x-protobuf",
        partial(_encode_export_request, provider.resource),
    )
    provider.add_span_processor(_ExportingProcessor(exporter))
    _tracer.sdk_tracer = provider.get_tracer("servicekit")
    set_global_textmap(propagator)
    return exporter


def instrument_app(app: FastAPI, untraced_paths: re.Pattern[str]) -> None:
    """Give each request a server span. Metrics come from prometheus-client instead."""
    FastAPIInstrumentor.instrument_app(
        app,
        tracer_provider=_ServerTracerProvider(),
        meter_provider=NoOpMeterProvider(),
        excluded_urls=f"^https?://[^/]*(?:{untraced_paths.pattern})$",
        exclude_spans=["receive", "send"],
    )


def _encode_export_request(resource: Resource, spans: list[ReadableSpan | LeafSpan]) -> bytes:
    request = encode_spans([span for span in spans if not isinstance(span, LeafSpan)])
    resource_spans = request.resource_spans.add()
    for key, value in resource.attributes.items():
        resource_spans.resource.attributes.add(key=key).value.string_value = str(value)
    scope_spans = resource_spans.scope_spans.add()
    for span in spans:
        if isinstance(span, LeafSpan):
            span.write_to(scope_spans)
    return bytes(request.SerializeToString())


def set_tracing_enabled(is_enabled: bool) -> None:
    _tracer.is_enabled = is_enabled


def get_tracer() -> Tracer:
    return _tracer


def get_trace_id(span: Span) -> str | None:
    """Return the trace id, or None if the trace is not sampled."""
    return f"{span.get_span_context().trace_id:032x}" if span.is_recording() else None
