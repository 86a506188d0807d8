import json
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from tests.support import wait_until


def wait_for_log_line(stand, response):
    (line,) = wait_until(lambda: stand.get_logs(request_id=response.headers["X-Request-ID"]))
    return line


def wait_for_trace(stand, response):
    """The root span and the shop's other spans. The root ends last, so it arrives last."""
    trace = {"trace_id": wait_for_log_line(stand, response)["trace_id"], "service": "shop"}
    (root,) = wait_until(lambda: stand.telemetry.get_spans(**trace, parent_id=""))
    return root, [span for span in stand.telemetry.get_spans(**trace) if span != root]


def test_a_request_is_one_json_line_on_stdout_and_the_same_line_in_loki(stand):
    response = stand.log_in_buyer(8).get("/api/orders/1", headers={"X-Request-ID": "mine"})
    line = wait_for_log_line(stand, response)
    assert response.headers["X-Request-ID"] == "mine"
    assert line.items() >= {
        ("level", "INFO"),
        ("method", "GET"),
        ("route", "/api/orders/{id}"),
        ("path", "/api/orders/1"),
        ("status", 404),
        ("user_id", 8),
        ("error", "order not found"),
    }
    assert datetime.fromisoformat(line["ts"]).tzinfo
    assert line["msg"]
    assert line["duration_ms"] > 0
    (text,) = [text for text in stand.get_output().splitlines() if '"request_id": "mine", ' in text]
    assert '"status": 404' in text
    wait_until(lambda: text in stand.telemetry.get_log_lines(service="shop", level="INFO"))


def test_request_ids_are_generated_and_differ(stand):
    first, second = (stand.shop.get("/api/categories").headers["X-Request-ID"] for _ in range(2))
    assert first != second


def test_a_5xx_is_an_error_in_both_services_and_one_trace_joins_them(stand):
    stand.set_knobs(fail_rate=1, payment_retries=0)
    line = wait_for_log_line(stand, stand.log_in_buyer().place_order())
    assert (line["level"], line["status"], line["error"]) == ("ERROR", 502, "payment failed")
    (stub,) = wait_until(lambda: stand.get_logs("payment", trace_id=line["trace_id"]))
    assert (stub["level"], stub["status"], stub["route"]) == ("ERROR", 500, "/pay")
    for service, sent in (("shop", line), ("payment", stub)):
        wait_until(
            lambda service=service, sent=sent: (
                json.dumps(sent) in stand.telemetry.get_log_lines(service=service, level="ERROR")
            )
        )


def test_a_request_over_a_second_is_a_warning(stand):
    stand.set_knobs(db_delay_ms=1010)
    assert wait_for_log_line(stand, stand.shop.get("/api/products/1"))["level"] == "WARNING"


@pytest.mark.proves("log_level")
def test_health_metrics_and_admin_routes_are_logged_only_at_debug_and_never_traced(stand):
    paths = ("/healthz", "/readyz", "/metrics", "/admin/config")
    unlogged = [stand.shop.get(path).headers["X-Request-ID"] for path in paths]
    stand.set_knobs(log_level="DEBUG")
    for path in paths:
        line = wait_for_log_line(stand, stand.shop.get(path))
        assert line["level"] == "DEBUG"
        assert "trace_id" not in line
    assert not [line for line in stand.get_logs() if line.get("request_id") in unlogged]
    wait_for_trace(stand, stand.shop.get("/api/categories"))
    assert not [span for span in stand.telemetry.get_spans() if span.name.endswith(paths)]


def test_an_order_trace_has_redis_sql_and_payment_spans_under_one_root(stand):
    root, spans = wait_for_trace(stand, stand.log_in_buyer().place_order())
    systems = {(span.name, span.attributes.get("db.system")) for span in spans}
    assert root.name == "POST /api/orders"
    assert systems >= {("GET", "redis"), ("DEL", "redis"), ("db.pool.getconn", None)}
    assert systems >= {(verb, "postgresql") for verb in ("SELECT", "INSERT", "UPDATE")}
    assert [span.name for span in spans].count("POST") == 1
    assert not [span for span in (root, *spans) if span.error]
    assert not [span for span in spans if span.name.endswith(("send", "receive"))]


def test_a_timed_out_order_has_four_failed_client_spans_with_longer_server_spans(stand):
    stand.set_knobs(payment_timeout=0.5, delay_ms=1500)
    root, spans = wait_for_trace(stand, stand.log_in_buyer().place_order())
    assert root.error
    assert [span.name for span in spans[-5:]] == ["POST"] * 4 + ["HINCRBY"]
    for attempt in spans[-5:-1]:
        (pay,) = wait_until(
            lambda parent=attempt.span_id: stand.telemetry.get_spans(parent_id=parent)
        )
        assert (pay.service, pay.name, pay.error) == ("payment", "POST /pay", False)
        assert attempt.error
        assert pay.seconds > attempt.seconds


def test_a_pool_timeout_is_an_error_on_getconn_and_counts_as_a_wait(stand):
    stand.set_knobs(db_pool_max=1, db_pool_timeout=0.2, payment_timeout=60)
    buyer = stand.log_in_buyer()
    buyer.add_item()
    stand.runtime.pause_service("payment")
    with ThreadPoolExecutor() as executor:
        executor.submit(buyer.post, "/api/orders")
        try:
            wait_until(lambda: stand.shop.get("/api/categories").status_code == 503)
            waited = stand.get_counter_increase("shop_db_connection_wait_seconds_sum")
            response = stand.shop.get("/api/categories")
            assert (
                stand.get_counter_increase("shop_db_connection_wait_seconds_sum") - waited >= 0.19
            )
        finally:
            stand.runtime.resume_service("payment")
    _, spans = wait_for_trace(stand, response)
    assert [(span.name, span.error) for span in spans] == [("db.pool.getconn", True)]


@pytest.mark.proves("tracing_enabled")
def test_with_tracing_off_no_span_is_sent(stand):
    stand.set_knobs(tracing_enabled=False)
    assert "trace_id" not in wait_for_log_line(stand, stand.shop.get("/api/products/1"))
    stand.set_knobs(tracing_enabled=True)
    wait_for_trace(stand, stand.shop.get("/api/categories"))
    assert not stand.telemetry.get_spans(name="GET /api/products/{id}")
