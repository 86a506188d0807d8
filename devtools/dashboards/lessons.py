"""The lessons' graphs: retry storm, timeout plateau, zombie payments, pool queue and cache."""

from devtools.dashboards.model import Dashboard, GraphPanel, make_rate_panel
from devtools.dashboards.overview import PAYMENT_DURATION, POOL, POOL_WAIT
from devtools.dashboards.promql import (
    CATALOGUE_ROUTES,
    ORDER_REQUESTS,
    ORDER_ROUTE,
    PAYMENT_ATTEMPTS,
    REQUEST_DURATION,
    divide_rates,
    select_percentile,
    sum_rate,
)

ATTEMPTS_AND_ORDERS = make_rate_panel(
    "Payment attempts and orders",
    "The two rates are equal on a healthy stand. If attempts rise and orders do not, the extra "
    "load on payment is the shop's own retries.",
    {"payment attempts": sum_rate(PAYMENT_ATTEMPTS), "orders": sum_rate(ORDER_REQUESTS)},
)
ATTEMPTS_PER_ORDER = GraphPanel(
    "Attempts per order",
    "1 is healthy, and the maximum is payment_retries + 1. Above 2 is a retry storm. Below 1, "
    "orders are rejected before they reach payment.",
    "short",
    {"attempts per order": f"{sum_rate(PAYMENT_ATTEMPTS)} / ({sum_rate(ORDER_REQUESTS)} > 0)"},
)
ATTEMPT_RESULTS = make_rate_panel(
    "Attempts by result",
    "`error`: payment returned a failure. `timeout`: the shop stopped waiting, and does not know "
    "whether the buyer was charged.",
    {"{{result}}": sum_rate(PAYMENT_ATTEMPTS, "result")},
)
ORDER_STATUSES = make_rate_panel(
    "Orders by status",
    "201: paid. 202: accepted and pending. 402: declined. 502: payment failed. 504: payment timed "
    "out. 503: rejected by the shop.",
    {"{{status}}": sum_rate(ORDER_REQUESTS, "status")},
)
ZOMBIE_PAYMENTS = make_rate_panel(
    "Zombie payments",
    "Payment completes a charge even after the shop has timed out. The difference between the "
    "series is successful payments that have no order.",
    {
        "successful payments": sum_rate('payment_requests_total{status="200"}'),
        "paid orders": sum_rate("shop_orders_created_total"),
    },
)
ORDER_AND_CATALOGUE_LATENCY = GraphPanel(
    "p95 latency: orders and catalogue",
    "The catalogue never calls payment. If its latency rises with that of orders, it is waiting "
    "for the connections that orders hold.",
    "s",
    {
        "orders": select_percentile(95, REQUEST_DURATION, ORDER_ROUTE),
        "catalogue": select_percentile(95, REQUEST_DURATION, CATALOGUE_ROUTES),
    },
)
HIT_RATIO = GraphPanel(
    "Cache hit ratio",
    "The share of cache reads that are hits; empty while the cache is off. It falls at a cold "
    "start and recovers as popular products are cached again.",
    "percentunit",
    {
        "hit ratio": divide_rates(
            'shop_cache_requests_total{result="hit"}', "shop_cache_requests_total"
        )
    },
)
CARD_READS = make_rate_panel(
    "Product card requests and database reads",
    "The difference is the load that the cache absorbs. The database must handle all of it when "
    "the cache is lost.",
    {
        "card requests": sum_rate('http_requests_total{route="/api/products/{id}"}'),
        "database reads": sum_rate('shop_db_statements_total{kind="card"}'),
    },
)
HITS_AND_MISSES = make_rate_panel(
    "Cache hits and misses",
    "Peaks of misses, one cache_ttl apart, are keys that were stored together and expire together.",
    {"{{result}}": sum_rate("shop_cache_requests_total", "result")},
)

DASHBOARD = Dashboard(
    "shop-payment-cache",
    "Payment and cache",
    "The retry storm, the timeout plateau, zombie payments, the pool's queue and the hit ratio.",
    {
        "Retry storm": [ATTEMPTS_AND_ORDERS, ATTEMPTS_PER_ORDER, ATTEMPT_RESULTS],
        "Timeout plateau and zombie payments": [
            PAYMENT_DURATION,
            GraphPanel(
                "Payment p95: client and server",
                "The series are equal until the timeout caps the shop's. Payment's own series "
                "shows the real duration.",
                "s",
                {
                    "shop (client)": select_percentile(95, "shop_payment_duration_seconds"),
                    "payment (server)": select_percentile(95, "payment_duration_seconds"),
                },
            ),
            ZOMBIE_PAYMENTS,
            ORDER_STATUSES,
        ],
        "Pool queue": [POOL, POOL_WAIT, ORDER_AND_CATALOGUE_LATENCY],
        "Cache": [HIT_RATIO, HITS_AND_MISSES, CARD_READS],
    },
)
