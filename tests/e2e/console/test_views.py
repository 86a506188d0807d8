"""The telemetry views in a real Chromium, over the embedded store and a real Prometheus."""

import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from urllib.parse import parse_qs, urlencode, urlsplit
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from tests.support import run_stand, wait_until
from tests.support.console import (
    click_button,
    click_link,
    open_browser,
    run_console,
    select_option,
    submit_field,
)

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def shared_stand():
    """Replaces the session's stand. Neither Loki nor Tempo runs, so the services use the store."""
    with run_stand("prometheus", "telemetry") as stand, run_console(stand):
        yield stand


@pytest.fixture
def open_page(stand):
    with open_browser(stand.get_url("console")) as open_page:
        yield open_page


def get_trace_id(stand, response):
    request_id = response.headers["X-Request-Id"]
    return wait_until(lambda: stand.get_logs(request_id=request_id))[0]["trace_id"]


def get_params(page):
    return parse_qs(urlsplit(page.url).query)


def search_until(page, selector, count):
    """Records reach the store a moment after their request, so repeat the search."""

    def has_results():
        click_button(page, "Search")
        expect(page.locator(selector)).to_have_count(count, timeout=2000)
        return True

    wait_until(has_results, 60)


def test_a_chart_interval_leads_to_logs_then_to_a_trace_and_back_to_its_logs(stand, open_page):
    page = open_page()
    expect(page.locator(".status")).to_have_text("No traffic")
    stand.set_knobs(delay_ms=2000, payment_timeout=0.3)
    response = stand.log_in_buyer().place_order()
    assert response.status_code == 504
    trace_id = get_trace_id(stand, response)
    expect(page.locator(".status")).to_contain_text("of requests fail")

    plot = page.locator(".chart .nicegui-echart").first.bounding_box()
    page.mouse.move(plot["x"] + plot["width"] * 0.5, plot["y"] + 80)
    page.mouse.down()
    page.mouse.move(plot["x"] + plot["width"] - 2, plot["y"] + 80, steps=3)
    page.mouse.up()
    menu = page.locator(".interval-menu").first
    traces_url = menu.get_by_role("link", name="Slowest traces").get_attribute("href")
    click_link(menu, "Logs")
    page.wait_for_url("**/logs?*")
    [since], [until] = get_params(page)["since"], get_params(page)["until"]
    assert 40 < float(until) - float(since) < 55  # half of the chart's 90 s

    record = page.locator(".record", has_text="payment timeout")
    [line] = stand.get_logs(status=504)
    local_time = datetime.fromisoformat(line["ts"]).astimezone(ZoneInfo("Asia/Yekaterinburg"))
    expect(record.locator("local-time")).to_contain_text(f"{local_time:%H:%M}")
    click_link(record, "trace")
    page.wait_for_url(f"**/traces/{trace_id}")
    findings = page.locator(".findings")
    expect(findings).to_contain_text("Retries: 4 attempts")
    expect(findings).to_contain_text("Zombie work: 4 × POST /pay")
    expect(findings).to_contain_text("Charged 4 times")
    attempt = page.locator(".span.failed", has_text="attempt 1/4")
    zombie = page.locator(".span[data-service=payment]").first
    attempt_box, zombie_box = (one.locator(".span-bar").bounding_box() for one in (attempt, zombie))
    assert zombie_box["width"] > 3 * attempt_box["width"]
    zombie.locator("summary").click()
    expect(zombie.get_by_text("charged", exact=True)).to_be_visible()

    click_link(page, "Logs of this trace")
    expect(page.locator(".query code")).to_contain_text(f'trace_id="{trace_id}"')
    expect(page.locator(".record")).to_have_count(5)
    page.go_back()
    expect(findings).to_be_visible()

    slowest = open_page(traces_url).locator("a.trace-row").first
    expect(slowest).to_have_attribute("href", f"/traces/{trace_id}")


