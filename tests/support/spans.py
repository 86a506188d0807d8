"""Build spans for the waterfall tests."""

from stand.telemetry.models import Span


def make_span(span_id, parent_id, start_ms, end_ms, name="work", **fields):
    return Span(
        trace_id="a" * 32,
        span_id=span_id,
        parent_span_id=parent_id,
        name=name,
        service="shop",
        start_ns=start_ms * 10**6,
        end_ns=end_ms * 10**6,
        **fields,
    )
