"""Failures that involve several parts: shards, proxies, the cascade and the metastable state."""

from devtools.dashboards.admission_and_cache import GOODPUT
from devtools.dashboards.lessons import ATTEMPTS_AND_ORDERS
from devtools.dashboards.model import Dashboard, GraphPanel, make_rate_panel
from devtools.dashboards.money import MONEY_WITHOUT_ORDER, PENDING_ORDERS, PROCESS_STATE
from devtools.dashboards.overview import ERROR_SHARE, PAYMENT_DURATION, POOL
from devtools.dashboards.payment_patterns import BREAKER_STATE, PAYMENT_QUEUE
from devtools.dashboards.promql import (
    CATALOGUE_ROUTES,
    ORDER_REQUESTS,
    PAYMENT_ATTEMPTS,
    REQUEST_DURATION,
    divide_rates,
    select_knob,
    select_percentile,
    sum_rate,
)

SHARD_ORDERS = "shop_shard_orders_total"
SHARD_ERRORS = 'shop_shard_orders_total{result="error"}'
GATEWAY_REQUESTS = 'traefik_entrypoint_requests_total{entrypoint="gateway"}'


def _select_amplification(hop: str) -> str:
    """Traefik has no counter of retries, so divide forwarded requests by received ones."""
    sent = sum_rate(f'traefik_service_requests_total{{service="{hop}@http"}}')
    received = sum_rate(f'traefik_entrypoint_requests_total{{entrypoint="{hop}"}}')
    return f"{sent} / ({received} > 0)"


DASHBOARD = Dashboard(
    "shop-compound",
    "Compound failures",
    "The cascade step by step, the metastable state, shards, the gateway and the sidecar.",
    {
        "Cascade, in order of cause and effect": [
            PAYMENT_DURATION,
            POOL,
            ERROR_SHARE,
            make_rate_panel(
                "Client retries",
                "If orders rise while catalogue requests do not, clients are repeating failed "
                "requests.",
                {
                    "orders": sum_rate(ORDER_REQUESTS),
                    "catalogue": sum_rate(f"http_requests_total{{{CATALOGUE_ROUTES}}}"),
                },
            ),
            BREAKER_STATE,
            PROCESS_STATE,
        ],
        "Metastable failure": [
            make_rate_panel(
                "Load and capacity",
                "If orders are below capacity and attempts are above it, retries alone keep "
                "payment overloaded after the trigger has ended.",
                {
                    "attempts": sum_rate(PAYMENT_ATTEMPTS),
                    "orders": sum_rate(ORDER_REQUESTS),
                    "capacity": select_knob("capacity"),
                },
            ),
            make_rate_panel(
                "Payment throughput and paid orders",
                "Payment runs at full capacity while paid orders stay near 0: every response is "
                "sent after its client has timed out.",
                {
                    "payments finished": sum_rate("payment_requests_total"),
                    "paid orders": sum_rate("shop_orders_created_total"),
                },
            ),
            PAYMENT_QUEUE,
        ],
        "Shards": [
            GraphPanel(
                "Failed orders by shard",
                "One shard of four at 100 % is only 25 % of the total, but for its buyers the "
                "shop is down.",
                "percentunit",
                {
                    "shard {{shard}}": divide_rates(SHARD_ERRORS, SHARD_ORDERS, "shard"),
                    "total": divide_rates(SHARD_ERRORS, SHARD_ORDERS),
                },
            ),
            make_rate_panel(
                "Orders by shard",
                "One series far above the others is a hot shard: it reaches its capacity while "
                "the total is below the limit.",
                {"shard {{shard}}": sum_rate(SHARD_ORDERS, "shard")},
            ),
            BREAKER_STATE,
        ],
        "Gateway and sidecar (the `gateway` profile)": [
            make_rate_panel(
                "Calls at each layer",
                "Retries multiply. Calls at payment beyond the shop's attempts come from the "
                "sidecar, and no metric of the shop shows them.",
                ATTEMPTS_AND_ORDERS.queries
                | {"calls at payment": sum_rate("payment_requests_total")},
            ),
            GraphPanel(
                "Proxy request amplification",
                "Requests forwarded per request received. Above 1 the proxy is retrying. Below 1 "
                "it is rejecting.",
                "short",
                {hop: _select_amplification(hop) for hop in ("gateway", "sidecar")},
            ),
            make_rate_panel(
                "Responses: gateway and shop",
                "A 429 or 504 that only the gateway has was sent to a buyer, but is missing from "
                "the shop's metrics.",
                {
                    "gateway {{code}}": sum_rate(GATEWAY_REQUESTS, "code"),
                    "shop {{status}}": sum_rate("http_requests_total", "status"),
                },
            ),
            GraphPanel(
                "p95 latency: gateway and shop",
                "A plateau of the gateway below the shop means that the outer timeout is shorter "
                "than the inner one: the shop completes orders whose buyers got 504.",
                "s",
                {
                    "gateway": select_percentile(
                        95, "traefik_entrypoint_request_duration_seconds", 'entrypoint="gateway"'
                    ),
                    "shop": select_percentile(95, REQUEST_DURATION),
                },
            ),
        ],
        "All patterns together": [
            GOODPUT,
            GraphPanel(
                "Services up",
                "Whether the scrape of each service succeeded. A paused service is down too.",
                "short",
                {"{{job}}": 'up{job=~"shop|payment|worker"}'},
                states={0: ("down", "red"), 1: ("up", "green")},
            ),
            MONEY_WITHOUT_ORDER,
            PENDING_ORDERS,
        ],
    },
)
