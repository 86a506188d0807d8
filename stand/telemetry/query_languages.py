"""The LogQL and TraceQL equivalent of a filter.

The Loki and Tempo back ends run exactly these queries, and the views show them.
"""

import json

from stand.telemetry.filters import LogFilter, TraceFilter, validate_field_name
from stand.telemetry.models import HTTP_STATUS_ATTRIBUTES, ROUTE_ATTRIBUTE, STREAM_LABELS
from stand.telemetry.time_range import format_decimal, format_duration_literal


def quote_string(text: str) -> str:
    """Quote user input. Both languages use Go's string literals, which accept JSON's escapes."""
    return json.dumps(text, ensure_ascii=False)


def build_logql(log_filter: LogFilter, *, parse_json: bool = False) -> str:
    """Build a log query. `parse_json` adds the `json` stage even if no condition needs it."""
    service, level = log_filter.service, log_filter.level
    # Loki rejects a selector that can match every stream.
    selector = f"service={quote_string(service)}" if service else 'service=~".+"'
    if level:
        selector += f", level={quote_string(level)}"
    query = f"{{{selector}}}"
    if variants := log_filter.text_variants:
        query += " |= " + " or ".join(map(quote_string, variants))
    stages = _build_label_filters(log_filter)
    return " | ".join([query, "json", *stages] if stages or parse_json else [query])


def _build_label_filters(log_filter: LogFilter) -> list[str]:
    stages = []
    if status := log_filter.status:
        stages.append(f'status=~"{status[0]}.."' if "x" in status else f'status="{status}"')
    if log_filter.route:
        stages.append(f"route={quote_string(log_filter.route)}")
    stages += [f"{name}={quote_string(value)}" for name, value in log_filter.field_conditions]
    bounds = _get_duration_bounds(log_filter)
    stages += [f"duration_ms {operator} {format_decimal(bound)}" for operator, bound in bounds]
    if bounds:
        # A numeric comparison lets through the lines that it cannot parse.
        stages.append('__error__=""')
    return stages


def build_count_logql(log_filter: LogFilter, field: str, window: str = "$__range") -> str:
    """Build a metric query that counts records by `field`. `$__range` is Grafana's time range."""
    query = build_logql(log_filter, parse_json=validate_field_name(field) not in STREAM_LABELS)
    if query != build_logql(LogFilter(service=log_filter.service, level=log_filter.level)):
        # A line that is not JSON would otherwise fail the whole query.
        query += " | drop __error__, __error_details__"
    return f"sum by ({field}) (count_over_time({query} [{window}]))"


def build_traceql(trace_filter: TraceFilter) -> str:
    equalities = {
        "resource.service.name": trace_filter.service,
        "name": trace_filter.name,
        f"span.{ROUTE_ATTRIBUTE}": trace_filter.route,
    }
    conditions = [f"{key} = {quote_string(value)}" for key, value in equalities.items() if value]
    if statuses := trace_filter.status_range:
        low, high = statuses
        # In TraceQL, `&&` does not bind more tightly than `||`.
        alternatives = [
            f"span.{key} = {low}"
            if low == high
            else f"(span.{key} >= {low} && span.{key} <= {high})"
            for key in HTTP_STATUS_ATTRIBUTES
        ]
        conditions.append(f"({' || '.join(alternatives)})")
    if trace_filter.error:
        conditions.append("status = error")
    conditions += [
        f"duration {operator} {format_duration_literal(bound)}"
        for operator, bound in _get_duration_bounds(trace_filter)
    ]
    return f"{{ {' && '.join(conditions)} }}" if conditions else "{}"


def _get_duration_bounds(any_filter: LogFilter | TraceFilter) -> list[tuple[str, float]]:
    bounds = [(">=", any_filter.min_duration_ms), ("<=", any_filter.max_duration_ms)]
    return [(operator, bound) for operator, bound in bounds if bound is not None]
