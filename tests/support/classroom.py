"""An instructor with an own directory, whose class gets ports that no other test uses."""

import json
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.support.console import click_button, select_option
from tests.support.ports import reserve_ports
from tests.support.stand import create_stand


class Instructor:
    def __init__(self, stand, ports):
        self.stand, self.port_range = stand, f"{ports[0]}-{ports[-1]}"

    def run_class(self, *arguments, **options):
        """`instructor.run_class("incident", "stop")`"""
        return self.stand.run_cli("class", *arguments, timeout=600, **options)

    def read_json(self, *arguments, **options):
        return json.loads(self.run_class(*arguments, "--json", **options).stdout)

    def start_class(self, *arguments, **options):
        return self.read_json("up", "--ports", self.port_range, *arguments, **options)

    def read_standings(self):
        return {team["number"]: team for team in self.read_json("status")["teams"]}


@contextmanager
def create_instructor(team_count, **variables):
    """`variables` are the instructor's `.env`. The instructor's own stand is not started."""
    with create_stand(**variables) as stand, reserve_ports(block_count=team_count) as ports:
        instructor = Instructor(stand, ports)
        try:
            yield instructor
        finally:
            for path in stand.folder.data_root.glob("*/team-*/data/logs/console.log"):
                print(path, path.read_text())  # pytest shows it if the test fails
            instructor.run_class("down", "--wipe")


def log_in(page, token):
    page.locator("#token").fill(token)
    click_button(page, "Log in")


def submit_diagnosis(page, cause, expected_severity):
    select_option(page, "One or two causes", cause)
    page.keyboard.press("Escape")
    click_button(page, "Answer")
    expect(page.locator(".verdict")).to_have_attribute("data-severity", expected_severity)
