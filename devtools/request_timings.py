"""Time the shop's responses and the load generator: `python -m devtools.request_timings`."""

import asyncio
import json
import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median
from typing import Any

import psutil

from tests.support import reserve_ports, run_stand, wait_until
from tests.support.concurrent_buyers import create_concurrent_buyers

TENFOLD_DATA_SQL = (
    """INSERT INTO products (name, price, category_id, stock)
    SELECT 'Товар ' || n, 100, 1 + n % 20, 1000000 FROM generate_series(10001, 100000) n""",
    """WITH new AS (
        INSERT INTO orders (user_id, status, total, created_at)
        SELECT 1 + n % 1000, 'paid', 274, now() - n * interval '1 s'
        FROM generate_series(1, 1800000) n RETURNING id
    )
    INSERT INTO order_items (order_id, product_id, qty, price)
    SELECT id, 1, 1, 137 FROM new, generate_series(1, 2)""",
    "VACUUM ANALYZE",
)


def time_action(label: str, action: Callable[[], object], repeat_count: int = 21) -> None:
    durations_ms = []
    for _ in range(repeat_count):
        started_at = time.perf_counter()
        action()
        durations_ms.append((time.perf_counter() - started_at) * 1000)
    worst = f"worst {max(durations_ms):.1f} of {repeat_count}"
    print(f"{label:<52}{median(durations_ms):8.1f} ms  ({worst})", flush=True)


def time_get_request(label: str, client: Any, path: str) -> None:
    time_action(label, lambda: client.get(path).raise_for_status())


def time_reads(stand: Any, scale: str) -> None:
    time_get_request(f"card, {scale}", stand.shop, "/api/products/77")
    time_get_request(
        f"last page of the list, {scale}", stand.shop, "/api/products?page=100&size=100"
    )
    time_get_request(f"search, {scale}", stand.shop, "/api/products?q=вар 77")
    time_get_request(f"order history, {scale}", stand.log_in_buyer(5), "/api/orders")


def time_large_cart(stand: Any) -> None:
    buyer, lines = stand.log_in_buyer(2), dict.fromkeys(range(1, 101), 1)
    stand.redis.hset("cart:2", mapping=lines)
    time_get_request("read a cart of 100 lines", buyer, "/api/cart")
    stand.set_knobs(delay_ms=0)
    time_action(
        "order it, payment at 0 ms",
        lambda: (stand.redis.hset("cart:2", mapping=lines), buyer.place_order().raise_for_status()),
    )


def time_rejection(detail: str, send_request: Callable[[], Any]) -> None:
    def send_and_check() -> None:
        assert send_request().json()["detail"] == detail

    time_action(f"503 `{detail}`", send_and_check, 101)


async def time_rejections(stand: Any) -> None:
    buyer = stand.log_in_buyer(7)
    stand.set_knobs(fail_rate=1, breaker_enabled=True, breaker_min_calls=1)
    buyer.place_order()
    time_rejection("circuit open", lambda: buyer.post("/api/orders"))
    stand.set_knobs(breaker_enabled=False, delay_ms=3000, payment_retries=0, bulkhead_orders=1)
    async with create_concurrent_buyers(stand, 1) as [slow_buyer]:
        in_flight = asyncio.create_task(slow_buyer.place_order())
        await asyncio.to_thread(wait_until, lambda: stand.get_metric("shop_bulkhead_in_use"))
        time_rejection("bulkhead full", lambda: buyer.post("/api/orders"))
        stand.set_knobs(shed_max_in_flight=1)
        time_rejection("overloaded", lambda: buyer.get("/api/products/1"))
        await in_flight
    stand.reset()


def measure_generator(rate: int = 3000) -> None:
    with reserve_ports() as [port, *_]:
        bare = psutil.Popen([sys.executable, "-m", "stand.bench.bare", str(port)])
        try:
            wait_until(bare.net_connections)
            command = (
                f"load ready --rate {rate} --duration 30s --json --url http://127.0.0.1:{port}"
            )
            generator = psutil.Popen(
                [sys.executable, "-m", "stand", *command.split()], stdout=subprocess.PIPE
            )
            memory = []
            for _ in range(5):
                time.sleep(5)
                memory.append(round(generator.memory_info().rss / 1e6))
            cpu_share = sum(generator.cpu_times()[:2]) / 25
            summary = json.loads(generator.communicate()[0])
        finally:
            bare.terminate()
    print(f"`stand load` at {rate} a second: {summary['routes']['ready']}, {summary['shortfalls']}")
    print(f"  on {cpu_share:.0%} of a core; MB every 5 s: {memory}")


async def time_admin_routes_under_load(stand: Any) -> None:
    stand.set_knobs(hang_rate=1, payment_timeout=600, db_pool_timeout=600)
    async with create_concurrent_buyers(stand, 1000) as buyers:
        orders = asyncio.gather(*(buyer.place_order() for buyer in buyers), return_exceptions=True)
        await asyncio.to_thread(wait_until, lambda: stand.get_metric("shop_db_pool_waiting") == 995)
        for path in ("/healthz", "/readyz", "/metrics", "/admin/config"):
            time_get_request(f"{path}, 1,000 orders stuck", stand.shop, path)
        stand.runtime.kill_service("shop")
        await orders
    stand.reset()


def main() -> None:
    with run_stand() as stand:
        # Label values come from fixed sets, so this brings /metrics to its maximum size.
        stand.run_cli("load", "mix+search+cart", "--rate", 20, "--duration", "10s")
        time_get_request("/metrics after mixed traffic", stand.shop, "/metrics")
        stand.start_recording()
        asyncio.run(time_rejections(stand))
        time_large_cart(stand)
        time_reads(stand, "seeded data")
        asyncio.run(time_admin_routes_under_load(stand))
        for statement in TENFOLD_DATA_SQL:
            stand.run_sql(statement)
        time_reads(stand, "ten times the data")
        stand.run_sql("CREATE INDEX orders_user_id_idx ON orders (user_id)")
        time_get_request(
            "the same history with orders_user_id_idx", stand.log_in_buyer(5), "/api/orders"
        )
    measure_generator()


if __name__ == "__main__":
    main()
