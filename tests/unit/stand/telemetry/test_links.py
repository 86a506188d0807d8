"""Links open Grafana only where Grafana can show the signal."""

import json
from urllib.parse import parse_qs, parse_qsl, urlsplit

from stand.telemetry.filters import LogFilter
from stand.telemetry.links import Links
from stand.telemetry.time_range import TimeRange

RANGE = TimeRange.from_seconds(1_799_400_000, 1_799_400_060.5)
CONSOLE, GRAFANA = "http://127.0.0.1:8002", "http://127.0.0.1:3000"


def list_urls(links):
    return [
        links.get_logs_url(),
        links.get_traces_url(),
        links.get_trace_url("ab" * 16),
        links.get_graph_url("up"),
        links.get_dashboard_url("shop-money"),
        links.get_alerts_url(),
    ]


def test_without_grafana_every_link_opens_the_console():
    urls = list_urls(Links(RANGE, CONSOLE, has_loki=True, has_tempo=True))
    paths = ["logs", "traces", f"traces/{'ab' * 16}", "graph", "dashboards/shop-money", "alerts"]
    assert [url.partition("?")[0] for url in urls] == [f"{CONSOLE}/{path}" for path in paths]


def test_signal_in_the_embedded_store_opens_the_console_even_with_grafana():
    urls = list_urls(Links(RANGE, CONSOLE, GRAFANA, has_loki=True))
    assert [url.startswith(GRAFANA) for url in urls] == [True, False, False, True, True, True]


def test_link_carries_the_filter_and_the_range():
    log_filter = LogFilter(request_id='a&b="c"#', time_range=RANGE)
    console_query = urlsplit(Links(RANGE).get_logs_url(log_filter)).query
    assert LogFilter.from_params(parse_qsl(console_query)) == log_filter

    grafana_query = urlsplit(Links(RANGE, CONSOLE, GRAFANA, True).get_logs_url(log_filter)).query
    [pane] = json.loads(parse_qs(grafana_query)["panes"][0]).values()
    assert pane["range"] == {"from": "1799400000000", "to": "1799400060500"}
    assert pane["queries"][0]["expr"].endswith(r'| json | request_id="a&b=\"c\"#"')
