"""Inspect the orders, jobs and charges of a stand, and wait until its audit balances."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import asyncpg

from servicekit.config.shared_file import SharedFile
from tests.support import wait_until

REPAIR_KNOBS = {"idempotency_enabled": True, "refund_enabled": True, "reconcile_seconds": 0.5}
DISCREPANCIES = (
    "duplicate_charges",
    "money_without_order",
    "orders_without_money",
    "pending_orders",
    "stock_unaccounted",
)


def with_idempotency_key(text):
    """`buyer.place_order(**with_idempotency_key("a"))`"""
    return {"headers": {"Idempotency-Key": text}}


class AuditHelper:
    """Covers only the orders that are created after this object."""

    def __init__(self, stand):
        self.stand = stand
        self.executor = ThreadPoolExecutor(32)
        self.last_order_before = stand.shop.get("/admin/lab/mark").json()["last_order"]

    def set_knobs(self, **knobs):
        """Call `stand.set_knobs`, then wait until the worker has the new values."""
        self.stand.set_knobs(**knobs)
        self.wait_for_worker_knobs()

    def wait_for_worker_knobs(self):
        knobs = self.stand.shop.get("/admin/knobs").json()
        start, expected = (
            {knob["key"]: knob[part] for knob in knobs} for part in ("start", "value")
        )
        worker_knobs = SharedFile(
            self.stand.runtime.launchers["worker"].working_directory / "run/worker-knobs.json"
        )
        wait_until(lambda: start | json.loads(worker_knobs.read_text()).get("live", {}) == expected)

    def start_order(self, buyer, product_id=1, **request):
        """Check out in the background. Returns a future of the response."""
        buyer.add_item(product_id).raise_for_status()
        return self.executor.submit(buyer.post, "/api/orders", **request)

    def wait_for_log_line(self, service="shop", **fields):
        """The first log line with these fields, once it is written."""
        return wait_until(lambda: self.stand.get_logs(service, **fields))[0]

    def wait_for_span_event(self, name, **attributes):
        """Wait for a span with this event."""
        get_spans = self.stand.telemetry.get_spans
        wait_until(lambda: any((name, attributes) in span.events for span in get_spans()))

    def list_payment_order_ids(self):
        """The order id of each finished /pay call, without late calls from earlier tests."""
        ids = [line.get("order_id", 0) for line in self.stand.get_logs("payment", route="/pay")]
        return [id for id in ids if id > self.last_order_before]

    def get_worker_metric(self, metric, **labels):
        return self.stand.get_metric(metric, "worker", **labels)

    def get_report(self):
        response = self.stand.shop.get(
            "/admin/lab/audit", params={"after_order": self.last_order_before}
        )
        assert response.status_code == 200, response.text
        return response.json()

    def get_discrepancies(self):
        report = self.get_report()
        return {name: report[name]["count"] for name in DISCREPANCIES if report[name]["count"]}

    def wait_until_balanced(self, seconds=30):
        """Wait until the audit balances, and return the number of paid orders."""

        def get_balanced_report():
            report = self.get_report()
            assert report["balanced"], report
            return report

        report = wait_until(get_balanced_report, seconds, pause=0.1)
        for part in ("count", "amount"):
            assert report["paid_orders"][part] == report["net_charges"][part], report
        return report["paid_orders"]["count"]

    def get_order_statuses(self):
        """Each order's status, by id."""
        query = "SELECT id, status FROM orders WHERE id > $1 ORDER BY id"
        return dict(map(tuple, self.stand.run_sql(query, self.last_order_before)))

    def wait_for_order_status(self, order_id, status):
        wait_until(lambda: self.get_order_statuses().get(order_id) == status)

    def get_ledger_counts(self, order_id):
        """Return the order's (charge count, refund count) at the payment stub."""
        report = self.stand.payment.get(f"/admin/ledger/{order_id}").json()
        return report["charges"], report["refunds"]

    def get_stock(self, product_id):
        return self.stand.run_sql("SELECT stock FROM products WHERE id = $1", product_id)[0][0]

    def list_job_statuses(self):
        """The status of each job in the queue."""
        return [
            row[0] for row in self.stand.run_sql("SELECT status::text FROM pgqueuer ORDER BY id")
        ]

    def list_dead_letters(self):
        return self.stand.shop.get("/admin/lab/dead-letters").json()

    def count_lock_waiters(self):
        return self.stand.run_sql("SELECT count(*) FROM pg_locks WHERE NOT granted")[0][0]

    @contextmanager
    def hold_locks(self, statement, final_statement="ROLLBACK"):
        """Keep this statement's locks, as a student's open transaction would."""
        with asyncio.Runner() as runner:
            connection = runner.run(asyncpg.connect(self.stand.database_url))
            try:
                runner.run(connection.execute(f"BEGIN; {statement}"))
                yield
                runner.run(connection.execute(final_statement))
            finally:
                runner.run(connection.close())
