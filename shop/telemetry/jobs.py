"""A unit of background work gets the same telemetry as a request: a trace and one log line."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from opentelemetry.context import Context
from opentelemetry.trace import Link, SpanKind, get_current_span

from servicekit.telemetry.logs import log
from servicekit.telemetry.request_context import start_request_context
from servicekit.telemetry.traces import get_trace_id, get_tracer, propagator


@contextmanager
def trace_job(
    name: str, order_id: int | None, trace_headers: Mapping[str, object] | None = None
) -> Iterator[None]:
    """Start a new trace, because the work may run much later, linked to `trace_headers`."""
    carrier = {key: str(value) for key, value in (trace_headers or {}).items()}
    origin = get_current_span(propagator.extract(carrier)).get_span_context()
    context, started_at = start_request_context(), time.perf_counter()
    if origin.is_valid:
        context.fields["order_trace_id"] = f"{origin.trace_id:032x}"
    with get_tracer().start_as_current_span(
        name,
        context=Context(),
        kind=SpanKind.CONSUMER,
        attributes={} if order_id is None else {"order.id": order_id},
        links=[Link(origin)] if origin.is_valid else [],
        record_exception=False,
    ) as span:
        try:
            yield
        except Exception as error:
            context.fields["error"] = str(error)
            raise
        finally:
            write_line = log.warning if "error" in context.fields else log.info
            write_line(
                name,
                order_id=order_id,
                duration_ms=round((time.perf_counter() - started_at) * 1000, 2),
                trace_id=get_trace_id(span),
                **context.fields,
            )
