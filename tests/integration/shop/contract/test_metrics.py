import re

from tests.support import wait_until

BUCKETS = {0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.3, 0.5, 1, 2.5, 5, 10}
COUNTERS_AND_GAUGES = {
    "shop": {
        "http_requests_total": {"method", "route", "status"},
        "http_requests_in_progress": set(),
        "shop_db_pool_size": set(),
        "shop_db_pool_available": set(),
        "shop_db_pool_waiting": set(),
        "shop_cache_requests_total": {"result"},
        "shop_orders_created_total": set(),
        "shop_payment_requests_total": {"result"},
    },
    "payment": {"payment_requests_total": {"status"}},
}
HISTOGRAMS = {
    "shop": {
        "http_request_duration_seconds": {"method", "route"},
        "shop_db_connection_wait_seconds": set(),
        "shop_payment_duration_seconds": set(),
    },
    "payment": {"payment_duration_seconds": set()},
}


def test_the_lessons_prefixes_match_exactly_these_names_and_labels(stand):
    stand.log_in_buyer().place_order().raise_for_status()
    prefixes = (
        "http_",
        *(
            name
            for names in [*COUNTERS_AND_GAUGES.values(), *HISTOGRAMS.values()]
            for name in names
        ),
    )

    def get_series(service):
        samples = stand.get_samples(service)
        assert not [s.name for s in samples if s.name.endswith("_created")]
        return {(s.name, frozenset(s.labels)) for s in samples if s.name.startswith(prefixes)}

    for service in ("shop", "payment"):
        expected = {
            (name, frozenset(labels)) for name, labels in COUNTERS_AND_GAUGES[service].items()
        }
        for name, labels in HISTOGRAMS[service].items():
            expected |= {(f"{name}_{part}", frozenset(labels)) for part in ("sum", "count")}
            expected.add((f"{name}_bucket", frozenset({*labels, "le"})))
        assert get_series(service) == expected
    # The worker pays for queued orders, so it exports those metrics and no others.
    assert get_series("worker") <= get_series("shop")
    assert all(name.startswith(("shop_payment", "shop_orders")) for name, _ in get_series("worker"))


def test_histograms_have_the_buckets_that_lessons_query(stand):
    stand.log_in_buyer().place_order().raise_for_status()
    for service, names in HISTOGRAMS.items():
        samples = stand.get_samples(service)
        for name in names:
            assert {float(s.labels["le"]) for s in samples if s.name == f"{name}_bucket"} >= BUCKETS


def test_known_label_values_start_at_zero(stand):
    def get_values_by_label(name, service="shop"):
        samples = [sample for sample in stand.get_samples(service) if sample.name == name]
        return {label: sample.value for sample in samples for label in sample.labels.values()}

    stand.runtime.bounce_service("payment")
    stand.runtime.bounce_service("shop")
    assert get_values_by_label("shop_payment_requests_total") == {"ok": 0, "error": 0, "timeout": 0}
    assert get_values_by_label("shop_cache_requests_total") == {"hit": 0, "miss": 0}
    assert get_values_by_label("payment_requests_total", "payment").items() >= {
        ("200", 0),
        ("500", 0),
    }
    assert stand.get_metric("shop_orders_created_total") == 0


def test_requests_are_counted_by_route_template_except_health_metrics_and_admin(stand):
    for path in ("/api/products/1", "/api/products/2", "/api/products/10001", "/a", "/b/c"):
        stand.shop.get(path)
    for path in ("/healthz", "/health", "/readyz", "/metrics", "/admin/config"):
        stand.shop.get(path).raise_for_status()
    labels = {"method": "GET", "route": "/api/products/{id}"}
    assert stand.get_counter_increase("http_requests_total", **labels, status=200) == 2
    assert stand.get_counter_increase("http_requests_total", **labels, status=404) == 1
    assert stand.get_counter_increase("http_request_duration_seconds_count", **labels) == 3
    assert stand.get_counter_increase("http_requests_total", route="other", status=404) == 2
    assert stand.get_counter_increase("http_requests_total") == 5
    assert stand.get_metric("http_requests_in_progress") == 0


def test_each_attempt_is_timed(stand):
    stand.set_knobs(hang_rate=1, payment_timeout=0.05)
    assert stand.log_in_buyer().place_order().status_code == 504
    assert stand.get_counter_increase("shop_payment_duration_seconds_count") == 4
    assert stand.get_counter_increase("shop_payment_duration_seconds_bucket", le="0.025") == 0


def test_a_latency_exemplar_carries_the_id_of_a_trace_that_was_sent(stand):
    stand.shop.get("/api/categories", headers={"X-Request-ID": "exemplar"})
    (line,) = wait_until(lambda: stand.get_logs(request_id="exemplar"))
    text = stand.shop.get("/metrics", headers={"Accept": "application/openmetrics-text"}).text
    exemplar = rf'^http_request_duration_seconds_bucket.* # {{trace_id="{line["trace_id"]}"}}'
    assert re.search(exemplar, text, re.MULTILINE)
    wait_until(
        lambda: stand.telemetry.get_spans(trace_id=line["trace_id"], name="GET /api/categories")
    )
