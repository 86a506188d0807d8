"""Seeded log lines and spans in the shape that the shop, payment and worker send."""

import json
import random
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from typing import Any

import msgspec
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status, TracesData

from stand.telemetry.models import LogRecord
from stand.telemetry.time_range import NS_PER_MS, NS_PER_SECOND

BATCH_SIZE = 256  # as in the services' exporter
LOGS_PATH, SPANS_PATH = "/loki/api/v1/push", "/v1/traces"
CONTENT_TYPES = {LOGS_PATH: "application/json", SPANS_PATH: "application/x-protobuf"}
SCRAPER_USER_ID = 7

# (method, route, number of statements): weight
_REQUESTS = {
    ("GET", "/api/products", 2): 30,
    ("GET", "/api/products/{id}", 1): 35,
    ("POST", "/api/cart/items", 2): 15,
    ("POST", "/api/orders", 8): 12,
    ("GET", "/api/orders", 21): 8,
}
_STATEMENT = "SELECT id, name, price, stock FROM products WHERE id = $1"


@cache
def _get_span_template(name: str, kind: Span.SpanKind.ValueType, **attributes: str | int) -> Span:
    span = Span(name=name, kind=kind)
    for key, value in attributes.items():
        target = span.attributes.add(key=key.replace("_", ".", 1)).value
        setattr(target, "int_value" if isinstance(value, int) else "string_value", value)
    return span


