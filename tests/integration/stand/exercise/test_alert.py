import codecs

import pytest

from stand.exercise.alert.grader import open_grader
from stand.exercise.alert.scenarios import read_scenarios
from stand.exercise.catalog import find_exercise
from stand.exercise.scoring import build_alert_result
from stand.exercise.workspace import render_skeleton
from stand.folder import Folder
from tests.support.exercises import MISTAKES, edit_solution, make_wrong_solution, read_solution

NAME = "alert-rule"
EXERCISE = find_exercise(Folder.find(), NAME)
SCENARIOS = read_scenarios(EXERCISE.directory)


@pytest.fixture(scope="module")
def check_rule(tmp_path_factory):
    path = tmp_path_factory.mktemp("alert") / EXERCISE.file_name

    def check_content(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return grader.check_file(path)

    with open_grader(list(SCENARIOS.values())) as grader:
        yield check_content


@pytest.mark.parametrize("index", range(2))
def test_right_rule_passes_every_scenario(check_rule, index):
    report = check_rule(read_solution(NAME, index))
    assert [result.message for result in report.results if not result.passed] == []
    assert (len(report.results), build_alert_result(NAME, report).score) == (len(SCENARIOS), 100)


@pytest.mark.parametrize("mistake", MISTAKES[NAME])
def test_typical_mistake_fails_its_scenario(check_rule, mistake):
    expected, report = MISTAKES[NAME][mistake], check_rule(make_wrong_solution(NAME, mistake))
    failure = next(result for result in report.results if not result.passed)
    assert expected.expected_check in failure.scenario.title.en
    assert expected.expected_message in failure.message.get_translation()
    assert not report.passed


@pytest.mark.parametrize("expression", ["vector(0) > 1", "vector(1)"])
def test_rule_that_never_or_always_fires_scores_0(check_rule, expression):
    report = check_rule(render_skeleton(EXERCISE).replace("vector(0) > 1", expression))
    result = build_alert_result(NAME, report)
    assert (report.error, result.passed, result.score) == ("", False, 0)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("> 0.05", "> > 0.05", ":5: groups[1].rules[1].expr: Prometheus: "),
        ("for: 3m", "for: 3 minutes", ":9: groups[1].rules[1].for: expected a duration"),
        ("for: 3m", "fro: 3m", ":9: groups[1].rules[1].fro: is not a known field"),
        ("  - name", "\t- name", ":2: not valid YAML"),
    ],
)
def test_error_names_the_file_and_the_line(check_rule, old, new, expected):
    report = check_rule(edit_solution(NAME, old, new))
    assert f"alert_rule.yml{expected}" in report.error
    assert not report.passed


def test_file_without_alerts_fails(check_rule):
    assert "from 1 to 5 alerts" in check_rule("groups: []").error


def test_file_with_a_bom_and_crlf_passes(check_rule):
    assert check_rule(codecs.BOM_UTF8 + read_solution(NAME).replace("\n", "\r\n").encode()).passed


def test_series_have_the_names_and_labels_of_the_shop(stand):
    exported = {
        (sample.labels["method"], sample.labels["route"], sample.labels["status"])
        for sample in stand.get_samples()
        if sample.name == "http_requests_total"
    }
    series = [dict(labels) for labels in SCENARIOS["burst"].generate_series()]
    generated = {
        (labels["method"], labels["route"], labels["status"])
        for labels in series
        if labels["__name__"] == "http_requests_total" and labels["status"] != "500"
    }
    assert len(generated) == 10
    assert generated <= exported
