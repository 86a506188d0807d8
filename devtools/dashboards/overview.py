"""The home dashboard: rate, errors and duration, then the shop's resources."""

from devtools.dashboards.model import Dashboard, GraphPanel, LogsPanel, make_rate_panel
from devtools.dashboards.promql import (
    REQUEST_DURATION,
    divide_rates,
    select_percentile,
    select_percentiles,
    sum_rate,
)

ROUTE_LEGEND = "{{method}} {{route}}"

ERROR_SHARE = GraphPanel(
    "5xx share by route",
    "The share of each route's requests that end in 5xx. If routes that never call payment fail "
    "together with it, they share a resource: look at the pool.",
    "percentunit",
    {
        ROUTE_LEGEND: divide_rates(
            'http_requests_total{status=~"5.."}', "http_requests_total", "method, route"
        )
    },
)
IN_PROGRESS = GraphPanel(
    "Requests in progress",
    "Arrival rate times duration (Little's law). If it rises while the arrival rate is constant, "
    "requests have become slower.",
    "short",
    {"in progress": "sum(http_requests_in_progress)"},
)
POOL = GraphPanel(
    "Database pool",
    "Open connections, free connections, and requests queued for one. With no free connection and "
    "a queue, every route that uses the database waits in that queue.",
    "short",
    {
        "size": "sum(shop_db_pool_size)",
        "free": "sum(shop_db_pool_available)",
        "waiting": "sum(shop_db_pool_waiting)",
    },
)
POOL_WAIT = GraphPanel(
    "Connection wait time",
    "Near 0 on a healthy pool. A plateau at db_pool_timeout means that requests time out with 503.",
    "s",
    select_percentiles("shop_db_connection_wait_seconds"),
)
PAYMENT_DURATION = GraphPanel(
    "Payment attempt latency at the shop",
    "The duration of one attempt, not of one order. If all three percentiles form one plateau, it "
    "is the timeout: payment is slower than that by an unknown amount.",
    "s",
    select_percentiles("shop_payment_duration_seconds"),
)


def _make_latency_panel(rank: int, description: str) -> GraphPanel:
    query = select_percentile(rank, REQUEST_DURATION, by="method, route")
    return GraphPanel(f"p{rank} latency by route", description, "s", {ROUTE_LEGEND: query})


DASHBOARD = Dashboard(
    "shop-overview",
    "Shop overview",
    "Rate, errors and duration by route, the pool, the objectives and the processes.",
    {
        "Traffic and errors": [
            make_rate_panel(
                "Request rate by route",
                "Requests are counted when they finish, so a dip under constant load means that "
                "they are blocked, not that fewer arrive.",
                {ROUTE_LEGEND: sum_rate("http_requests_total", "method, route")},
            ),
            ERROR_SHARE,
            make_rate_panel(
                "Responses by status",
                "502: payment failed. 504: payment timed out. 503: the shop rejected the request, "
                "and the log field `error` gives the cause. 429: one client exceeded its rate "
                "limit.",
                {"{{status}}": sum_rate("http_requests_total", "status")},
            ),
        ],
        "Latency": [
            _make_latency_panel(50, "The median. When it rises, most requests are affected."),
            _make_latency_panel(95, "5 % of requests are slower. Each exemplar links to a trace."),
            _make_latency_panel(99, "Tail latency, which rises first. It is noisy at low rates."),
        ],
        "Saturation": [IN_PROGRESS, POOL, POOL_WAIT],
        "Payment and processes": [
            PAYMENT_DURATION,
            GraphPanel(
                "CPU",
                "100 % is one core, the most that one worker process can use. High latency at low "
                "CPU usage means that the shop is waiting for a dependency.",
                "percentunit",
                {
                    "{{job}}": sum_rate(
                        'process_cpu_seconds_total{job=~"shop|payment|worker"}', "job"
                    )
                },
            ),
            GraphPanel(
                "Memory",
                "Resident memory is constant after warm-up. If it grows with each request and "
                "never falls, there is a leak.",
                "bytes",
                {"{{job}}": 'process_resident_memory_bytes{job=~"shop|payment|worker"}'},
            ),
        ],
        "Objectives": [
            GraphPanel(
                "Error budget burn rate",
                "The share of bad requests divided by the budget: 1 % for 5xx, 5 % for catalogue "
                "requests over 300 ms. At 1 the budget lasts 30 days. The fast burn alerts fire "
                "when both windows are above 14.4.",
                "short",
                {
                    "errors, 5 min": "sli:http_error_ratio:rate5m / 0.01",
                    "errors, 1 h": "sli:http_error_ratio:rate1h / 0.01",
                    "latency, 5 min": "sli:catalog_slow_ratio:rate5m / 0.05",
                    "latency, 1 h": "sli:catalog_slow_ratio:rate1h / 0.05",
                },
            ),
            GraphPanel(
                "Alerts",
                "Pending: the condition is true, but not yet for the alert's `for` duration. Each "
                "alert has a section in docs/runbook.md.",
                "short",
                {"{{alertname}} {{alertstate}}": "count by (alertname, alertstate) (ALERTS)"},
            ),
            GraphPanel(
                "Logs and spans delivered",
                "The services drop telemetry instead of blocking on it. While `dropped` is above "
                "0, logs and traces are incomplete.",
                "cps",
                {
                    "{{signal}} sent": sum_rate("telemetry_sent_total", "signal"),
                    "{{signal}} dropped": sum_rate("telemetry_dropped_total", "signal"),
                },
            ),
        ],
        "Logs": [
            LogsPanel(
                "Failed and slow requests",
                "Requests that ended in 5xx or took over 1 s. Expand a line to open its trace.",
                '{service=~"shop|payment|worker", level=~"ERROR|WARNING"}',
            )
        ],
    },
)
