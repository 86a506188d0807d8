"""A class from start to end: three teams, one incident, the scoreboard and the gradebook."""

import csv
import json
import socket
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from stand.classroom.ports import is_port_free
from stand.classroom.store import ClassStore
from tests.support.classroom import create_instructor, log_in, submit_diagnosis
from tests.support.console import click_button, open_browser, select_option, select_tab
from tests.support.stand import Client

pytestmark = pytest.mark.slow

NAMES = ["Idle", """O'Hint <b>"$x"</b>""", "Совы"]
# Its objective allows seconds for each request, which a busy test machine also meets.
SCENARIO = """
title: The mail provider failed
level: 1
pager: Buyers get no confirmation.
load:
  buyers: {scenario: checkout, rate: 2}
setup: {mail_mode: inline}
draw: {delay: 5000 to 6000}
fault: {mail_delay_ms: $delay}
causes: [mail-slow]
objective:
  seconds: 3
  serve:
    buyers: {share: 0.5, within: 3}
hints: [Look at the mail.]
explanation: Mail took $delay ms.
cures:
  right: {mail_mode: queue}
  wrong: {payment_retries: 10}
"""


def open_incident(page, token):
    log_in(page, token)
    expect(page.locator("body")).to_contain_text("Knobs")  # a failure shows the page's text
    select_tab(page, "Incident")
    expect(page.locator(".pager-message")).to_have_text("Buyers get no confirmation.")


def repair_and_check(page):
    select_tab(page, "Knobs")
    click_button(page.locator(".topics"), "Money")
    select_option(page, "mail_mode", "queue")
    expect(page.locator(".chips")).to_contain_text("mail_mode=queue")
    select_tab(page, "Incident")
    click_button(page, "Check the objective")
    expect(page.get_by_text("The objective is met")).to_be_visible()


def get_port(url):
    return urlsplit(url).port


def test_three_teams_play_an_incident_and_are_ranked_and_graded(tmp_path):
    scenario_path, results_path = tmp_path / "mail-outage.yaml", tmp_path / "results"
    scenario_path.write_text(SCENARIO)
    with create_instructor(team_count=3) as instructor:
        started = instructor.start_class("--teams", 3, *(f"--name={name}" for name in NAMES))
        teams, scoreboard_url = started["teams"], started["instructor"]["scoreboard_url"]
        assert [team["name"] for team in teams] == NAMES
        assert started["instructor"]["token"] not in instructor.run_class("handout").stdout
        assert Client(scoreboard_url).get("/", headers={"Host": "rebound.test"}).status_code == 403

        output = instructor.run_class("incident", "start", scenario_path)
        assert "Teams paged: 3." in output.stdout
        assert "mail" not in output.stdout + output.stderr
        for route in ("progress", "results"):
            team_client = Client(teams[0]["url"], teams[0]["token"])
            assert team_client.get(f"/admin/class/{route}").status_code == 403

        play_incident(teams, scoreboard_url, lambda: instructor.run_class("incident", "stop"))
        standings = instructor.read_standings()
        assert [standings[number]["rank"] for number in (3, 2, 1)] == [1, 2, 3]

        assert "3, of which new: 3" in instructor.run_class("results", results_path).stdout
        instructor.run_class("run", 1, "psql", "-c", "CREATE TABLE kept AS SELECT 41 + 1 AS value")
        instructor.run_class("down")
        assert all(is_port_free(get_port(url)) for url in (scoreboard_url, teams[0]["url"]))
        assert "3, of which new: 0" in instructor.run_class("results", results_path).stdout
        instructor.stand.run_cli("grade", results_path, "--csv", tmp_path / "grades.csv")
        with (tmp_path / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            grades = {row[0]: float(row[1]) for row in list(csv.reader(file))[1:]}
        assert grades == {team["name"]: team["score"] for team in standings.values()}

        # Another program has taken the port of team 1's database.
        postgres_port = ClassStore(instructor.stand.folder).read_class().teams[0].ports["postgres"]
        with socket.create_server(("127.0.0.1", postgres_port)):
            restarted = instructor.start_class("--teams", 1)
        assert restarted == started | {"teams": teams[:1]}
        assert "3, of which new: 0" in instructor.run_class("results", results_path).stdout
        assert instructor.run_class("run", 1, "psql", "-Atc", "TABLE kept").stdout == "42\n"
        assert instructor.read_json("handout")["teams"] == teams

        instructor.run_class("down", "--wipe")
        assert list(instructor.stand.folder.data_root.iterdir()) == []
        assert is_port_free(get_port(scoreboard_url))
        seeds = [json.loads(path.read_text())["seed"] for path in results_path.rglob("*.json")]
        assert seeds == seeds[:1] * 3


def play_incident(teams, scoreboard_url, stop_incident):
    """Team 3 is right at once, team 2 after a hint and a wrong answer, and team 1 does nothing."""
    with open_browser("http://127.0.0.1") as open_page:
        board = open_page(scoreboard_url)
        expect(board.locator("td.state")).to_have_text(["diagnosing"] * 3)

        # One console page at a time, because each redraws its charts every second.
        with open_page(teams[0]["url"]) as page:
            log_in(page, teams[1]["token"])
            expect(page.get_by_role("alert")).to_contain_text("token")
            open_incident(page, teams[0]["token"])

        with open_page(teams[2]["url"]) as page:
            open_incident(page, teams[2]["token"])
            submit_diagnosis(page, "Sending mail is slow", "ok")
            expect(board.locator("td.state").first).to_have_text("diagnosed")
            repair_and_check(page)

        page = open_page(teams[1]["url"])
        open_incident(page, teams[1]["token"])
        click_button(page, "Hint")
        submit_diagnosis(page, "Every payment is slow", "error")
        page.locator(".causes .q-chip__icon--remove").click()
        expect(page.locator(".causes .q-chip")).to_have_count(0)
        submit_diagnosis(page, "Sending mail is slow", "ok")
        repair_and_check(page)

        expect(board.locator("td.state")).to_have_text(["solved", "solved", "diagnosing"])
        expect(board.locator("td.name")).to_have_text(NAMES[::-1])
        expect(board.locator("td.hints")).to_have_text(["", "1", ""])
        expect(board.locator("td.wrong")).to_have_text(["", "1", ""])
        live_scores = board.locator("td.score").all_inner_texts()
        first, second, third = map(int, live_scores)
        assert 80 <= first <= 100
        assert 60 <= second <= 80
        assert third == 0
        assert not any(text in board.content() for text in ("mail", *(t["token"] for t in teams)))

        stop_incident()
        expect(board.locator("td.state")).to_have_text(["finished"] * 3)
        expect(board.locator("td.total")).to_have_text(live_scores)
        expect(page.locator(".postmortem")).to_contain_text("Mail took")
