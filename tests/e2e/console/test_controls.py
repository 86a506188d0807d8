"""The overview and the control panel, in a real Chromium in front of a real stand."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from stand.drill.file import list_drill_paths, read_drill
from tests.support import wait_until
from tests.support.console import click_button, select_option, select_tab, submit_field

pytestmark = pytest.mark.slow


def locate_knob(page, key):
    return page.locator(f"[data-knob={key}]")


def get_knob_value(service, key):
    return service.get("/admin/config").json()[key]


def test_the_guide_breaks_the_catalogue_and_the_bulkhead_restores_it(
    stand, start_console, open_page
):
    start_console()
    page = open_page()
    click_button(page, "Send traffic")
    expect(page.locator("[data-node=Pool]")).not_to_have_attribute("data-severity", "idle")
    click_button(page, "Set the delay to 4 s")
    expect(page.locator(".chart svg").first).to_contain_text("delay_ms=4000")
    expect(page.locator(".guide")).to_contain_text("The catalogue is failing")
    assert stand.get_counter_increase("http_requests_total", route="/api/products/{id}", status=503)
    expect(page.locator(".status")).to_contain_text("of requests fail")
    expect(page.locator("[data-node=Payment]")).to_contain_text(re.compile(r"p95 [345]\.\d s"))

    click_button(page, "Enable the bulkhead")
    expect(page.locator("[data-node=Pool] .detail")).to_have_text("0 waiting")
    expect(page.locator("[data-series='catalogue failed'] b")).to_have_text("0")
    expect(page.locator("[data-series='orders failed'] b")).not_to_have_text("0")

    console = stand.get_client("console")
    assert console.post("/admin/load/stop").json() == {"stopped": True}
    assert console.post("/admin/load/stop").json() == {"stopped": False}
    expect(page.locator(".status")).to_have_text("No traffic")

    click_button(page, "Close the guide")
    wait_until(page.context.cookies)
    page.reload()
    expect(page.locator(".map")).to_be_visible()
    expect(page.locator(".guide")).to_have_count(0)


def test_the_map_tells_a_payment_in_flight_from_a_mail_in_flight(stand, start_console, open_page):
    start_console()
    page = open_page()
    payment, mail = (page.locator(f"[data-node={name}] .headline") for name in ("Payment", "Mail"))
    expect(payment).to_have_text("no calls")
    expect(mail).to_have_text("off")

    stand.set_knobs(delay_ms=5000, mail_mode="inline", mail_delay_ms=8000)
    with ThreadPoolExecutor() as executor:
        order = executor.submit(stand.log_in_buyer().place_order)
        expect(payment).to_have_text("1 in flight")
        expect(mail).to_have_text("1 in flight")
        expect(payment).not_to_have_text("1 in flight")
        assert order.result().status_code == 201
    expect(mail).to_contain_text(re.compile(r"p95 [\d.]+ s"))


def test_every_knob_has_a_control_that_reads_and_writes_it(stand, start_console, open_page):
    start_console()
    page = open_page()
    declarations = [
        knob
        for service in (stand.shop, stand.payment)
        for knob in service.get("/admin/knobs").json()
    ]
    topics = page.locator(".topics button")
    expect(topics).to_have_count(len({knob["topic"] for knob in declarations}))
    for topic in reversed(topics.all_inner_texts()):
        click_button(page.locator(".topics"), topic)
        expected = [knob for knob in declarations if knob["topic"] == topic]
        expect(locate_knob(page, expected[0]["key"])).to_be_attached()
        keys = page.locator(".knob .key").all_inner_texts()
        assert sorted(keys) == sorted(knob["key"] for knob in expected)
        faults = page.locator("[data-kind=fault] .key").all_inner_texts()
        assert set(faults) == {knob["key"] for knob in expected if knob["kind"] == "fault"}

    stand.set_knobs(hang_rate=0.25)
    expect(page.get_by_label("hang_rate")).to_have_value("0.25")
    expect(page.locator("[data-changed=True] .key")).to_have_text(["hang_rate"])

    submit_field(page, "delay_ms", "soon")
    expect(page.get_by_text(re.compile("delay_ms must be .* 600000, .* 'soon'"))).to_be_visible()
    expect(page.get_by_label("delay_ms", exact=True)).to_have_value("50")
    submit_field(page, "delay_ms", "120")
    locate_knob(page, "adaptive_timeout").get_by_role("switch").click()
    wait_until(lambda: get_knob_value(stand.payment, "delay_ms") == 120)
    wait_until(lambda: get_knob_value(stand.shop, "adaptive_timeout"))

    submit_field(page, "slow_ms", "3000")
    expect(locate_knob(page, "slow_ms").locator(".unmet")).to_contain_text("slow_rate")
    submit_field(page, "slow_rate", "0.1")
    expect(locate_knob(page, "slow_ms").locator(".unmet")).to_have_text("")

    click_button(page, "Presets")
    page.get_by_text("tuned", exact=True).click()
    expect(page.get_by_label("payment_timeout", exact=True)).to_have_value("3")
    click_button(page, "Start traffic")
    expect(page.get_by_role("button", name="Stop traffic")).to_be_visible()
    click_button(page, "Reset all")
    expect(page.locator(".chips .q-chip")).to_have_count(0)
    expect(page.get_by_role("button", name="Start traffic")).to_be_visible()
    assert get_knob_value(stand.payment, "hang_rate") == 0
    assert get_knob_value(stand.shop, "payment_timeout") == 10


def test_a_failure_shows_its_request_id_as_text_and_links_to_its_logs_and_trace(
    stand, start_console, open_page
):
    markup = """<img src=x onerror=alert(1)>"`${alert(2)}{{7*7}}</script>\\"""
    stand.set_knobs(fail_rate=1)
    assert stand.log_in_buyer().place_order(headers={"X-Request-Id": markup}).status_code == 502
    start_console()
    page = open_page()
    select_tab(page, "Failures")
    failure = page.locator(".failure").first
    expect(failure.locator(".id")).to_have_text(markup)
    expect(page.locator(".failures img")).to_have_count(0)

    logs_url, trace_url = (link.get_attribute("href") for link in failure.locator("a").all())
    assert parse_qs(urlsplit(logs_url).query)["request_id"] == [markup]
    assert trace_url == f"/traces/{stand.get_logs(status=502)[0]['trace_id']}"


