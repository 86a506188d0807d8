"""A team and its instructor use a hosted stand, each from a real browser."""

import json

import pytest
from playwright.sync_api import expect

from tests.support import wait_until
from tests.support.console import (
    ADMIN_TOKEN,
    HOSTED,
    TEAM_TOKEN,
    click_button,
    click_link,
    open_browser,
    run_console,
    select_option,
    select_tab,
    submit_field,
)
from tests.support.stand import Client

pytestmark = pytest.mark.slow


def get_button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_team_repairs_the_incident_that_only_the_instructor_controls(
    stand, start_console, open_page
):
    start_console(**HOSTED)
    instructor = Client(stand.get_url("console"), ADMIN_TOKEN, timeout=180)
    page = open_page(f"/#token={TEAM_TOKEN}")
    expect(page.locator(".bar .brand")).to_have_text("Team 1")
    assert TEAM_TOKEN not in page.url
    select_tab(page, "Incident")
    expect(page.get_by_text("The instructor starts and stops incidents.")).to_be_visible()
    assert "revoked-api-key" not in page.content()

    submit_field(page, "Rate", "21")
    click_button(page, "Start traffic")
    expect(page.get_by_text("at most 20, got 21")).to_be_visible()
    select_tab(page, "Drills")
    click_button(page, "Run the drill")
    expect(get_button(page, "Stop the drill")).to_be_visible()
    start = {"name": "revoked-api-key", "seed": 4321}
    instructor.post("/admin/incident/start", json=start).raise_for_status()
    active = instructor.get("/admin/incident/answers").json()["active"]
    assert active.items() >= start.items()

    select_tab(page, "Incident")
    expect(page.locator(".pager-message")).to_be_visible()
    expect(get_button(page, "Reset all")).to_be_disabled()
    for name in ("Stop and reveal", "Show the answer"):
        expect(get_button(page, name)).to_have_count(0)
    status = Client(stand.get_url("console"), TEAM_TOKEN).post("/admin/incident/status", json={})
    for text in (page.locator(".side").inner_text(), status.json()["heading"]):
        assert "4321" not in text

    page.get_by_text("Where the console has each").click()
    click_link(page.locator(".command-guide"), "Operations")
    new_key = page.locator(".api-keys .key").last.inner_text()
    page.get_by_label("API key").fill(new_key)
    page.get_by_label("Keep-alive").fill("20")
    click_button(page, "Apply")
    expect(page.get_by_text("The settings are applied.")).to_be_visible()
    assert stand.shop.get("/admin/provider").json()["api_key"] == new_key

    summary = instructor.post("/admin/incident/stop", json={}).json()
    assert summary["repaired"]
    assert summary["needless_changes"] == ["keep_alive_seconds"]
    click_button(page, "Controls")
    expect(page.locator(".score")).to_have_text(f"Score: {summary['score']} of 100")
    expect(page.get_by_label("Your name")).to_have_count(0)
    with page.expect_download() as download:
        click_button(page, "Download the result")
    assert json.loads(download.value.path().read_text())["student"] == "Team 1"


def test_the_instructor_sees_the_answer_and_leaves_no_tab_to_the_team(
    stand, start_console, open_page
):
    start_console(**HOSTED)
    page = open_page()
    submit_field(page, "Your team's token", ADMIN_TOKEN)
    expect(page.locator(".bar .brand")).to_have_text("Team 1 · instructor")
    select_tab(page, "Incident")
    select_option(page, "Scenario", "flaky-payment")
    click_button(page, "Start the incident")
    click_button(page, "Show the answer")
    expect(page.locator(".postmortem")).to_contain_text("fail_rate=")

    second_tab = open_page("/history")
    click_button(second_tab, "Log out")
    expect(page.get_by_label("Your team's token")).to_be_visible()
    submit_field(second_tab, "Your team's token", TEAM_TOKEN)
    expect(page.locator(".bar .brand")).to_have_text("Team 1")
    expect(page.locator(".pager-message")).to_be_visible()
    expect(page.locator(".postmortem")).to_have_count(0)


@pytest.mark.long
def test_a_team_operates_the_services_and_never_receives_the_admin_token(start_stand):
    stand = start_stand("prometheus", "telemetry", "gateway", **HOSTED)
    for service, route in {
        "shop": "GET /admin/config",
        "payment": "GET /admin/config",
        "worker": "PUT /admin/consumer",
        "telemetry": "GET /admin/logs",
    }.items():
        team = Client(stand.get_url(service), TEAM_TOKEN)
        assert team.request(*route.split()).status_code == 401, service

    with run_console(stand, **HOSTED), open_browser(stand.get_url("console")) as open_page:
        page, frames = open_page(f"/#token={TEAM_TOKEN}"), []
        page.on("websocket", lambda socket: socket.on("framereceived", frames.append))
        click_button(page, "Start traffic")
        stand.payment.put("/admin/lab/hidden", json={"fail_rate": 0.5}).raise_for_status()
        click_button(page, "Reset all")
        expect(page.get_by_text("the stand is busy with an incident")).to_be_visible()
        stand.runtime.kill_service("payment")
        click_button(page, "Reset all")
        expect(page.get_by_text("payment does not answer at").first).to_be_visible()
        assert stand.runtime.get_state("payment") == "stopped"
        stand.runtime.start_services("payment")
        assert stand.payment.get("/admin/lab/hidden").json()["active"]

        click_link(page, "Operations")
        stand.get_client("worker").put("/admin/consumer", json={"enabled": False})
        get_button(page.locator("[data-name=worker]"), "Start").click()
        wait_until(lambda: stand.get_metric("shop_worker_consuming", "worker"))
        previous_pid = stand.runtime.supervisor.get_pids()["shop"]
        get_button(page.locator("[data-name=shop]"), "Restart").click()
        expect(page.get_by_text("shop is restarted.")).to_be_visible()
        assert stand.runtime.supervisor.get_pids()["shop"] != previous_pid
        expect(get_button(page, "Restart")).to_have_count(2)
        for service in ("shop", "payment", "worker", "gateway", "redis", "postgres"):
            get_button(page.locator(f"[data-name={service}]"), "Output").click()
        expect(page.locator(".output")).to_contain_text("ready to accept connections")
        click_button(page, "Close the breaker")
        expect(page.get_by_text("The breaker is closed.")).to_be_visible()
        click_button(page, "Run the audit")
        expect(page.get_by_text("duplicate charges")).to_be_visible()
        click_button(page, "Replay dead letters")
        expect(page.get_by_text("Replayed 0.")).to_be_visible()

        page.reload()
        for link in page.locator(".navigation a").all():
            link.click()
            expect(link).to_have_attribute("aria-current", "page")
            expect(page.locator(".loading:visible")).to_have_count(0)
            frames.append(page.content())
            assert page.locator("a[href^='http']").count() == 0
        assert ADMIN_TOKEN not in str(frames)
