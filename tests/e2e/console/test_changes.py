"""The Releases, History and Profile views, in a browser."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import wait_until
from tests.support.console import click_button, click_link, open_browser, run_console, submit_field

pytestmark = pytest.mark.slow
MARKUP = "<img src=x onerror=alert(1)>"


def save_screenshot(page, name):
    if directory := os.environ.get("SCREENSHOT_DIRECTORY"):
        page.screenshot(path=Path(directory, f"{name}.png"))


def get_version(stand):
    return stand.shop.get("/healthz").headers["X-Shop-Version"]


def test_a_change_is_marked_listed_and_reverted_and_a_profile_is_drawn(
    stand, start_console, open_page
):
    start_console()
    source = {"origin": MARKUP, "note": MARKUP}
    stand.shop.post("/admin/config", params=source, json={"cache_ttl": 90, "payment_retries": 1})
    first_id = stand.shop.get("/admin/history").json()[-1]["id"]
    stand.set_knobs(payment_retries=2)
    page = open_page()
    expect(page.locator(".chart svg").first).to_contain_text(f"#{first_id + 1} payment_retries=2")
    save_screenshot(page, "overview")

    click_link(page, "History")
    first, second, third = (page.locator(f"#change-{first_id + offset}") for offset in range(3))
    expect(first).to_contain_text("cache_ttl 60 → 90")
    expect(first).to_contain_text(MARKUP)
    click_button(first, "Revert")
    expect(page.get_by_role("alert")).to_contain_text(f"conflicts with change {first_id + 1}")
    click_button(second, "Revert")
    expect(third).to_contain_text("console")
    expect(second).to_contain_text(f"reverted by change {first_id + 2}")
    assert stand.shop.get("/admin/config").json()["payment_retries"] == 1
    save_screenshot(page, "history")

    click_button(page, "Start traffic")
    click_link(page, "Profile")
    page.get_by_label("Duration").fill("0")
    click_button(page, "Record")
    expect(page.locator(".view")).to_contain_text("seconds must be above 0")
    page.get_by_label("Duration").fill("3")
    click_button(page, "Record")
    frame = page.locator(".frame > span", has_text="CheckoutService.place_order").first
    expect(frame).to_be_visible()
    save_screenshot(page, "profile")
    full_width = page.locator(".frame > span").first.bounding_box()["width"]
    assert frame.bounding_box()["width"] < full_width
    frame.click()
    assert frame.bounding_box()["width"] == pytest.approx(full_width)
    with page.expect_download() as download:
        click_button(page, "Download")
    assert "CheckoutService.place_order" in download.value.path().read_text()


def test_a_release_is_read_deployed_and_rolled_back(start_stand):
    stand = start_stand()
    with run_console(stand), open_browser(stand.get_url("console")) as open_page:
        page = open_page("/releases/9.9.9")
        expect(page.locator(".view")).to_contain_text("there is no release '9.9.9'")
        click_link(page, "Releases")
        status = page.locator(".release-status")
        expect(status.get_by_role("button", name="Roll back")).to_be_disabled()
        page.locator(".release-list a", has_text="1.1.0").click()
        expect(page.locator(".diff .added").first).to_be_visible()
        click_button(page, "Deploy to all")
        expect(status).to_contain_text("The shop runs 1.1.0.")
        assert get_version(stand) == "1.1.0"
        click_button(status, "Roll back to 1.0.0")
        expect(status).to_contain_text("The shop runs 1.0.0.")

        click_link(page, "History")
        expect(page.locator("#change-2")).to_contain_text("version 1.1.0 → 1.0.0")
        click_button(page.locator("#change-2"), "Revert")
        expect(page.locator("#change-3")).to_contain_text("reverts change 2")
        assert get_version(stand) == "1.1.0"


@pytest.mark.long
def test_a_canary_is_promoted_by_hand_and_by_the_gate(start_stand):
    stand = start_stand("gateway", "prometheus")
    with run_console(stand), open_browser(stand.get_url("console")) as open_page:
        page = open_page("/releases/1.1.0")
        status = page.locator(".release-status")
        submit_field(page, "Share of the canary", "100")
        click_button(page, "Deploy as canary")
        expect(page.get_by_role("alert")).to_contain_text("from 1 to 99 %, got 100")
        submit_field(page, "Share of the canary", "50")
        click_button(page, "Deploy as canary")
        expect(status).to_contain_text("canary 1.1.0 at 50 %")
        save_screenshot(page, "releases")
        click_button(status, "Promote")
        expect(status).to_contain_text("The shop runs 1.1.0.")

        page.locator(".release-list a", has_text="1.1.1").click()
        expect(page.locator(".release .page-title")).to_have_text("1.1.1")
        submit_field(page, "Share of the canary", "50")
        page.get_by_role("checkbox", name="Promote or roll back automatically").click()
        wait_until(lambda: "in progress" not in status.inner_text(), 60)
        click_button(page, "Deploy as canary")
        click_button(status, "Send traffic through it")
        expect(status).to_contain_text("Comparing for")
        expect(status.locator(".notice")).to_be_visible(timeout=120_000)
        failed_scrapes = stand.query_prometheus("count_over_time((up == 0)[3m:2s])")
        assert "Promoted 1.1.1" in status.inner_text(), failed_scrapes
        save_screenshot(page, "gate")
        assert get_version(stand) == "1.1.1"
