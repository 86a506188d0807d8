"""A client for Prometheus's HTTP API: instant queries, range queries and alerts."""

import math
import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from stand.external_messages import translate_external
from stand.i18n import _
from stand.telemetry.endpoint import Endpoint, QueryParams
from stand.telemetry.errors import QueryError
from stand.telemetry.time_range import TimeRange

_TEMPLATE_ACTION = re.compile(r"\{\{[^{}$]*\$(?:labels\.)?(\w+)[^{}]*\}\}")
MIN_STEP_SECONDS = 2  # the scrape interval
MAX_POINT_COUNT = 300
MAX_QUERY_LENGTH = 5000


@dataclass(frozen=True)
class Series:
    labels: dict[str, str]
    points: list[tuple[float, float]]  # (Unix seconds, value); a value may be NaN or infinite

    @property
    def display_name(self) -> str:
        """The series as PromQL writes it: `name{label="value"}`."""
        pairs = [f'{key}="{value}"' for key, value in self.labels.items() if key != "__name__"]
        name = self.labels.get("__name__", "")
        return f"{name}{{{', '.join(pairs)}}}" if pairs or not name else name


@dataclass(frozen=True, kw_only=True)
class Alert:
    name: str
    state: Literal["pending", "firing"]
    severity: str
    summary: str
    active_since_seconds: float  # Unix time at which the condition became true
    value: str  # of the rule's expression, as Prometheus formats it
    labels: dict[str, str]  # without `alertname` and `severity`
    annotations: dict[str, str]
    expression: str
    for_seconds: float  # how long the condition must hold before the alert fires


def choose_step_seconds(time_range: TimeRange) -> int:
    start, end = time_range.resolve_seconds()
    return max(MIN_STEP_SECONDS, math.ceil((end - start) / MAX_POINT_COUNT))


class PrometheusClient:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint

    async def query_instant(self, query: str, at_seconds: float | None = None) -> list[Series]:
        """Evaluate PromQL now, or at a Unix time. A scalar is a series without labels."""
        params = [] if at_seconds is None else [("time", at_seconds)]
        return await self._run_query("query", query, params)

    async def query_range(
        self, query: str, time_range: TimeRange, step_seconds: float | None = None
    ) -> list[Series]:
        """Evaluate PromQL at each step. The default step gives about `MAX_POINT_COUNT` points."""
        start, end = time_range.resolve_seconds()
        step = step_seconds or choose_step_seconds(time_range)
        # An aligned start keeps the points of a graph unchanged from one refresh to the next.
        params = [("start", start - start % step), ("end", end), ("step", step)]
        return await self._run_query("query_range", query, params)

    async def list_metric_names(self) -> list[str]:
        return list((await self._endpoint.get_json("/api/v1/label/__name__/values"))["data"])

    async def list_alerts(self) -> list[Alert]:
        """Return the active alerts: firing before pending, then by name."""
        body = await self._endpoint.get_json("/api/v1/rules", [("type", "alert")])
        alerts = [
            _parse_alert(rule, alert)
            for group in body["data"]["groups"]
            for rule in group["rules"]
            for alert in rule.get("alerts") or ()
        ]
        return sorted(alerts, key=lambda alert: (alert.state, alert.name, str(alert.labels)))

    async def _run_query(self, path: str, query: str, params: QueryParams) -> list[Series]:
        if not 1 <= len(query.strip()) <= MAX_QUERY_LENGTH:
            raise QueryError(
                _(
                    "query must be PromQL of 1 to {max_query_length} characters, got {length}",
                    max_query_length=MAX_QUERY_LENGTH,
                    length=len(query.strip()),
                )
            )
        try:
            body = await self._endpoint.get_json(f"/api/v1/{path}", [("query", query), *params])
        except QueryError as error:
            raise QueryError(_("query {query!r:.200}: {error}", query=query, error=error)) from None
        result_type, result = body["data"]["resultType"], body["data"]["result"]
        if result_type == "string":
            raise QueryError(
                _("query {query!r:.200} must return numbers, got a string", query=query)
            )
        if result_type == "scalar":
            result = [{"metric": {}, "value": result}]
        return parse_series(result)


def parse_series(result: list[dict[str, Any]]) -> list[Series]:
    """Parse a vector or a matrix. Loki's metric queries use the same format."""
    return [
        Series(
            item["metric"],
            [(float(time), float(value)) for time, value in item.get("values") or [item["value"]]],
        )
        for item in result
    ]


def convert_annotation_template(template: str) -> str:
    """Make a rule's annotation a message: `{{ $labels.job }}` becomes `{job}`."""
    return _TEMPLATE_ACTION.sub(lambda action: f"{{{action[1]}}}", template)


def _parse_alert(rule: dict[str, Any], alert: dict[str, Any]) -> Alert:
    labels, templates = dict(alert["labels"]), rule.get("annotations") or {}
    annotations = {
        name: translate_external(text, [convert_annotation_template(templates.get(name, ""))])
        for name, text in (alert.get("annotations") or {}).items()
    }
    return Alert(
        name=labels.pop("alertname"),
        state=alert["state"],
        severity=labels.pop("severity", ""),
        summary=annotations.get("summary", ""),
        active_since_seconds=datetime.fromisoformat(alert["activeAt"]).timestamp(),
        value=alert["value"],
        labels=labels,
        annotations=annotations,
        expression=rule["query"],
        for_seconds=rule["duration"],
    )
