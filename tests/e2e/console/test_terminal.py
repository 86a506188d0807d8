from playwright.sync_api import expect

from tests.support.console import click_button, click_link, submit_field
from tests.support.stand import Client


def test_the_views_run_cancel_and_recall_scripts(stand, start_console, open_page):
    start_console()
    page = open_page("/sql")
    latest_output = page.locator(".script-output").first
    script = """SELECT '<img src=x onerror=alert(1)>' AS "<b>"; TABLE lab_journal"""
    submit_field(page, "SQL statements", script)
    expect(latest_output.locator("th")).to_have_text("<b>")
    expect(latest_output.locator("td")).to_have_text("<img src=x onerror=alert(1)>")
    expect(latest_output.get_by_role("alert")).to_contain_text("permission denied")

    submit_field(page, "SQL statements", "SELECT pg_sleep(100)")
    click_button(page, "Cancel")
    expect(latest_output.get_by_role("alert")).to_have_text("the script was cancelled")

    click_link(page, "Redis")
    submit_field(page, "Redis commands", "ACL WHOAMI")
    expect(latest_output.locator(".rows")).to_have_text("stand_console")

    click_link(page, "SQL")
    expect(page.locator(".script-output")).to_have_count(2)
    editor = page.get_by_label("SQL statements")
    for expected in ("SELECT pg_sleep(100)", script):
        editor.press("ArrowUp")
        expect(editor).to_have_value(expected)


def test_a_team_runs_scripts_through_the_routes(stand, start_console):
    start_console(ADMIN_TOKEN="instructor-token-0123", TEAM_TOKEN="team-token-0123456789")
    team = Client(stand.get_url("console"), "team-token-0123456789")
    [result] = team.post("/admin/sql", json={"script": "SELECT session_user"}).json()["results"]
    assert (result["rows"], result["error"]) == ([["stand_console"]], None)
    [result] = team.post("/admin/redis", json={"script": "MONITOR"}).json()["results"]
    assert result["error"]["message"] == "the console does not allow this command"
    assert team.post("/admin/sql", json={"script": ";"}).status_code == 409
