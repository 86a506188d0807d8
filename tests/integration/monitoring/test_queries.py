import re
import time
from concurrent.futures import ThreadPoolExecutor

from tests.integration.monitoring import queries
from tests.support import wait_until


def find_empty_queries(prometheus, expressions, since):
    """Return the queries that have no sample. NaN does not count, because Grafana omits it."""

    def has_samples(query):
        time_range = {"start": since, "end": time.time(), "step": 2}
        response = prometheus.post("/api/v1/query_range", data={"query": query, **time_range})
        if response.status_code != 200:
            raise ValueError(f"{query}: {response.text}")
        all_series = response.json()["data"]["result"]
        return any(value != "NaN" for series in all_series for _, value in series["values"])

    return {query for query in expressions if not has_samples(query)}


def run_visit(stand, buyer):
    stand.shop.get("/api/products/1")
    stand.shop.get("/api/products")
    return buyer.place_order(product_id=2)


def cause_failures(stand, buyer, gateway):
    """Cause the events whose series exist only after the first occurrence."""
    stand.set_knobs(fail_rate=1, retry_backoff_ms=1, payment_retries=1)
    run_visit(stand, buyer)

    stand.set_knobs(fail_rate=0)
    run_visit(stand, buyer)

    # A stale card is served: its cache entry has expired and the pool is exhausted.
    stand.shop.get("/api/products/3")
    stand.redis.delete("product:3")
    stand.set_knobs(delay_ms=400, db_pool_max=1, db_pool_timeout=0.05)
    with ThreadPoolExecutor() as threads:
        order = threads.submit(buyer.place_order)
        while not order.done():
            stand.shop.get("/api/products/3")
            stand.redis.delete("product:3")
    stand.set_knobs(delay_ms=1, db_pool_max=5, db_pool_timeout=5)

    # The shop's 429s, and the gateway's own.
    stand.set_knobs(rate_limit=1)
    for _ in range(10):
        gateway.get("/api/categories")
    stand.set_knobs(rate_limit=0)


def test_a_healthy_stand_fires_nothing_and_every_query_finds_data(start_stand):
    stand = start_stand("prometheus", "gateway", SIDECAR_ENABLED=1, GATEWAY_RATE_LIMIT=5)
    prometheus, gateway = stand.get_client("prometheus"), stand.get_client("gateway")
    buyer, started_at = stand.log_in_buyer(), time.time()
    wait_until(lambda: gateway.get("/api/categories").status_code == 200)

    def check_no_alerts():
        assert run_visit(stand, buyer).status_code == 201
        assert stand.query_prometheus("shop:order_requests:rate1m > 0"), "no rule has data yet"
        assert stand.query_prometheus("sli:http_error_ratio:rate5m == 0")
        assert stand.query_prometheus("ALERTS") == []  # not even pending
        return True

    wait_until(check_no_alerts, seconds=60, pause=0.5)

    remaining = queries.list_dashboard_queries() | queries.list_rule_queries()
    remaining |= queries.extract_selectors(remaining)
    # Only Compose runs these two exporters.
    remaining = {query for query in remaining if not re.search("^up.*cadvisor.}$|node_cpu", query)}
    assert len(remaining) > 100
    stand.set_knobs(cache_enabled=True, cache_stale_on_error=True)

    def check_all_queries():
        cause_failures(stand, buyer, gateway)
        remaining.intersection_update(find_empty_queries(prometheus, remaining, started_at))
        assert not remaining, "\n".join(sorted(remaining))
        return True

    wait_until(check_all_queries, seconds=60, pause=0.5)
    groups = prometheus.get("/api/v1/rules").json()["data"]["groups"]
    assert [rule for group in groups for rule in group["rules"] if rule["health"] == "err"] == []
    assert find_empty_queries(prometheus, {"shop_misspelt_total"}, started_at) == {
        "shop_misspelt_total"
    }
