from prometheus_client.parser import text_string_to_metric_families

from tests.support import reserve_ports
from tests.support.stand import Buyer, Client

CUSTOM_SHOP = "tests.integration.shop.contract.custom_shop"


def test_replaced_patterns_decide_and_the_stand_still_supplies_their_metrics(stand, launch):
    stand.set_knobs(fail_rate=1)
    with reserve_ports() as ports:
        process = launch(CUSTOM_SHOP, SHOP_PORT=ports[0])
        shop = process.client = Client(f"http://127.0.0.1:{ports[0]}")
        process.wait_for("/readyz")
        [session] = shop.post("/admin/lab/sessions", json={"count": 1}).json()
        buyer = Buyer(shop.base_url, session["token"])
        buyer.add_item().raise_for_status()

        def get_detail(method, path, **knobs):
            shop.delete("/admin/config")
            shop.post("/admin/config", json=knobs).raise_for_status()
            return buyer.request(method, path).json()["detail"]

        def get_metric(name, **labels):
            return sum(
                sample.value
                for family in text_string_to_metric_families(shop.get("/metrics").text)
                for sample in family.samples
                if sample.name == name and labels.items() <= sample.labels.items()
            )

        assert get_detail("POST", "/api/orders") == "payment failed"
        assert get_metric("shop_payment_requests_total") == 2
        assert get_metric("shop_retry_outcomes_total", outcome="exhausted") == 1
        assert get_metric("shop_retry_pause_seconds_count") == 1
        assert get_metric("shop_retry_budget_exhausted_total") == 1

        assert get_detail("POST", "/api/orders", order_deadline=600) == "payment timeout"
        assert get_metric("shop_deadline_exceeded_total") == 1

        assert get_detail("POST", "/api/orders", breaker_enabled=True) == "circuit open"
        assert get_metric("shop_breaker_state") == get_metric("shop_breaker_opened_total") == 1
        assert get_metric("shop_breaker_refused_total") == 1

        assert get_detail("POST", "/api/orders", bulkhead_orders=4) == "bulkhead full"
        assert get_metric("shop_bulkhead_refused_total") == 1

        assert get_detail("GET", "/api/cart", rate_limit=1000) == "rate limit exceeded"
        assert get_metric("shop_rate_limit_total", result="limited") == 1

        cache_knobs = {"cache_enabled": True, "cache_single_flight": True}
        assert get_detail("GET", "/api/products/1", **cache_knobs) == "constant"
        assert get_metric("shop_single_flight_joined_total") == 1
