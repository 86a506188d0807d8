"""A class in which consoles are killed and teams miss an incident."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support import wait_until
from tests.support.classroom import create_instructor, log_in
from tests.support.console import click_button, open_browser, select_option, select_tab
from tests.support.stand import Client

pytestmark = pytest.mark.long


def read_results(instructor, directory):
    instructor.run_class("results", directory)
    return [json.loads(path.read_text()) for path in sorted(directory.rglob("*.json"))]


def test_a_team_that_missed_an_incident_gets_it_and_a_killed_console_keeps_its_result(tmp_path):
    with create_instructor(team_count=2, DB_POOL_MAX=7) as instructor:
        teams = instructor.start_class("--teams", 2)["teams"]
        instructor.run_class("run", 2, "kill", "console")
        failed = instructor.run_class("incident", "start", "slow-mail", check=False)
        assert failed.returncode == 1
        assert "Teams paged: 1." in failed.stdout
        assert "To retry: stand class incident start --team 2" in failed.stderr
        assert instructor.read_standings()[2]["state"] == "unreachable"

        instructor.run_class("run", 1, "kill", "worker")  # as an incident's fault may
        assert instructor.start_class()["teams"] == teams
        assert re.search("worker +stopped", instructor.run_class("run", 1, "status").stdout)
        refused = instructor.run_class("incident", "start", "slow-payment", check=False)
        assert "another incident is on" in refused.stderr
        assert "Teams paged: 1." in instructor.run_class("incident", "start").stdout

        team_client = Client(teams[1]["url"], teams[1]["token"])
        team_client.post(
            "/admin/incident/answer", json={"causes": ["mail-slow"]}
        ).raise_for_status()
        archive = instructor.stand.folder.data_root / "shop-stand-class/team-2/data/console/data"
        wait_until(
            lambda: any('"score": 40' in path.read_text() for path in archive.rglob("*.json"))
        )
        assert read_results(instructor, tmp_path) == []
        instructor.run_class("run", 2, "kill", "console")
        instructor.run_class("run", 1, "set", "db_pool_max=9")
        instructor.run_class("reset")
        assert "stopped" not in instructor.run_class("run", 1, "status").stdout
        standings = instructor.read_standings()
        assert [(standings[n]["state"], standings[n]["total_score"]) for n in (1, 2)] == [
            ("ready", 0),
            ("ready", 40),
        ]
        first, second = read_results(instructor, tmp_path)
        assert (first["item"], first["seed"]) == (second["item"], second["seed"])
        assert (second["student"], second["score"]) == ("Team 2", 40)
        assert instructor.read_json("run", 1, "config")["db_pool_max"] == 7

        instructor.run_class("reset", "--scores")
        assert instructor.read_standings()[2]["total_score"] == 0
        instructor.run_class("down", "--team", 1, "--wipe")
        assert instructor.read_json("handout")["teams"] == teams[1:]


def run_drill(page, name):
    select_tab(page, "Drills")
    select_option(page, "Drill", name)
    click_button(page, "Run the drill")
    expect(page.get_by_role("button", name="Traffic from a drill")).to_be_visible()


@pytest.mark.realtime
def test_a_drill_is_collected_and_an_incident_interrupts_a_running_one(tmp_path):
    with create_instructor(team_count=1) as instructor:
        [team] = instructor.start_class("--name", "Owls")["teams"]
        with open_browser(team["url"]) as open_page:
            page = open_page()
            log_in(page, team["token"])
            run_drill(page, "stale-price")
            expect(page.locator(".verdict")).to_contain_text("expectations")
            run_drill(page, "pool-cascade")
            instructor.run_class("incident", "start", "--level", 1)
        instructor.run_class("down")
        results = read_results(instructor, tmp_path)
        assert [(one["kind"], one["student"]) for one in results] == [
            ("drill", "Owls"),
            ("incident", "Owls"),
        ]
        assert results[0]["item"] == "stale-price"
