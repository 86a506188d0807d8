"""`stand course` with no stand running, and the default course's content."""

import json
import re

import pytest
from typer.testing import CliRunner

from stand.cli.app import app
from stand.course.file import DEFAULT_PATH, MAX_FILE_BYTES, read_course
from stand.course.items import KIND_KEYS, list_item_paths
from stand.engine.progress import record_result
from stand.errors import StandError
from stand.folder import Folder
from stand.incident.file import choose_scenario, load_scenarios
from tests.support import ROOT
from tests.support.ports import reserve_ports
from tests.support.results import make_result

CUSTOM_COURSE = """\
title: Мой курс
modules:
  - name: one
    title: {ru: "Повторы [red]"}
    drills: [retry-storm, backoff]
    incidents: [slow-payment]
"""


@pytest.fixture
def stand_directory(tmp_path, monkeypatch):
    with reserve_ports() as ports:
        monkeypatch.setenv("STAND_DIR", str(tmp_path))
        monkeypatch.setenv("CONSOLE_PORT", str(ports[0]))
        yield Folder.find()


def run_course(*arguments):
    result = CliRunner().invoke(app, ["course", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def write_course(stand_directory, text=CUSTOM_COURSE, encoding="utf-8"):
    (stand_directory.path / "course.yaml").write_text(text, encoding, newline="\r\n")


@pytest.mark.parametrize("kind", KIND_KEYS)
def test_the_default_course_has_every_item(stand_directory, kind):
    names = {item.real_name for item in read_course(stand_directory).items if item.kind == kind}
    assert names == list_item_paths(stand_directory, kind).keys()


def test_each_default_module_has_a_lesson_in_both_languages_and_pages_that_exist(stand_directory):
    for module in read_course(stand_directory).modules:
        assert module.schema.lesson.en
        assert re.search("[а-я]", module.schema.title.ru + module.schema.lesson.ru)
        assert [page for page in module.schema.reading if not (ROOT / page).is_file()] == []
        assert all(item.read_summary()[0] for item in module.items)


def test_the_first_module_has_only_short_drills(stand_directory):
    items = json.loads(run_course(1, "--json"))["items"]
    assert max(item["seconds"] for item in items if item["kind"] == "drill") <= 16


def test_the_drill_list_is_in_teaching_order(stand_directory):
    write_course(stand_directory)
    lines = CliRunner().invoke(app, ["drill"]).stdout.splitlines()
    names = [line.split()[0] for line in lines if line[:1].strip()]
    assert names[1:4] == ["retry-storm", "backoff", "adaptive-timeout"]


@pytest.mark.parametrize("language", ["en", "ru"])
def test_no_view_reveals_an_incident(stand_directory, language):
    module_count = len(read_course(stand_directory).modules)
    views = [[], ["--json"], *([number] for number in range(1, module_count + 1))]
    output = " ".join(" ".join(run_course(*view, "--lang", language).split()) for view in views)
    drills = list_item_paths(stand_directory, "drill")
    for name, resolved in load_scenarios(stand_directory).entries.items():
        assert resolved.scenario.title.get_text(language) not in output
        assert name in drills or not re.search(rf"(?<![\w-]){name}(?![\w-])", output)


def test_a_blind_name_starts_its_incident(stand_directory):
    for item in read_course(stand_directory).items:
        if item.kind == "incident":
            assert choose_scenario(stand_directory, 1, item.name).name == item.real_name


def test_a_kubernetes_drill_is_marked_and_is_never_the_next_step(stand_directory):
    write_course(stand_directory, CUSTOM_COURSE.replace("retry-storm", "rolling-update"))
    status = json.loads(run_course("--json"))
    optional, required, _incident = status["modules"][0]["items"]
    assert optional["title"].endswith("(Kubernetes only)")
    assert status["next"] == required
    listing = CliRunner().invoke(app, ["drill"], env={"COLUMNS": "200"}).stdout
    assert re.search(r"rolling-update .*\(Kubernetes only\)", listing)


def test_the_next_step_follows_the_progress(stand_directory):
    def get_progress():
        status = json.loads(run_course("--json"))
        states = [item["state"] for item in status["modules"][0]["items"]]
        return states, status["next"] and status["next"]["command"]

    write_course(stand_directory)
    record_result(stand_directory, make_result(item="retry-storm"))
    record_result(stand_directory, make_result(item="backoff", passed=False))
    assert get_progress() == (["done", "attempted", "new"], "stand drill backoff --quiz")
    record_result(stand_directory, make_result(item="backoff"))
    assert re.fullmatch("stand incident start case-[0-9a-f]{6}", get_progress()[1])
    record_result(stand_directory, make_result(item="slow-payment", kind="incident"))
    assert get_progress() == (["done"] * 3, None)
    assert "You have finished the course." in run_course()
    assert "Done: 0 of 3." in run_course("--reset")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_instructors_file_in_russian_alone_replaces_the_default(stand_directory, encoding):
    write_course(stand_directory, encoding=encoding)
    assert run_course().startswith("Мой курс\n\n1. Повторы [red]  0/3\n")
    assert "Why systems fall over" in run_course("--file", DEFAULT_PATH)


def test_the_template_is_a_valid_course(stand_directory):
    default_output = run_course()
    write_course(stand_directory, run_course("--template"))
    assert run_course() == default_output


@pytest.mark.parametrize(
    ("old", "new", "expected_error"),
    [
        ("backoff", "backof", ":5: modules[1].drills[2]: drills/ has no backof; did you mean"),
        ("backoff", "retry-storm", ":5: modules[1].drills[2]: retry-storm is already in the"),
        ("incidents", "incident", ":6: modules[1].incident: is not a known field"),
        ("[slow-payment]", "[../drills/queue]", ":6: modules[1].incidents[1]: incidents/ has no"),
        ("modules:", "modules: [", ":3: not valid YAML"),
        ("Мой", "x" * MAX_FILE_BYTES, f": larger than {MAX_FILE_BYTES} bytes"),
    ],
    ids=lambda value: value[:20],
)
def test_an_error_in_the_file_has_its_line(stand_directory, old, new, expected_error):
    write_course(stand_directory, CUSTOM_COURSE.replace(old, new))
    with pytest.raises(StandError, match=re.escape(f"course.yaml{expected_error}")):
        run_course()


def test_an_unknown_module_gets_a_suggestion(stand_directory):
    with pytest.raises(StandError, match="there is no module retrys; did you mean retries"):
        run_course("retrys")