def test_the_waterfall_marks_an_n_plus_one_a_pool_wait_and_the_workers_trace(stand, open_page):
    buyer = stand.log_in_buyer()
    page = open_page(f"/traces/{get_trace_id(stand, buyer.get('/api/orders'))}")
    expect(page.locator(".findings")).to_contain_text("N+1: 20 repeated queries")
    expect(page.locator(".span.repeated")).to_have_count(20)

    stand.set_knobs(db_pool_max=1, db_pool_timeout=0.3, delay_ms=3000)
    with ThreadPoolExecutor() as executor:
        order = executor.submit(buyer.place_order)
        wait_until(lambda: stand.get_metric("payment_in_progress", "payment"))
        rejected = stand.shop.get("/api/products/2")
        assert (rejected.status_code, order.result().status_code) == (503, 201)
    click_link(page, "Traces")
    submit_field(page, "Span name", "db.pool.getconn")
    page.wait_for_url("**name=db.pool.getconn*")
    select_option(page, "Span status", "error")
    expect(page.locator(".query code")).to_have_text(
        '{ name = "db.pool.getconn" && status = error }'
    )
    search_until(page, "a.trace-row", 1)
    page.locator("a.trace-row").click()
    expect(page.locator(".findings")).to_contain_text("The request got no database connection")

    stand.set_knobs(db_pool_max=5, delay_ms=50, checkout_mode="queue")
    trace_id = get_trace_id(stand, buyer.place_order())
    page.goto(f"/traces/{trace_id}")
    click_link(page, "Worker's trace →")
    expect(page.locator(".span").first).to_have_attribute("data-service", "worker")
    click_link(page, "← Trace that caused this job")
    page.wait_for_url(f"**/traces/{trace_id}")


def test_logs_count_by_user_keep_their_filters_in_the_url_and_show_text_as_text(stand, open_page):
    markup = """<img src=x onerror=alert(1)>"`${alert(2)}{{7*7}}</script>\\ &amp; #?"""
    since = f"{time.time():.3f}"
    for user_id, request_count in ((11, 1), (12, 3)):
        buyer = stand.log_in_buyer(user_id)
        for _ in range(request_count):
            buyer.get("/api/products", headers={"X-Request-Id": markup})
    page = open_page("/logs?" + urlencode({"since": since, "request_id": markup}))
    search_until(page, ".record", 4)
    expect(page.locator(".histogram .title")).to_contain_text("4 records")

    click_link(page.locator(".counts"), "user_id")
    expect(page.locator(".count-row")).to_have_text([re.compile(r"12\s+3"), re.compile(r"11\s+1")])
    page.locator(".count-row").first.click()
    expect(page.locator(".record")).to_have_count(3)
    assert get_params(page)["field"] == ["user_id=12"]

    page.reload()
    expect(page.locator(".record")).to_have_count(3)
    expect(page.get_by_label("Request id")).to_have_value(markup)
    expect(page.locator(".query code")).to_contain_text(f"request_id={json.dumps(markup)}")
    page.locator(".record .message").first.click()
    expect(page.locator(".record[open] td").get_by_text(markup, exact=True)).to_be_visible()
    expect(page.locator("main img")).to_have_count(0)

    click_button(page, "Live tail")
    page.wait_for_url("**live=1*")
    expect(page.locator(".record")).to_have_count(3)
    buyer.get("/api/products", headers={"X-Request-Id": markup})
    expect(page.locator(".record")).to_have_count(4)
    page.locator(".record .message").first.click()
    expect(page.locator(".paused")).to_be_visible()


def test_the_graph_draws_several_queries_and_reports_an_invalid_one_beside_them(stand, open_page):
    page = open_page("/graph")
    submit_field(page, "Query A", "shop_db_pool_waiting + 7")
    expect(page.locator(".legend .entry b").first).to_have_text("7")
    click_button(page, "Add query")
    submit_field(page, "Query B", "sum(rate(")
    expect(page.locator(".queries [role=alert]")).to_contain_text("'sum(rate('")
    expect(page.locator(".legend .entry b").first).to_have_text("7")
    submit_field(page, "Query B", "1234")
    expect(page.locator(".legend .entry").last).to_have_text(re.compile(r"B: 1234\s+1,234"))
    assert get_params(page)["expr"] == ["shop_db_pool_waiting + 7", "1234"]

    page.locator(".graph .nicegui-echart").click()
    click_link(page.locator(".interval-menu"), "Zoom")
    page.wait_for_url("**until=*")
    expect(page.locator(".legend .entry").last).to_contain_text("B: 1234")