class TrafficGenerator:
    """Accumulates `records` and `spans` until `take_requests` encodes them."""

    def __init__(self, seed: int = 1) -> None:
        self._random = random.Random(seed)
        self._order_id = 0
        self.records: list[LogRecord] = []
        self.spans: list[tuple[str, Span]] = []  # (service, span)

    def add_request(self, start_ns: int, *, is_traced: bool = True) -> str:
        """Add the telemetry of one request, and return its trace id."""
        rng = self._random
        [(method, route, statement_count)] = rng.choices(list(_REQUESTS), list(_REQUESTS.values()))
        is_order = (method, route) == ("POST", "/api/orders")
        status = 201 if method == "POST" else 200
        fields: dict[str, Any] = {
            "user_id": SCRAPER_USER_ID if rng.random() < 0.2 else rng.randint(1, 1000),
            "client": "127.0.0.1",
        }
        duration_ns = round(rng.lognormvariate(2, 1) * NS_PER_MS)
        if is_order and rng.random() < 0.1:
            status, duration_ns = 504, duration_ns + 4 * NS_PER_SECOND
            fields["error"] = "payment timeout"
        elif rng.random() < 0.002:
            status, fields["error"] = 503, "database pool timeout"
        if is_order:
            self._order_id += 1
            fields["order_id"] = self._order_id
        trace_id = rng.randbytes(16)
        request = (start_ns, duration_ns, trace_id, is_traced)
        root = self._add_server_request("shop", method, route, status, fields, *request)
        if root is not None:
            pool = _get_span_template("db.pool.getconn", Span.SPAN_KIND_INTERNAL)
            query = _get_span_template(
                "SELECT", Span.SPAN_KIND_CLIENT, db_system="postgresql", db_statement=_STATEMENT
            )
            step_ns = duration_ns // (statement_count + 2)
            for index, template in enumerate([pool, *[query] * statement_count]):
                self._add_span("shop", template, root, start_ns + index * step_ns + 1000, step_ns)
        if is_order:
            self._add_order_steps(root, status, *request)
        return trace_id.hex()

    def take_requests(self) -> Iterator[tuple[str, bytes]]:
        """Yield (path, body) for everything accumulated, in batches of one service."""
        records, spans, self.records, self.spans = self.records, self.spans, [], []
        for service in ("shop", "payment", "worker"):
            own_records = [record for record in records if record.service == service]
            for start in range(0, len(own_records), BATCH_SIZE):
                yield LOGS_PATH, encode_records(own_records[start : start + BATCH_SIZE])
            own_spans = [span for owner, span in spans if owner == service]
            for start in range(0, len(own_spans), BATCH_SIZE):
                yield SPANS_PATH, encode_spans(service, own_spans[start : start + BATCH_SIZE])

    def _add_order_steps(
        self,
        root: Span | None,
        status: int,
        start_ns: int,
        duration_ns: int,
        trace_id: bytes,
        is_traced: bool,
    ) -> None:
        """Add the payment attempts, and the worker's job for an order that timed out."""
        is_timeout = status == 504
        attempt_count = 4 if is_timeout else 1
        attempt_ns = duration_ns // (attempt_count + 1)
        call = _get_span_template("POST", Span.SPAN_KIND_CLIENT, http_url="http://payment:8001/pay")
        order = {"order_id": self._order_id}
        for attempt in range(attempt_count):
            attempt_start_ns = start_ns + attempt * attempt_ns + 2000
            pay_ns = attempt_ns * 3 + attempt if is_timeout else attempt_ns // 2
            payment = (attempt_start_ns + 1000, pay_ns, trace_id, is_traced)
            server = self._add_server_request("payment", "POST", "/pay", 200, order, *payment)
            if root is not None and server is not None:
                client = self._add_span("shop", call, root, attempt_start_ns, attempt_ns)
                server.parent_span_id = client.span_id
                if is_timeout:
                    client.status.code, client.status.message = Status.STATUS_CODE_ERROR, "timeout"
        if root is not None and is_timeout:
            root.events.add(name="retries exhausted", time_unix_nano=start_ns + duration_ns)
            template = _get_span_template("reconcile", Span.SPAN_KIND_CONSUMER)
            job = self._add_span(
                "worker", template, None, start_ns + duration_ns, attempt_ns // 100
            )
            job.links.add(trace_id=trace_id, span_id=root.span_id)
            fields = {"msg": "reconcile", **order, "trace_id": job.trace_id.hex()}
            self._add_record("worker", "INFO", job.end_time_unix_nano, fields)

    def _add_server_request(
        self,
        service: str,
        method: str,
        route: str,
        status: int,
        extra_fields: dict[str, Any],
        start_ns: int,
        duration_ns: int,
        trace_id: bytes,
        is_traced: bool,
    ) -> Span | None:
        fields = {
            "msg": "request",
            "method": method,
            "route": route,
            "path": route.replace("{id}", str(self._random.randint(1, 10_000))),
            "status": status,
            "duration_ms": round(duration_ns / NS_PER_MS, 2),
            "request_id": self._random.randbytes(16).hex(),
            "trace_id": trace_id.hex(),
        }
        level = "ERROR" if status >= 500 else "WARNING" if duration_ns > NS_PER_SECOND else "INFO"
        self._add_record(service, level, start_ns + duration_ns, fields | extra_fields)
        if not is_traced:
            return None
        attributes: dict[str, Any] = {"http_method": method, "http_route": route}
        template = _get_span_template(
            f"{method} {route}", Span.SPAN_KIND_SERVER, **attributes, http_status_code=status
        )
        span = self._add_span(service, template, None, start_ns, duration_ns)
        span.trace_id = trace_id
        if status >= 500:
            span.status.code, span.status.message = Status.STATUS_CODE_ERROR, extra_fields["error"]
        return span

    def _add_record(self, service: str, level: str, time_ns: int, fields: dict[str, Any]) -> None:
        moment = datetime.fromtimestamp(time_ns / NS_PER_SECOND, UTC)
        line = json.dumps({"ts": moment.isoformat("T", "milliseconds"), "level": level, **fields})
        self.records.append(LogRecord(time_ns, service, level, line))

    def _add_span(
        self, service: str, template: Span, parent: Span | None, start_ns: int, duration_ns: int
    ) -> Span:
        span = Span(
            trace_id=self._random.randbytes(16) if parent is None else parent.trace_id,
            span_id=self._random.randbytes(8),
            parent_span_id=b"" if parent is None else parent.span_id,
            start_time_unix_nano=start_ns,
            end_time_unix_nano=start_ns + duration_ns,
        )
        span.MergeFrom(template)
        self.spans.append((service, span))
        return span


def encode_records(records: list[LogRecord]) -> bytes:
    values = defaultdict(list)
    for record in records:
        values[record.service, record.level].append((str(record.time_ns), record.line))
    streams = [
        {"stream": {"service": service, "level": level}, "values": entries}
        for (service, level), entries in values.items()
    ]
    return msgspec.json.encode({"streams": streams})


def encode_spans(service: str, spans: list[Span]) -> bytes:
    data = TracesData()
    resource_spans = data.resource_spans.add()
    resource_spans.resource.attributes.add(key="service.name").value.string_value = service
    resource_spans.scope_spans.add().spans.extend(spans)
    return data.SerializeToString()
