"""URLs that open a time range in Grafana if it runs, else in the console."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from urllib.parse import quote, urlencode

from stand.telemetry.filters import LogFilter, TraceFilter
from stand.telemetry.models import TraceOrder
from stand.telemetry.query_languages import build_logql, build_traceql
from stand.telemetry.time_range import NS_PER_MS, TimeRange


@dataclass(frozen=True)
class Links:
    """`Links(time_range)` gives the console's relative URLs. `time_range` replaces a filter's."""

    time_range: TimeRange
    console_url: str = ""
    grafana_url: str | None = None  # None if Grafana is not running
    # Grafana cannot query the embedded store, so it shows a signal only if its back end runs.
    has_loki: bool = False
    has_tempo: bool = False

    def get_dashboard_url(self, uid: str = "shop-overview") -> str:
        uid = quote(uid, safe="")
        if self.grafana_url:
            return f"{self.grafana_url}/d/{uid}?{urlencode(self._get_grafana_range())}"
        return self._build_console_url(f"/dashboards/{uid}", self.time_range.to_params())

    def get_logs_url(self, log_filter: LogFilter | None = None) -> str:
        log_filter = replace(log_filter or LogFilter(), time_range=self.time_range)
        if self.grafana_url and self.has_loki:
            return self._build_explore_url("loki", [{"expr": build_logql(log_filter)}])
        return self._build_console_url("/logs", log_filter.to_params())

    def get_traces_url(
        self, trace_filter: TraceFilter | None = None, order: TraceOrder = "newest"
    ) -> str:
        trace_filter = replace(trace_filter or TraceFilter(), time_range=self.time_range)
        if self.grafana_url and self.has_tempo:
            return self._build_tempo_url(build_traceql(trace_filter))
        order_params = [] if order == "newest" else [("order", order)]
        return self._build_console_url("/traces", trace_filter.to_params() + order_params)

    def get_trace_url(self, trace_id: str) -> str:
        if self.grafana_url and self.has_tempo:
            return self._build_tempo_url(trace_id)
        return self._build_console_url(f"/traces/{quote(trace_id, safe='')}")

    def get_graph_url(self, *queries: str) -> str:
        """Link to a graph of PromQL queries."""
        if self.grafana_url:
            return self._build_explore_url("prometheus", [{"expr": query} for query in queries])
        params = [("expr", query) for query in queries]
        return self._build_console_url("/graph", params + self.time_range.to_params())

    def get_alerts_url(self) -> str:
        if self.grafana_url:
            return f"{self.grafana_url}/alerting/list"
        return self._build_console_url("/alerts")

    def _build_console_url(self, path: str, params: Sequence[tuple[str, str]] = ()) -> str:
        return self.console_url + path + (f"?{urlencode(params)}" if params else "")

    def _get_grafana_range(self) -> dict[str, str]:
        start_ns, end_ns = self.time_range.resolve_ns()
        return {"from": str(start_ns // NS_PER_MS), "to": str(end_ns // NS_PER_MS)}

    def _build_tempo_url(self, query: str) -> str:
        return self._build_explore_url("tempo", [{"queryType": "traceql", "query": query}])

    def _build_explore_url(self, source: str, queries: list[dict[str, str]]) -> str:
        datasource = {"type": source, "uid": source}
        pane = {
            "datasource": source,
            "queries": [
                {"refId": chr(ord("A") + index), "datasource": datasource, **query}
                for index, query in enumerate(queries)
            ],
            "range": self._get_grafana_range(),
        }
        panes = quote(json.dumps({"a": pane}, separators=(",", ":")), safe="")
        return f"{self.grafana_url}/explore?schemaVersion=1&panes={panes}"