def test_every_panel_of_every_dashboard_renders_and_none_shows_a_hidden_fault(stand, open_page):
    stand.set_knobs(payment_retries=2)
    stand.payment.put("/admin/lab/hidden", json={"slow_ms": 54321}).raise_for_status()
    stand.log_in_buyer().place_order()
    paths = sorted(stand.folder.get_asset_path("grafana/dashboards").glob("*.json"))
    assert len(paths) == 9
    page = open_page("/dashboards")
    expect(page.locator(".annotations")).to_contain_text("payment_retries=2")
    expect(page.locator(".panel").first).to_contain_text("POST /api/orders")
    # A fixed range is not refreshed, and a tall window has every panel on the screen.
    # Both bounds are absolute: `since=1m` would pass `until` a minute later.
    until = round(time.time())
    page.goto(f"/dashboards?since={until - 60}&until={until}")
    page.set_viewport_size({"width": 1280, "height": 4000})
    for definition in (json.loads(path.read_text()) for path in paths):
        click_link(page.locator(".tabs"), definition["title"])
        titles = [panel["title"] for panel in definition["panels"] if panel["type"] != "row"]
        expect(page.locator(".panel > .title")).to_have_text(titles)
        rendered = page.locator(".panel:has(svg, .timeline-axis, .record, .empty)")
        expect(rendered).to_have_count(len(titles))
        expect(page.locator("main [role=alert]")).to_have_count(0)
        assert "slow_ms =" not in page.inner_text("main")

    page.goto("/graph?" + urlencode({"expr": 'max(knob_value{key="slow_ms"})'}))
    expect(page.locator(".legend b")).to_have_text("2,000")
    page.goto("/logs?text=payment_retries")  # a visible change is logged
    expect(page.locator(".record").first).to_be_visible()
    page.goto("/logs?text=slow_ms")
    expect(page.locator(".records")).to_contain_text("No log record matches")
    stand.payment.put("/admin/lab/hidden", json={}).raise_for_status()


def test_an_alert_is_listed_with_its_runbook_entry(stand, open_page):
    stand.runtime.kill_service("shop")
    page = open_page("/alerts")
    alert = page.locator(".alert", has=page.locator(".page-title", has_text="ShopDown"))
    expect(alert.locator(".badge")).to_have_text("pending")
    expect(alert.locator(".runbook")).to_contain_text("stand status")
    expect(page.locator(".navigation .badge")).to_be_visible()
    click_link(alert, "Graph")
    expect(page.get_by_label("Query A")).to_have_value(re.compile("up"))
    page.goto("/runbook/ShopHighErrorRate")
    click_link(page.locator(".runbook"), "PaymentSlow")
    expect(page.locator(".page-title")).to_have_text("PaymentSlow")


def test_bad_input_and_an_absent_back_end_get_errors_that_name_them(stand, open_page):
    page = open_page()

    def expect_error(path, text):
        page.evaluate("path => emitEvent('sub_pages_navigate', path)", path)
        expect(page.locator("main [role=alert]")).to_contain_text(text)

    expect(page.locator(".status")).to_have_text("No traffic")
    expect_error("/logs?status=banana", "status must be")
    expect_error("/logs?level=LOUD", "'LOUD'")
    expect_error("/logs?sevrice=shop", "'sevrice'")
    expect_error("/logs?since=yesterday", "'yesterday'")
    expect_error("/logs?count_by=<b>", "'<b>'")
    expect_error("/traces?min_duration=long", "min_duration")
    expect_error("/traces?order=random", "'random'")
    expect_error("/traces/xyz", "'xyz'")
    expect_error(f"/traces/{'a' * 32}", "not found")
    expect_error("/graph?expr=up&until=2001-01-01", "since must be earlier")
    expect_error("/dashboards/missing", "'missing'")

    for service in ("telemetry", "prometheus"):
        stand.runtime.kill_service(service)
    for path in (
        "/logs",
        "/graph?expr=up",
        "/traces",
        "/dashboards",
        f"/traces/{'b' * 32}",
        "/alerts",
    ):
        service = "telemetry" if path.startswith(("/logs", "/traces")) else "prometheus"
        expect_error(path, stand.get_url(service))
    stand.start()
    expect(page.locator("main [role=alert]")).to_have_count(0)
