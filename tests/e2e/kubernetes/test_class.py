"""A class of two teams, who reach their consoles through the Ingress."""

import csv
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.support import wait_until
from tests.support.classroom import create_instructor, log_in, submit_diagnosis
from tests.support.console import click_button, click_link, open_browser, select_tab, submit_field
from tests.support.kubernetes.stand import KubernetesStand, create_directory

pytestmark = pytest.mark.kubernetes

REPAIR_SCRIPT = "ALTER SYSTEM RESET default_transaction_read_only; SELECT pg_reload_conf()"


@pytest.fixture(scope="module")
def instructor(cluster):
    with create_instructor(team_count=1) as instructor:
        yield instructor


@pytest.fixture(scope="module")
def teams(instructor, values_file):
    # Chromium resolves every subdomain of localhost to the loopback interface.
    options = ("--kubernetes", "--domain=localhost", "--values", values_file)
    return instructor.start_class("--teams=2", *options)["teams"]


@pytest.fixture(scope="module")
def stands(cluster, teams, tmp_path_factory):
    namespaces = list_team_namespaces(cluster)
    directories = [create_directory(tmp_path_factory.mktemp("team"), name) for name in namespaces]
    return [KubernetesStand(cluster, directory) for directory in directories]


def list_team_namespaces(cluster):
    names = [each["metadata"]["name"] for each in cluster.list_objects("namespaces")]
    return sorted(name for name in names if name.startswith("shop-"))


def get_console_client(cluster, team, token):
    return cluster.get_ingress_client(urlsplit(team["url"]).hostname, token)


@contextmanager
def open_console(cluster, team, path):
    with open_browser(f"{team['url']}:{cluster.ingress_port}") as open_page:
        page = open_page(path)
        log_in(page, team["token"])
        yield page


def list_order_statuses(stands):
    return [stand.log_in_buyer(900).place_order().status_code for stand in stands]


def test_each_team_has_its_own_orders_and_its_own_pods(instructor, stands):
    first, second = stands
    data = second.read_stored_data()
    assert first.read_stored_data() == data
    assert first.log_in_buyer().place_order().status_code == 201
    assert first.read_stored_data() != data
    assert second.read_stored_data() == data

    instructor.run_class("run", 1, "kill", "payment")
    assert "payment" not in first.get_pods()
    assert second.log_in_buyer().place_order().status_code == 201
    instructor.run_class("reset")
    assert first.log_in_buyer().place_order().status_code == 201


def test_a_token_opens_only_its_own_console_and_no_instructor_route(cluster, teams):
    for team, other_team in (teams, teams[::-1]):
        client = get_console_client(cluster, team, team["token"])
        wait_until(lambda client=client: client.get("/").is_success)
        assert client.post("/admin/incident/start", json={}).status_code == 403
        assert get_console_client(cluster, team, other_team["token"]).get("/").status_code == 401


def test_both_teams_diagnose_an_incident_and_one_repairs_it_with_sql(
    cluster, instructor, teams, stands, tmp_path
):
    assert "Teams paged: 2." in instructor.run_class("incident", "start", "no-writes").stdout
    with open_console(cluster, teams[0], "/") as page:
        select_tab(page, "Incident")
        submit_diagnosis(page, "The database is read-only", "ok")
    with open_console(cluster, teams[1], "/sql") as page:
        submit_field(page, "SQL statements", "COPY (SELECT 1) TO PROGRAM 'true'")
        expect(page.locator(".script-output")).to_contain_text("permission denied")
        submit_field(page, "SQL statements", REPAIR_SCRIPT)
        expect(page.locator(".script-output").first).to_contain_text("pg_reload_conf")
        click_link(page, "Overview")
        select_tab(page, "Incident")
        submit_diagnosis(page, "The database is read-only", "ok")
        click_button(page, "Check the objective")
        expect(page.get_by_text("The objective is met")).to_be_visible()
    assert list_order_statuses(stands) == [503, 201]
    standings = instructor.read_standings()
    assert [(standings[n]["rank"], standings[n]["state"]) for n in (2, 1)] == [
        (1, "solved"),
        (2, "diagnosed"),
    ]

    instructor.run_class("incident", "stop")
    assert list_order_statuses(stands) == [201, 201]
    instructor.run_class("results", tmp_path / "results")
    instructor.stand.run_cli("grade", tmp_path / "results", "--csv", tmp_path / "grades.csv")
    with (tmp_path / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        grades = {row[0]: float(row[1]) for row in list(csv.reader(file))[1:]}
    assert grades == {team["name"]: team["score"] for team in standings.values()}


def test_a_team_repairs_only_its_own_stand_with_a_new_api_key(cluster, instructor, teams, stands):
    assert "Teams paged: 2." in instructor.run_class("incident", "start", "revoked-api-key").stdout
    with open_console(cluster, teams[0], "/operations") as page:
        page.get_by_label("API key").fill(page.locator(".api-keys .key").last.inner_text())
        click_button(page, "Apply")
        expect(page.get_by_text("The settings are applied.")).to_be_visible()
    assert list_order_statuses(stands) == [201, 502]
    instructor.run_class("incident", "stop")
    standings = instructor.read_standings()
    assert standings[1]["score"] > standings[2]["score"] == 0


def test_down_keeps_the_data_and_the_scores(instructor, teams, stands):
    assert stands[0].log_in_buyer().place_order().status_code == 201
    data, standings = stands[0].read_stored_data(), instructor.read_standings()
    instructor.run_class("down")
    assert [stand.get_pods() for stand in stands] == [{}, {}]

    assert instructor.start_class()["teams"] == teams
    assert stands[0].read_stored_data() == data
    assert instructor.read_standings() == standings


def test_wipe_deletes_the_namespaces_and_releases_their_volumes(cluster, instructor, stands):
    claims = [claim for stand in stands for claim in stand.list_objects("persistentvolumeclaims")]
    volume_names = [claim["spec"]["volumeName"] for claim in claims]
    instructor.run_class("down", "--wipe")
    assert list_team_namespaces(cluster) == []
    volumes = cluster.list_objects("persistentvolumes", *volume_names)
    assert {volume["status"]["phase"] for volume in volumes} == {"Released"}
