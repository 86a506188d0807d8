"""A console process in front of a test stand, and a real browser that uses it."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from stand.runtime import probes
from tests.support.browser import MISSING, find_chromium
from tests.support.stand import ROOT
from tests.support.waiting import wait_until

ADMIN_TOKEN, TEAM_TOKEN = "instructor-secret", "team-secret"
HOSTED = {"ADMIN_TOKEN": ADMIN_TOKEN, "TEAM_TOKEN": TEAM_TOKEN, "STAND_STUDENT": "Team 1"}
TIMEOUT_MS = 60_000
expect.set_options(timeout=TIMEOUT_MS)


@contextmanager
def run_console(stand, **variables):
    """Yield the process. Any output from it is a bug, and fails the test."""
    log_file = stand.folder.path / "console.log"
    environment = {**stand.folder.environ, "CONSOLE_PORT": str(stand.folder.get_port("console"))}
    # NiceGUI starts in a test mode if this variable is set.
    environment.pop("PYTEST_CURRENT_TEST", None)
    with log_file.open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "stand.console"],
            env=environment | variables,
            cwd=ROOT,
            stdout=log,
            stderr=log,
        )
    try:
        is_ready = probes.make_http_probe("console", "/healthz")
        wait_until(lambda: process.poll() is not None or is_ready(stand.folder), 90)
        assert process.poll() is None, log_file.read_text()
        yield process
    finally:
        process.terminate()
        process.wait(60)
    output = log_file.read_text()
    assert process.returncode == -signal.SIGKILL or not output, output


@contextmanager
def open_browser(console_url, locale="en-US"):
    """Yield `open_page(path)`. A script error, a dialog or a request elsewhere fails the test."""
    if not find_chromium():
        pytest.fail(MISSING, pytrace=False)
    errors = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        context = browser.new_context(
            viewport={"width": 1366, "height": 768},
            reduced_motion="reduce",
            timezone_id="Asia/Yekaterinburg",
            base_url=console_url,
            locale=locale,
        )
        context.set_default_timeout(TIMEOUT_MS)
        context.on("weberror", lambda error: errors.append(str(error.error)))
        context.on("dialog", lambda dialog: (errors.append(dialog.message), dialog.dismiss()))
        context.on("request", lambda one: one.url.startswith(console_url) or errors.append(one.url))

        def open_page(path="/"):
            page = context.new_page()
            page.goto(path)
            return page

        yield open_page
        browser.close()
    assert errors == []


def click_button(scope, name):
    scope.get_by_role("button", name=name).click()


def click_link(scope, name):
    scope.get_by_role("link", name=name, exact=True).first.click()


def select_tab(page, name):
    page.get_by_role("tab", name=name).click()


def select_option(page, label, option):
    page.locator(".q-select", has=page.get_by_label(label, exact=True)).click()
    page.keyboard.type(option)
    page.get_by_role("option", name=option, exact=True).click()


def submit_field(page, label, value):
    field = page.get_by_label(label, exact=True)
    field.fill(value)
    field.press("Enter")
