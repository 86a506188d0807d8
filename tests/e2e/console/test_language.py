"""The console follows its switch, then STAND_LANG, then the browser, separately for each page."""

import pytest
from playwright.sync_api import expect

from tests.support.console import click_button, click_link, open_browser, submit_field
from tests.support.stand import Client


@pytest.mark.slow
def test_a_russian_page_stays_russian_beside_an_english_one(stand, start_console):
    start_console()
    with open_browser(stand.get_url("console"), locale="ru-RU") as open_page:
        russian, english = open_page(), open_page()
        click_button(english, "English")
        expect(english.get_by_role("button", name="Start traffic")).to_be_visible()
        expect(russian.locator("html")).to_have_attribute("lang", "ru")
        expect(russian.locator("[data-knob=delay_ms]")).to_contain_text("Сколько длится платёж")

        # One task refreshes both pages.
        click_button(english, "Start traffic")
        expect(russian.get_by_role("status").first).to_have_text("Всё в порядке")
        expect(english.get_by_role("status").first).to_have_text("Healthy")
        click_button(russian, "Снять трафик")

        # An event and a view's timer run outside the page's request.
        click_link(russian, "Логи")
        submit_field(russian, "Статус", "many")
        expect(russian.get_by_role("alert").first).to_contain_text("получено 'many'")


def test_the_login_page_follows_the_switch_then_the_variable(stand, start_console):
    start_console(ADMIN_TOKEN="secret", STAND_LANG="ru")
    http = Client(stand.get_url("console"))
    assert "Войти" in http.get("/", headers={"Accept-Language": "en-US,en;q=0.9"}).text
    assert "Log in" in http.get("/", headers={"Cookie": "console_language=en"}).text
    assert "Войти" in http.get("/", headers={"Cookie": "console_language=klingon"}).text
