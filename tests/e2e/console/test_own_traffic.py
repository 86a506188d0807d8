"""The command line stops the console's traffic before it measures or resets the stand."""

import pytest
from playwright.sync_api import expect

from tests.support import wait_until
from tests.support.console import click_button
from tests.support.drills import write_drill

pytestmark = pytest.mark.slow
DRILL = """
load: {scenario: checkout, rate: 5}
phases:
  - name: down
    seconds: 1
    set: {fail_rate: 1}
    expect: {attempts: metric("shop_payment_requests_total") / count("order") == 4}
"""


@pytest.mark.parametrize("command", ["drill", "reset"])
def test_a_command_stops_the_guides_traffic(stand, start_console, open_page, tmp_path, command):
    start_console()
    page = open_page()
    click_button(page, "Send traffic")
    wait_until(lambda: stand.get_counter_increase("shop_orders_created_total"))

    arguments = [write_drill(tmp_path, DRILL)] if command == "drill" else []
    output = stand.run_cli(command, *arguments).stdout

    assert "Stopped the console's traffic." in output
    expect(page.locator(".status")).to_have_text("No traffic")
