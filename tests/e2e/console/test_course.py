"""The course's page, the quiz and the result's download, in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from stand.engine.progress import record_result
from stand.engine.result import decode_result
from stand.folder import Folder
from tests.support.console import click_button, click_link
from tests.support.results import make_result

pytestmark = pytest.mark.slow

COURSE = """\
title: <b>Курс</b>
modules:
  - {name: one, title: First, lesson: <i>Read</i>, drills: [baseline, backoff]}
  - {name: two, title: Second, reading: ["javascript:alert(1)"], incidents: [slow-payment]}
"""


def test_a_console_in_a_container_shares_the_course_and_the_progress_with_the_host(
    stand, start_console, open_page, tmp_path
):
    host, container = tmp_path / "host", tmp_path / "container"
    for directory in (host, container):
        directory.mkdir()
        (directory / ".env").write_bytes(stand.folder.env_file.read_bytes())
    (host / "course.yaml").write_text(COURSE, encoding="utf-8")
    record_result(Folder(host, {}), make_result(item="baseline"))
    start_console(LISTEN_ADDR="127.0.0.1", STAND_DIR=str(container), STAND_STUDENT="Анна")
    page = open_page()
    click_link(page, "Course")
    expect(page.locator(".next-step")).to_contain_text("Little's law")

    stand.run_cli("course", STAND_DIR=host)
    expect(page.locator(".course")).to_contain_text("<b>Курс</b>Done: 1 of 3.")
    expect(page.get_by_text("<i>Read</i>")).to_be_visible()
    click_button(page.locator(".next-step"), "Open")
    panel = page.locator(".side")
    fields = panel.get_by_label("seconds of backoff per order")
    fields.first.fill("many")
    expect(panel).not_to_contain_text("each delay is twice")
    expect(panel.locator(".check")).to_have_count(0)
    click_button(panel, "Run the drill")
    expect(page.get_by_text("doubling, seconds of backoff per order: Expected a")).to_be_visible()

    fields.first.fill("1,75")
    fields.last.fill("9")
    click_button(panel, "Run the drill")
    expect(panel.locator(".prediction")).to_have_text(["you said: 1.75 close", "you said: 9 off"])
    expect(panel).to_contain_text("each delay is twice")
    with page.expect_download() as download:
        click_button(panel, "Download the result")
    result = decode_result(download.value.path().read_bytes())
    assert (result.student, result.item, result.score) == ("Анна", "backoff", 75)
    assert [prediction.predicted for prediction in result.predictions] == [1.75, 9]
    status = json.loads(stand.run_cli("course", "--json", STAND_DIR=host).stdout)
    assert (status["done"], status["next"]["kind"]) == (2, "incident")

    expect(page.get_by_text("javascript:alert(1)")).to_be_visible()
    expect(page.locator(".course a")).to_have_count(0)
    click_button(page.locator(".next-step"), "Start")
    expect(page.locator(".pager-message")).to_be_visible()
    assert "slow-payment" not in page.locator("body").inner_text()
    click_button(panel, "Stop and reveal")

    (host / "course.yaml").unlink()
    stand.run_cli("course", "--reset", STAND_DIR=host)
    expect(page.locator(".course")).to_contain_text("Why systems fall overDone: 0 of")
