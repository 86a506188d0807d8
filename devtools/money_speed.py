"""Measure the checkout and reconciliation figures of docs/performance.md on a temporary stand.

python -m devtools.money_speed [modes] [queue] [history]
"""

import asyncio
import sqlite3
import statistics
import sys
import time
from contextlib import closing
from typing import Any

from stand.client import StandClient
from stand.load.run import run_load
from stand.load.stream import Stream
from tests.support import Stand, run_stand, wait_until

LOAD_SECONDS = 20
NEW_ORDER_COUNT = 1000
ADDED_ORDER_COUNT = 1_800_000


def run_streams(stand: Stand, seconds: float, **streams: Stream) -> dict[str, dict[str, Any]]:
    summary = asyncio.run(run_load(StandClient.of(stand.folder), streams, seconds, seed=1))
    for shortfall in summary.shortfalls:
        print(f"  the generator fell short: {shortfall}")
    return summary.routes


def make_order_stream(rate: float, visits: int | None = None) -> Stream:
    return Stream(scenario="checkout", rate=rate, visits=visits)


def measure_checkout_modes(stand: Stand) -> None:
    """Payment at 2 s and a pool of 5."""
    for mode, rate in (("in_transaction", 4), ("two_phase", 100)):
        stand.set_knobs(delay_ms=2000, checkout_mode=mode)
        readers = Stream(scenario="product", rate=20)
        routes = run_streams(stand, LOAD_SECONDS, buyers=make_order_stream(rate), readers=readers)
        order, card = routes["order"], routes["product"]
        print(
            f"{mode}, {rate} orders a second offered: {order['goodput']} paid a second;"
            f" {order['outcomes']}; successful order p95 {order['p95_ms']} ms;"
            f" catalogue p95 {card['p95_ms']} ms"
        )


def measure_queue_latency(stand: Stand) -> None:
    """Orders far enough apart that the worker is idle when each arrives."""
    stand.set_knobs(checkout_mode="queue")
    order = run_streams(stand, LOAD_SECONDS, buyers=make_order_stream(4))["order"]
    print(f"queue: {order['outcomes']}; p50 {order['p50_ms']} ms, p95 {order['p95_ms']} ms")
    waits = [line["waited_ms"] for line in stand.get_logs("worker", msg="job pay")]
    print(
        "from the order's BEGIN to the worker taking its job:"
        f" p50 {statistics.median(waits):.1f} ms, longest {max(waits):.1f} ms"
    )


def measure_history_growth(stand: Stand) -> None:
    """The same new work, before and after the stored orders and charges have grown."""
    stand.set_knobs(
        checkout_mode="two_phase", lose_reply_rate=1, payment_timeout=1, payment_retries=0
    )
    _reconcile_and_audit(stand)
    store_more_history(stand)
    _reconcile_and_audit(stand)


def _reconcile_and_audit(stand: Stand) -> None:
    last_order = stand.shop.get("/admin/lab/mark").json()["last_order"]
    stand.start_recording()
    run_streams(stand, NEW_ORDER_COUNT / 50, buyers=make_order_stream(50, visits=NEW_ORDER_COUNT))
    stand.set_knobs(reconcile_seconds=0.1)
    wait_until(lambda: stand.get_logs("worker", msg="reconcile"), pause=0.01)
    started_at = time.monotonic()
    wait_until(lambda: not stand.run_sql("SELECT FROM unsettled_orders LIMIT 1"), 120, pause=0.1)
    reconcile_seconds = time.monotonic() - started_at
    stand.set_knobs(reconcile_seconds=0)
    audits = [stand.shop.get(f"/admin/lab/audit?after_order={last_order}") for _ in range(9)]
    report = audits[-1].json()
    print(
        f"{last_order:,} orders stored: {report['paid_orders']['count']} new ones reconciled in"
        f" {reconcile_seconds:.1f} s, and audited in"
        f" {statistics.median(audit.elapsed.total_seconds() for audit in audits) * 1000:.0f} ms;"
        f" balanced: {report['balanced']}"
    )


def store_more_history(stand: Stand) -> None:
    """As if the seed had been ten times as large, and each order of it had a matched charge."""
    [(database, first)] = stand.run_sql(
        "SELECT database_id, (SELECT max(id) + 1 FROM orders) FROM seed"
    )
    last = first + ADDED_ORDER_COUNT - 1
    ids = f"FROM generate_series({first}, {last}) id"
    for statement in (
        f"INSERT INTO orders (id, user_id, status, total) SELECT id, 1, 'paid', 137 {ids}",
        f"INSERT INTO order_items (order_id, product_id, qty, price) SELECT id, 1, 1, 137 {ids}",
        f"INSERT INTO order_payments SELECT id, id {ids}",
        f"SELECT setval('orders_id_seq', {last})",
        f"UPDATE seed SET last_order = {last}",
        "UPDATE products SET stock = (SELECT stock FROM seed)",
        "VACUUM ANALYZE",
        "CHECKPOINT",
    ):
        stand.run_sql(statement)
    stand.runtime.kill_service("payment")
    [path] = stand.runtime.launchers["payment"].working_directory.rglob("ledger.sqlite3")
    with closing(sqlite3.connect(path)) as ledger, ledger:
        ledger.executemany(
            "INSERT INTO charges (id, database, order_id, cents) VALUES (?, ?, ?, 13700)",
            ((order_id, database, order_id) for order_id in range(first, last + 1)),
        )
    stand.runtime.start_services("payment")


if __name__ == "__main__":
    measurements = {
        "modes": measure_checkout_modes,
        "queue": measure_queue_latency,
        "history": measure_history_growth,
    }
    if not set(sys.argv[1:]) <= measurements.keys():
        sys.exit(__doc__)
    with run_stand() as stand:
        for name in sys.argv[1:] or measurements:
            stand.start_recording()
            measurements[name](stand)
            stand.reset()
