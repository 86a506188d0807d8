"""PostgreSQL's own view: sessions, locks, scans and limits."""

from devtools.dashboards.model import Dashboard, GraphPanel
from devtools.dashboards.overview import POOL
from devtools.dashboards.promql import sum_rate

SHOP_TABLES = '{table=~"categories|products|users|orders|order_items"}'

DASHBOARD = Dashboard(
    "shop-postgres",
    "PostgreSQL",
    "Connections, locks, scans and limits, from the server's statistics. The worker exports them.",
    {
        "Connections": [
            GraphPanel(
                "Connections by application",
                "Near max_connections a new connection fails, while the open ones keep working.",
                "short",
                {
                    "{{application}}": "sum by (application) (shop_postgres_connections)",
                    "max_connections": "max(shop_postgres_max_connections)",
                },
            ),
            GraphPanel(
                "Connections by state",
                "`idle in transaction` holds locks and does no work. An order is in this state "
                "while it waits for payment.",
                "short",
                {"{{state}}": "sum by (state) (shop_postgres_connections)"},
            ),
            POOL,
        ],
        "Transactions and locks": [
            GraphPanel(
                "Oldest transaction",
                "A line that rises by 1 s per second is one transaction that does not end. It "
                "keeps its locks, and its snapshot can hold back VACUUM.",
                "s",
                {"{{application}}": "max by (application) (shop_postgres_transaction_age_seconds)"},
            ),
            GraphPanel(
                "Sessions waiting for a lock",
                "These are the victims. In psql, pg_blocking_pids(pid) names who blocks each.",
                "short",
                {"{{application}}": "sum by (application) (shop_postgres_blocked_sessions)"},
            ),
            GraphPanel(
                "Requested locks",
                "`transactionid` is a wait for a row. A waiting AccessExclusiveLock on a table "
                "blocks every later statement on it.",
                "short",
                {"{{object}} {{mode}}": "sum by (object, mode) (shop_postgres_lock_waits)"},
            ),
            GraphPanel(
                "Deadlocks per second",
                "Each aborts one transaction. `stand logs postgres` shows both statements.",
                "short",
                {"deadlocks": sum_rate("shop_postgres_deadlocks_total")},
            ),
        ],
        "Work on the tables": [
            GraphPanel(
                "Rows scanned per second",
                "Rows read without an index. The order history always scans `orders`, and a "
                "search scans `products`.",
                "short",
                {"{{table}}": sum_rate(f"shop_postgres_scanned_rows_total{SHOP_TABLES}", "table")},
            ),
            GraphPanel(
                "Pages read per second",
                "More pages for the same traffic mean a worse plan or a bloated table.",
                "short",
                {"{{table}}": sum_rate(f"shop_postgres_page_reads_total{SHOP_TABLES}", "table")},
            ),
            GraphPanel(
                "Dead rows",
                "Each update leaves one. Autovacuum removes them about once a minute, unless a "
                "transaction is older than they are.",
                "short",
                {"{{table}}": f"max by (table) (shop_postgres_dead_rows{SHOP_TABLES})"},
            ),
        ],
        "Limits and errors": [
            GraphPanel(
                "Sequence usage",
                "At 100 % every insert into the sequence's table fails.",
                "percentunit",
                {"{{sequence}}": "max by (sequence) (shop_postgres_sequence_used_ratio)"},
            ),
            GraphPanel(
                "Server state",
                "A read-only server serves the catalogue and rejects every order.",
                "short",
                {"postgres": "max(shop_postgres_up * (1 + shop_postgres_read_only))"},
                states={
                    0: ("unreachable", "red"),
                    1: ("writable", "green"),
                    2: ("read-only", "yellow"),
                },
            ),
            GraphPanel(
                "Database errors per second",
                "As the shop and the worker see them. The log field `storage_error` has the "
                "server's message.",
                "short",
                {"{{kind}}": sum_rate('shop_storage_errors_total{server="postgres"}', "kind")},
            ),
        ],
    },
)
