"""Redis's own statistics, which the worker exports."""

from devtools.dashboards.lessons import HITS_AND_MISSES
from devtools.dashboards.model import Dashboard, GraphPanel, make_rate_panel
from devtools.dashboards.promql import sum_rate

DURATION = "redis_commands_duration_seconds_total"
BULK_DELETIONS = 'redis_commands_total{cmd=~"flushall|flushdb|unlink"}'

DASHBOARD = Dashboard(
    "shop-redis",
    "Redis",
    "Memory, commands, keys and clients of Redis.",
    {
        "Memory": [
            GraphPanel(
                "Memory and its limit",
                "At maxmemory Redis evicts keys or rejects writes, as maxmemory-policy says. A "
                "limit of 0 is no limit.",
                "bytes",
                {
                    "used": "max(redis_memory_used_bytes)",
                    "maxmemory": "max(redis_memory_max_bytes)",
                },
            ),
            make_rate_panel(
                "Rejected writes and evictions",
                "Both mean that Redis is full. An evicted key may be a buyer's session or cart.",
                {
                    "rejected writes": sum_rate('redis_errors_total{err="OOM"}'),
                    "evicted keys": sum_rate("redis_evicted_keys_total"),
                },
            ),
            GraphPanel(
                "Keys",
                "A key without a TTL stays until it is deleted. `stand redis-cli --bigkeys` finds "
                "the largest ones.",
                "short",
                {"all keys": "sum(redis_db_keys)", "with a TTL": "sum(redis_db_keys_expiring)"},
            ),
        ],
        "Commands": [
            make_rate_panel(
                "Calls by command",
                "The commands of all clients. Those inside a script are counted too.",
                {"{{cmd}}": f"topk(4, {sum_rate('redis_commands_total', 'cmd')} > 0)"},
            ),
            GraphPanel(
                "Time by command",
                "Redis executes one command at a time, so near 100 % every client waits.",
                "percentunit",
                {
                    "{{cmd}}": f"topk(1, {sum_rate(DURATION, 'cmd')})",
                    "all commands": sum_rate(DURATION),
                },
            ),
            make_rate_panel(
                "Slow commands",
                "Commands over 10 ms. `stand redis-cli SLOWLOG GET` shows them with their clients.",
                {"slow log entries": sum_rate("redis_slowlog_entries_total")},
            ),
        ],
        "Clients and the cache": [
            GraphPanel(
                "Clients",
                "`stand redis-cli CLIENT LIST` shows the name, user and last command of each.",
                "short",
                {"connections": "max(redis_connected_clients)"},
            ),
            HITS_AND_MISSES,
            make_rate_panel(
                "Flushes and bulk deletions",
                "The shop sends none of these by itself. Compare them with the misses.",
                {"{{cmd}}": sum_rate(BULK_DELETIONS, "cmd")},
            ),
        ],
    },
)
