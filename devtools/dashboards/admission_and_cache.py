"""One row for each admission control pattern and each cache pattern."""

from devtools.dashboards.lessons import CARD_READS, HIT_RATIO, HITS_AND_MISSES
from devtools.dashboards.model import Dashboard, GraphPanel, make_rate_panel
from devtools.dashboards.overview import ERROR_SHARE, POOL, POOL_WAIT
from devtools.dashboards.promql import (
    select_percentiles,
    sum_rate,
)

GOODPUT = make_rate_panel(
    "Throughput and goodput",
    "Goodput is the 2xx rate. Under overload it should stay near capacity; if it falls as load "
    "rises, the shop is working on requests that will fail.",
    {
        "all responses": sum_rate("http_requests_total"),
        "2xx": sum_rate('http_requests_total{status=~"2.."}'),
    },
)

DASHBOARD = Dashboard(
    "shop-door-cache",
    "Patterns: admission control and cache",
    "Rate limit, fail fast, shedding, waiting room, single flight, warm-up and stale cards.",
    {
        "Rate limit": [
            make_rate_panel(
                "Allowed requests by class",
                "Each client is capped at its class's limit, so a class is capped at that limit "
                "times its active clients.",
                {"{{class}}": sum_rate('shop_rate_limit_total{result="allowed"}', "class")},
            ),
            make_rate_panel(
                "Limited requests by class",
                "`limited` is a 429, and should occur only in the class that sends too much. "
                "`failed_open`: Redis was unavailable, so no limit applied.",
                {
                    "{{class}} {{result}}": sum_rate(
                        'shop_rate_limit_total{result!="allowed"}', "class, result"
                    )
                },
            ),
        ],
        "Fail fast": [
            make_rate_panel(
                "Fail-fast rejections",
                "503 `database busy`, within milliseconds. The pool's queue is bounded by "
                "db_pool_max_waiting, which also bounds the wait time.",
                {"database busy": sum_rate("shop_fail_fast_total")},
            ),
            POOL,
            POOL_WAIT,
        ],
        "Load shedding": [
            make_rate_panel(
                "Shed requests by priority",
                "The catalogue is shed first and checkout last. If checkout is shed, no lower "
                "priority is left.",
                {"{{priority}}": sum_rate("shop_shed_total", "priority")},
            ),
            GraphPanel(
                "Requests in flight and limit",
                "An adaptive limit forms a sawtooth: it rises by 1 while requests are fast and "
                "falls by 10 % when they are slow. At 0 it is off.",
                "short",
                {"in flight": "sum(http_requests_in_progress)", "limit": "sum(shop_shed_limit)"},
            ),
            GOODPUT,
        ],
        "Waiting room": [
            GraphPanel(
                "Waiting room queue length",
                "It grows while buyers arrive faster than waiting_room_rate, even at a constant "
                "arrival rate. Length divided by that rate is the wait time.",
                "short",
                {"queued buyers": "max(shop_waiting_room_line)"},
            ),
            make_rate_panel(
                "Waiting room decisions",
                "`waiting` counts every request of a buyer who is in the queue.",
                {"{{result}}": sum_rate("shop_waiting_room_total", "result")},
            ),
        ],
        "Hit ratio, stale price and cold start": [HIT_RATIO, CARD_READS],
        "Stampede": [
            make_rate_panel(
                "Misses and database reads",
                "Without single flight each miss is a database read. With it most misses join a "
                "read that is in progress.",
                {
                    "misses": sum_rate('shop_cache_requests_total{result="miss"}'),
                    "joined reads": sum_rate("shop_single_flight_joined_total"),
                    "database reads": sum_rate('shop_db_statements_total{kind="card"}'),
                },
            ),
            POOL,
        ],
        "TTL jitter and warm-up": [
            HITS_AND_MISSES,
            make_rate_panel(
                "Cache warm-up",
                "Product cards loaded after each start or flush, which replaces a burst of misses.",
                {"warmed": sum_rate("shop_cache_warmed_total")},
            ),
        ],
        "Stale on error": [
            make_rate_panel(
                "Stale cards served",
                "Responses with status 200 that hide a database failure, so the 5xx share does "
                "not show it.",
                {"stale": sum_rate("shop_cache_stale_age_seconds_count")},
            ),
            GraphPanel(
                "Age of stale cards",
                "The age of the price and stock that a buyer sees. It grows while the database is "
                "unavailable.",
                "s",
                select_percentiles("shop_cache_stale_age_seconds"),
            ),
            ERROR_SHARE,
        ],
    },
)
