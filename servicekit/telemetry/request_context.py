"""Lets code anywhere inside a request add to that request's log line, span and response."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from opentelemetry.trace import get_current_span


@dataclass(slots=True)
class RequestContext:
    """Mutable, unlike structlog's context variables, so that a child task can add to it too."""

    fields: dict[str, Any] = field(default_factory=dict)
    headers: list[tuple[bytes, bytes]] = field(default_factory=list)


_current_context = ContextVar[RequestContext]("request_context")


def start_request_context() -> RequestContext:
    context = RequestContext()
    _current_context.set(context)
    return context


def bind_log_fields(**fields: Any) -> None:
    """Add fields to the line that is logged when the request ends."""
    if context := _current_context.get(None):
        context.fields.update(fields)


def record_event(name: str, **fields: Any) -> None:
    """Record a decision as fields of the log line and as an event of the current span."""
    bind_log_fields(**fields)
    get_current_span().add_event(name, fields)


def add_response_header(name: str, value: str) -> None:
    if context := _current_context.get(None):
        context.headers.append((name.lower().encode(), value.encode()))
