from concurrent.futures import ThreadPoolExecutor

import psutil

from tests.support import wait_until


def test_counters_include_a_killed_worker_and_gauges_exclude_it(stand):
    stand.run_cli("restart", "shop", WEB_CONCURRENCY=2, DB_POOL_MIN=3, DB_POOL_MAX=3)
    try:
        wait_until(lambda: stand.get_metric("shop_db_pool_size") == 6)
        with ThreadPoolExecutor(8) as readers:
            list(readers.map(stand.shop.get, ["/api/categories"] * 100))
        labels = {"route": "/api/categories", "status": 200}
        wait_until(lambda: stand.get_metric("http_requests_total", **labels) == 100)

        def list_workers():
            parent = psutil.Process(stand.runtime.supervisor.get_pids()["shop"])
            return set(parent.children())

        before = list_workers()
        assert len(before) == 2
        before.pop().kill()
        wait_until(lambda: stand.get_metric("shop_db_pool_size") == 3)
        wait_until(lambda: stand.get_metric("shop_db_pool_size") == 6)
        assert stand.get_metric("http_requests_total", **labels) == 100
    finally:
        stand.runtime.recreate_service("shop")