def test_a_paused_shop_differs_from_a_killed_one_and_the_page_stays_usable(
    stand, start_console, open_page
):
    start_console()
    page = open_page()
    expect(page.get_by_label("db_pool_max", exact=True)).to_be_enabled()
    stand.runtime.pause_service("shop")
    expect(page.locator(".status")).to_have_text("The shop is unresponsive")
    expect(page.get_by_label("db_pool_max", exact=True)).to_be_disabled()
    submit_field(page, "delay_ms", "70")
    wait_until(lambda: get_knob_value(stand.payment, "delay_ms") == 70)

    stand.runtime.kill_service("shop")
    page.reload()
    expect(page.locator(".status")).to_have_text("The shop is down")
    click_button(page, "Start traffic")
    expect(page.locator(".q-notification")).to_contain_text(stand.get_url("shop"))
    click_button(page, "Reset all")
    expect(page.locator(".status")).to_have_text("No traffic")
    assert stand.runtime.get_states()["shop"] == "running"


# Ten pages use both cores of a small machine, which would starve the tests beside this one.
@pytest.mark.parametrize("tab_count", [3, pytest.param(10, marks=pytest.mark.long)])
def test_the_shop_is_polled_once_for_all_tabs_and_not_at_all_without_one(
    stand, start_console, open_page, tab_count
):
    def count_polls():
        return len(stand.get_logs(path="/admin/failures"))

    def wait_for_worker_polls():
        """The worker polls an active shop every 0.25 s, so 12 polls span three console ticks."""

        def count_worker_polls():
            stand.shop.get("/api/categories")
            return len(stand.get_logs(path="/admin/worker-sync"))

        target = count_worker_polls() + 12
        wait_until(lambda: count_worker_polls() >= target)

    stand.set_knobs(log_level="DEBUG")
    start_console()
    wait_for_worker_polls()
    assert count_polls() == 0

    started_at = time.monotonic()
    tabs = [open_page() for _ in range(tab_count)]
    target = count_polls() + 5
    wait_until(lambda: count_polls() >= target)
    assert count_polls() <= time.monotonic() - started_at + 2
    submit_field(tabs[-1], "delay_ms", "77")
    for tab in tabs:
        expect(tab.locator(".chips")).to_contain_text("delay_ms=77")

    def has_polling_stopped():
        before = count_polls()
        wait_for_worker_polls()
        return count_polls() == before

    for tab in tabs:
        tab.close()
    wait_until(has_polling_stopped, 90)
    stand.set_knobs(delay_ms=78)
    expect(open_page().locator(".chips")).to_contain_text("delay_ms=78")


