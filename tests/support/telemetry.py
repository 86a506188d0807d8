"""An HTTP server that replaces Tempo and Loki, and stores what the services export."""

import gzip
import json
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Status

from tests.support.spelling import check_spelling


@dataclass(frozen=True)
class Span:
    service: str
    name: str
    trace_id: str
    span_id: str
    parent_id: str
    start: float
    seconds: float
    error: bool
    attributes: dict
    events: list  # (name, attributes)
    links: list  # trace ids


def _decode_attributes(pairs):
    return {p.key: getattr(p.value, p.value.WhichOneof("value") or "string_value") for p in pairs}


def _decode_spans(body):
    for source in ExportTraceServiceRequest.FromString(body).resource_spans:
        for span in (span for scope in source.scope_spans for span in scope.spans):
            yield Span(
                service=_decode_attributes(source.resource.attributes)["service.name"],
                name=span.name,
                trace_id=span.trace_id.hex(),
                span_id=span.span_id.hex(),
                parent_id=span.parent_span_id.hex(),
                start=span.start_time_unix_nano / 1e9,
                seconds=(span.end_time_unix_nano - span.start_time_unix_nano) / 1e9,
                error=span.status.code == Status.STATUS_CODE_ERROR,
                attributes=_decode_attributes(span.attributes),
                events=[
                    (event.name, _decode_attributes(event.attributes)) for event in span.events
                ],
                links=[link.trace_id.hex() for link in span.links],
            )


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def read_chunks(self):
        """Traefik sends its spans without Content-Length."""
        while size := int(self.rfile.readline(), 16):
            yield self.rfile.read(size + 2)[:-2]
        self.rfile.readline()

    def do_POST(self):
        length = self.headers["Content-Length"]
        body = self.rfile.read(int(length)) if length else b"".join(self.read_chunks())
        if self.headers["Content-Encoding"] == "gzip":
            body = gzip.decompress(body)
        known = self.path in self.server.bodies
        if known:
            self.server.bodies[self.path].append(body)
        self.send_response(200 if known else 404)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


class Telemetry(ThreadingHTTPServer):
    """Bodies are decoded only when a test asks, so that a drill's load costs little here."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.clear()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A killed service resets its connection."""

    def clear(self):
        """Also excludes earlier spans and lines that have not been exported yet."""
        self._since_ns = time.time_ns()
        self.bodies = {"/v1/traces": [], "/loki/api/v1/push": []}

    def get_spans(self, **fields):
        """The spans with these `Span` fields, oldest first: `get_spans(name="POST")`."""
        unknown = fields.keys() - Span.__annotations__.keys()
        assert not unknown, f"unknown span field {unknown}"
        spans = [span for body in self.bodies["/v1/traces"] for span in _decode_spans(body)]
        spans = [span for span in spans if span.start >= self._since_ns / 1e9]
        for field in fields.keys() & {"name", "service"}:
            check_spelling(f"span {field}", fields[field], {getattr(span, field) for span in spans})
        spans = [span for span in spans if fields.items() <= vars(span).items()]
        return sorted(spans, key=lambda span: span.start)

    def get_log_lines(self, **labels):
        """The lines, as text, of the streams with these labels: `get_log_lines(service="shop")`."""
        for label, value in labels.items():
            check_spelling("stream label", label, ())
            check_spelling(label, value, ())
        return [
            entry[1]
            for body in self.bodies["/loki/api/v1/push"]
            for stream in json.loads(body)["streams"]
            if labels.items() <= stream["stream"].items()
            for entry in stream["values"]
            if int(entry[0]) >= self._since_ns
        ]
