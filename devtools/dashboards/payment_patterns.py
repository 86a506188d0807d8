"""One row for each pattern around the call to payment."""

from devtools.dashboards.lessons import (
    ATTEMPT_RESULTS,
    ATTEMPTS_AND_ORDERS,
    ATTEMPTS_PER_ORDER,
    ORDER_AND_CATALOGUE_LATENCY,
    ORDER_STATUSES,
    ZOMBIE_PAYMENTS,
)
from devtools.dashboards.model import Dashboard, GraphPanel, make_rate_panel
from devtools.dashboards.overview import POOL
from devtools.dashboards.promql import (
    ORDER_ROUTE,
    PAYMENT_ATTEMPTS,
    REQUEST_DURATION,
    select_knob,
    select_percentile,
    select_percentiles,
    sum_rate,
)

ORDER_LATENCY = GraphPanel(
    "Order latency",
    "Includes every attempt and backoff delay. With order_deadline it cannot exceed that value.",
    "s",
    select_percentiles(REQUEST_DURATION, ORDER_ROUTE),
)
RETRY_OUTCOMES = make_rate_panel(
    "Retry outcomes",
    "`after_retry` succeeded only because of a retry, and is an early warning when it grows. "
    "`exhausted` failed on every attempt. `permanent` was not retried, because a decline would be "
    "repeated.",
    {"{{outcome}}": sum_rate("shop_retry_outcomes_total", "outcome")},
)
PAYMENT_QUEUE = GraphPanel(
    "Payment queue depth",
    "Calls waiting for a slot under `capacity`, including those whose client has disconnected. "
    "Depth divided by capacity is the wait time; once that exceeds the timeout, all of payment's "
    "work is wasted.",
    "short",
    {"waiting": "sum(payment_queue_depth)"},
)
BREAKER_STATE = GraphPanel(
    "Circuit breaker state",
    "Open: no call is sent. Half open: a probe or a ramp tests whether payment has recovered. "
    "Orders keep failing for up to breaker_open_seconds after the repair.",
    "short",
    {"shard {{shard}}": "max by (shard) (shop_breaker_state)"},
    states={0: ("closed", "green"), 1: ("open", "red"), 2: ("half open", "yellow")},
)

DASHBOARD = Dashboard(
    "shop-calling-payment",
    "Patterns: calling payment",
    "Retries, backoff, budget, outbound limit, deadline, adaptive timeout, breaker and bulkhead.",
    {
        "Retry only transient errors": [
            RETRY_OUTCOMES,
            make_rate_panel(
                "Payment responses by status",
                "A retry may succeed after 500, but not after 402. With retry_on=any each decline "
                "is counted once for every attempt.",
                {"{{status}}": sum_rate("payment_requests_total", "status")},
            ),
            ATTEMPTS_PER_ORDER,
        ],
        "Backoff and jitter": [
            GraphPanel(
                "Backoff delay",
                "Empty without backoff. Jitter lowers the median and spreads the percentiles.",
                "s",
                select_percentiles("shop_retry_pause_seconds"),
            ),
            ATTEMPTS_AND_ORDERS,
            ORDER_LATENCY,
        ],
        "Retry budget": [
            make_rate_panel(
                "Retries denied",
                "Each is an order that failed early, so that payment got no extra call. While "
                "this is above 0, attempts per order stay near 1 + retry_budget.",
                {"denied": sum_rate("shop_retry_budget_exhausted_total")},
            ),
            ATTEMPTS_PER_ORDER,
        ],
        "Outbound limit": [
            make_rate_panel(
                "Attempts, rate limit and capacity",
                "Attempts should level off at the shop's limit, below the provider's capacity. A "
                "limit of 0 is off.",
                {
                    "attempts": sum_rate(PAYMENT_ATTEMPTS),
                    "payment_rate_limit": select_knob("payment_rate_limit"),
                    "capacity": select_knob("capacity"),
                },
            ),
            make_rate_panel(
                "Outbound limit decisions",
                "`throttled`: the shop returned 503 instead of queueing at payment. "
                "`failed_open`: Redis was unavailable, so the attempt was sent without a limit.",
                {"{{result}}": sum_rate("shop_outbound_limit_total", "result")},
            ),
            PAYMENT_QUEUE,
        ],
        "Deadline": [
            ORDER_LATENCY,
            make_rate_panel(
                "Expired deadlines",
                "Without deadline_propagation only the shop stops, and payment still charges. "
                "With it both stop, and there are no zombie payments.",
                {
                    "orders expired": sum_rate("shop_deadline_exceeded_total"),
                    "payments expired": sum_rate("payment_expired_total"),
                },
            ),
            ZOMBIE_PAYMENTS,
        ],
        "Adaptive timeout": [
            GraphPanel(
                "Adaptive timeout and attempt p95",
                "The timeout stays above the p95, rises after a lasting slowdown and falls after "
                "recovery. At 0 it is off.",
                "s",
                {
                    "timeout": "max(shop_adaptive_timeout_seconds)",
                    "attempt p95": select_percentile(95, "shop_payment_duration_seconds"),
                },
            ),
            ATTEMPT_RESULTS,
        ],
        "Circuit breaker": [
            BREAKER_STATE,
            make_rate_panel(
                "Calls sent and rejected",
                "When the breaker opens, attempts fall to 0 and rejections rise. Repeated "
                "openings are failed probes.",
                {
                    "attempts sent": sum_rate(PAYMENT_ATTEMPTS),
                    "rejected": sum_rate("shop_breaker_refused_total"),
                    "openings": sum_rate("shop_breaker_opened_total"),
                },
            ),
            ORDER_STATUSES,
        ],
        "Bulkhead": [
            GraphPanel(
                "Bulkhead slots in use",
                "A compartment that stays at its size is full. `vip` can have free slots when "
                "`shared` has none.",
                "short",
                {
                    "{{compartment}}": "sum by (compartment) (shop_bulkhead_in_use)",
                    "bulkhead_orders": select_knob("bulkhead_orders"),
                },
            ),
            make_rate_panel(
                "Bulkhead rejections",
                "The cost of the bulkhead: these orders fail immediately, so that connections "
                "remain for the catalogue.",
                {"bulkhead full": sum_rate("shop_bulkhead_refused_total")},
            ),
            POOL,
            ORDER_AND_CATALOGUE_LATENCY,
        ],
    },
)
