"""One row for each pattern that keeps charges consistent or moves work to the background."""

from devtools.dashboards.lessons import ORDER_STATUSES
from devtools.dashboards.model import Dashboard, GraphPanel, make_rate_panel
from devtools.dashboards.overview import POOL
from devtools.dashboards.payment_patterns import ORDER_LATENCY
from devtools.dashboards.promql import (
    select_knob,
    sum_rate,
)

MONEY_WITHOUT_ORDER = GraphPanel(
    "Money without an order",
    "The amount of zombie and duplicate charges that are not yet refunded. It must be 0, and "
    "without refund_enabled it never falls. `stand audit` lists the orders.",
    "short",
    {"money": "max(shop_money_without_order)"},
)
PENDING_ORDERS = GraphPanel(
    "Pending orders",
    "Accepted orders with no outcome yet. Those that remain after traffic stops are waiting for "
    "the worker, a replay or reconciliation.",
    "short",
    {"pending": "max(shop_orders_unsettled)"},
)
OLDEST_JOB_AGE = GraphPanel(
    "Age of the oldest job",
    "The queue's delay, which its depth does not show. If it rises by 1 s per second, the first "
    "job is not being processed.",
    "s",
    {"{{kind}}": "max by (kind) (shop_queue_oldest_age_seconds)"},
)
PROCESS_STATE = GraphPanel(
    "Shop process state",
    "Draining: the shop has received SIGTERM and is finishing its orders. A direct change from "
    "serving to down is a kill, or a stop between two scrapes.",
    "short",
    {"shop": 'max(shop_draining{job="shop"} + 1 or up{job="shop"})'},
    states={0: ("down", "red"), 1: ("serving", "green"), 2: ("draining", "yellow")},
)

DASHBOARD = Dashboard(
    "shop-money",
    "Patterns: money and background work",
    "Idempotency, two phases, the queue, backpressure, mail, refunds and shutdown.",
    {
        "Idempotency": [
            make_rate_panel(
                "Charges and paid orders",
                "More charges than paid orders means zombie or duplicate charges. With "
                "idempotency keys the surplus becomes replays, which charge nothing.",
                {
                    "charges": sum_rate("payment_charges_total"),
                    "replays": sum_rate("payment_replays_total"),
                    "paid orders": sum_rate("shop_orders_created_total"),
                },
            ),
            make_rate_panel(
                "Order idempotency keys",
                "Every result except a first use is a double click or a client's retry that did "
                "not create a second order.",
                {"{{result}}": sum_rate("shop_idempotency_total", "result")},
            ),
        ],
        "Payment outside the transaction": [
            POOL,
            make_rate_panel(
                "Orders accepted and settled",
                "A 202 response promises an outcome later. Every pending order must end as paid "
                "or failed.",
                {
                    "accepted, {{mode}}": sum_rate("shop_orders_pending_total", "mode"),
                    "settled {{status}}": sum_rate("shop_orders_settled_total", "status"),
                },
            ),
            PENDING_ORDERS,
        ],
        "Queue": [
            GraphPanel(
                "Queue depth",
                "It grows by arrivals minus completions. The latency of the 202 response does not "
                "change, so no request metric shows this.",
                "short",
                {"{{kind}}": "max by (kind) (shop_queue_depth)"},
            ),
            OLDEST_JOB_AGE,
            make_rate_panel(
                "Job attempts",
                "`done` is the drain rate. `retried` returns to the queue after a delay, and "
                "`dead` has run out of attempts.",
                {"{{kind}} {{result}}": sum_rate("shop_jobs_total", "kind, result")},
            ),
            GraphPanel(
                "Dead letters",
                "Jobs that are not retried until they are replayed. The order of a dead payment "
                "job stays pending.",
                "short",
                {"{{kind}}": "max by (kind) (shop_queue_dead_letters)"},
            ),
        ],
        "Backpressure": [
            GraphPanel(
                "Payment jobs and queue limit",
                "A limit on depth also limits the age of jobs. At 0 there is no limit.",
                "short",
                {
                    "queued": 'max(shop_queue_depth{kind="pay"})',
                    "queue_max": select_knob("queue_max"),
                },
            ),
            make_rate_panel(
                "Backpressure actions",
                "`rejected` is 503 `queue full`. `blocked`: the request waited for space in the "
                "queue.",
                {"{{action}}": sum_rate("shop_backpressure_total", "action")},
            ),
            OLDEST_JOB_AGE,
        ],
        "Asynchronous side effects": [
            make_rate_panel(
                "Mail",
                "`shop` sends mail inline, so slow mail adds to order latency. `worker` sends it "
                "from the queue, so slow mail shows only in the age of jobs.",
                {"{{job}} {{result}}": sum_rate("shop_mail_total", "job, result")},
            ),
            ORDER_LATENCY,
        ],
        "Compensation and reconciliation": [
            MONEY_WITHOUT_ORDER,
            GraphPanel(
                "Charges to refund",
                "The number of charges behind the money without an order. It falls by 1 with each "
                "successful refund.",
                "short",
                {"charges": "max(shop_surplus_charges)"},
            ),
            make_rate_panel(
                "Refunds",
                "A failed refund is retried, so failures delay the repair but lose no money.",
                {"{{result}}": sum_rate("shop_refunds_total", "result")},
            ),
            PENDING_ORDERS,
        ],
        "Graceful shutdown": [
            PROCESS_STATE,
            ORDER_STATUSES,
            GraphPanel(
                "Carts recovered since the start",
                "Each is an interrupted order. After a graceful shutdown there are none.",
                "short",
                {"carts": "sum(shop_carts_recovered_total)"},
            ),
        ],
    },
)