def test_a_drill_shows_its_phases_and_verdict_and_a_container_offers_no_host_drill(
    stand, start_console, open_page
):
    drills = {name: read_drill(path).drill for name, path in list_drill_paths(stand.folder).items()}
    host_only_name = next(name for name, drill in drills.items() if drill.host_only)
    start_console(LISTEN_ADDR="127.0.0.1")
    page = open_page()
    select_tab(page, "Drills")
    select_option(page, "Drill", host_only_name)
    expect(page.get_by_text(f"stand drill {host_only_name}")).to_be_visible()
    expect(page.get_by_role("button", name="Run the drill")).to_have_count(0)

    select_option(page, "Drill", "stale-price")
    click_button(page, "Run the drill")
    expect(page.get_by_role("button", name="Traffic from a drill")).to_be_disabled()
    count = sum(len(phase.expect) + bool(phase.until) for phase in drills["stale-price"].phases)
    expect(page.locator(".verdict")).to_contain_text(f"of {count} expectations")
    expect(page.locator(".phase .check")).to_have_count(count)
    link = page.locator(".side").get_by_role("link", name="Dashboard")
    expect(link).to_have_attribute("href", re.compile("^/dashboards/shop-overview"))


def test_the_page_and_the_command_line_share_an_incident_whose_fault_is_hidden(
    stand, start_console, open_page
):
    start_console()
    page = open_page()
    select_tab(page, "Incident")
    select_option(page, "Scenario", "flaky-payment")
    page.get_by_label("Seed").fill("7")
    click_button(page, "Start the incident")
    expect(page.locator(".pager-message")).to_contain_text("Buyers cannot pay")
    assert "Incident 7, level 1" in stand.run_cli("incident", "status").stdout
    stand.run_cli("incident", "hint")
    expect(page.locator(".hint")).to_have_count(1)
    expect(page.locator(".status")).to_contain_text("of requests fail")
    assert "fail_rate" not in page.inner_text("main")
    select_tab(page, "Knobs")
    click_button(page, "Errors")
    expect(page.get_by_label("fail_rate", exact=True)).to_have_value("0")
    expect(page.locator("[data-changed=True] .key")).to_have_text(["payment_retries"])

    select_tab(page, "Incident")
    click_button(page, "Check the objective")
    expect(page.locator(".check[data-severity=error]").first).to_contain_text("share of buyers")
    select_option(page, "One or two causes", "Payments fail at random")
    page.keyboard.press("Escape")
    click_button(page, "Answer")
    expect(page.locator(".verdict")).to_have_attribute("data-severity", "ok")
    click_button(page, "Stop and reveal")
    expect(page.locator(".postmortem")).to_contain_text(re.compile(r"fail_rate=0\.[56]"))
