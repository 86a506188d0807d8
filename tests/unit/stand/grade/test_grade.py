"""`stand grade` on directories as instructors receive them."""

import csv
import json
import os

import pytest
from typer.testing import CliRunner

from stand.cli.app import app
from stand.engine.result import Answer, Prediction
from stand.errors import StandError
from stand.grade.spreadsheet import escape_cell
from stand.grade.submissions import MAX_FILE_BYTES
from tests.support.results import make_result

# A file of version 1, which later releases must still read.
VERSION_1 = """{
  "format": "shop-stand-result", "version": 1, "student": "Анна Ёлкина", "kind": "drill",
  "item": "retry-storm", "seed": 1, "finished_at": "2026-09-01T10:00:00Z", "passed": true,
  "score": 88, "answers": [], "details": {}, "predictions": [
    {"question": "attempts", "predicted": 3, "measured": 4, "correct": false, "phase": "down"}
  ]
}"""


@pytest.fixture
def directory(tmp_path, monkeypatch):
    monkeypatch.setenv("STAND_DIR", str(tmp_path))
    (tmp_path / "results").mkdir()
    return tmp_path / "results"


def write_results(directory, *results):
    for index, result in enumerate(results):
        (directory / f"{index}.json").write_bytes(result.to_json())


def run_grade(directory, *options, delimiter=","):
    """Returns the command's result, and the rows of the gradebook."""
    path = directory / "grades.csv"
    arguments = ["grade", str(directory), "--csv", str(path), *options]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return result, list(csv.reader(file, delimiter=delimiter))


def test_the_gradebook_has_a_row_for_each_student_and_items_in_teaching_order(directory):
    write_results(
        directory,
        make_result("Boris", "slow-payment", kind="incident", score=70.4),
        make_result("Anna", "retry-storm", score=50, minute=1),
        make_result(" an\u200bna ", "baseline"),
        make_result("Boris", "a-drill-of-the-instructor", score=30),
    )
    headings = ["drill baseline", "drill retry-storm", "incident slow-payment"]
    assert run_grade(directory)[1] == [
        ["student", *headings, "drill a-drill-of-the-instructor", "submitted", "average"],
        ["Anna", "100", "50", "", "", "2", "38"],
        ["Boris", "", "", "70", "30", "2", "25"],
    ]
    assert run_grade(directory)[0].stderr == ""  # the gradebook itself is not a submission


@pytest.mark.parametrize(("attempt", "score"), [("best", "90"), ("first", "50"), ("last", "70")])
def test_one_attempt_is_graded(directory, attempt, score):
    scores = {2: 70, 0: 50, 1: 90}
    write_results(directory, *(make_result(minute=key, score=scores[key]) for key in scores))
    assert run_grade(directory, "--attempt", attempt)[1][1][1] == score


@pytest.mark.parametrize("options", [["--lang", "ru"], ["--delimiter", ";"]])
def test_a_russian_excel_gets_semicolons(directory, options):
    write_results(directory, make_result('Ёлкина; "Аня", 2 группа', score=87.6))
    rows = run_grade(directory, *options, delimiter=";")[1]
    assert rows[1] == ['Ёлкина; "Аня", 2 группа', "88", "1", "88"]


@pytest.mark.parametrize(
    "text", ["=1+1", "+7 900", "-2", "@SUM(A1)", "007", "1-2", "1e5", "9" * 16]
)
def test_text_that_excel_would_evaluate_stays_text(directory, text):
    write_results(directory, make_result(f"\t{text}"))
    assert run_grade(directory)[1][1][0] == f"'{text}"


def test_a_formula_is_also_escaped_where_another_locale_would_split_the_cell():
    assert escape_cell("a;=1+1,\n@b") == "a;'=1+1,' @b"
    names = ["Анна-Мария", "O'Brien, Pat", "12345", "3 Ivanov"]
    assert list(map(escape_cell, names)) == names


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["RESULT.JSON", "result.json.txt", "Ёлкина/ответ"])
def test_a_file_is_read_as_people_save_and_send_it(directory, encoding, name):
    (directory / "Ёлкина").mkdir()
    (directory / "._result.json").write_bytes(b"\0\5\26\7")
    (directory / name).write_text(VERSION_1, encoding=encoding, newline="\r\n")
    result, rows = run_grade(directory)
    assert (rows[1:], result.stderr) == ([["Анна Ёлкина", "88", "1", "88"]], "")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "not valid JSON"),
        (VERSION_1[:90], "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        (VERSION_1.encode("cp1251"), "not text in UTF-8"),
        ('{"name": "package"}', "not a result"),
        ("[]", "not a result"),
        (VERSION_1.replace('"version": 1', '"version": 2'), "the format's version is 2"),
        (VERSION_1.replace("88", "101"), "not a valid result: Expected `float` <= 100"),
        (VERSION_1.replace("88", "NaN"), "not valid JSON"),
        (VERSION_1.replace("88", "9" * 400), "not a valid result"),
        (VERSION_1.replace("00Z", "00"), "not a valid result"),
        (VERSION_1.replace("finished_at", "time"), "not a valid result"),
        (VERSION_1.replace("attempts", "\\ud800"), "not valid JSON"),
        (VERSION_1.replace("{}", '{"a": ' + "[" * 900 + "]" * 900 + "}"), "a duplicate"),
        (VERSION_1 + " " * MAX_FILE_BYTES, "larger than"),
        (json.dumps(json.loads(VERSION_1), sort_keys=True), "a duplicate of a.json"),
    ],
    ids=lambda value: repr(value[:25]),
)
def test_a_bad_file_is_named_and_the_rest_are_graded(directory, content, reason):
    (directory / "a.json").write_text(VERSION_1, encoding="utf-8")
    (directory / "a (1).json").write_bytes(content.encode() if type(content) is str else content)
    result, rows = run_grade(directory)
    assert result.stderr.startswith(f"Skipped a (1).json: {reason}")
    assert len(rows) == 2


def test_what_is_not_a_plain_file_is_named(directory):
    write_results(directory, make_result())
    os.mkfifo(directory / "pipe")
    (directory / "loop").symlink_to(directory)
    (directory / "gone\x1b[2J").symlink_to(directory / "missing")
    (directory / "all.zip").write_bytes(b"PK")
    assert run_grade(directory)[0].stderr.splitlines() == [
        "Skipped loop: not a regular file",
        "Skipped pipe: not a regular file",
        "Skipped all.zip: an archive; unpack it first",
        "Skipped gone [2J: No such file or directory",
    ]


def test_a_copied_or_nameless_result_is_graded_with_a_warning(directory):
    write_results(directory, make_result("Anna"), make_result("Boris"), make_result("", minute=1))
    result, rows = run_grade(directory)
    assert [row[0] for row in rows[1:]] == ["2.json", "Anna", "Boris"]
    assert "1.json is the same run as 0.json" in result.stderr
    assert "2.json has no student's name" in result.stderr


def test_the_summary_ranks_the_wrong_answers_of_first_attempts(directory):
    def make_quiz_result(student, minute, predicted):
        prediction = Prediction("attempts", predicted, 4, predicted == 4, "down")
        return make_result(student, minute=minute, predictions=(prediction,))

    attempts = [("A", 3), ("B", 3), ("C", 1), ("D", 4), ("E", None), ("A", 4)]
    answers = (Answer("cause", "[red]mail\x1b", False), Answer("objective", "", True))
    write_results(
        directory,
        make_result("A", "x", kind="incident", answers=answers),
        *(make_quiz_result(name, minute, value) for minute, (name, value) in enumerate(attempts)),
    )
    assert [line for line in run_grade(directory)[0].stdout.splitlines() if " of " in line] == [
        '  3 of 4: drill retry-storm / down / attempts (most often "3": 2)',
        '  1 of 1: incident x / cause (most often "[red]mail": 1)',
    ]


def test_with_nothing_to_grade_an_earlier_gradebook_is_kept(directory):
    (directory / "grades.csv").write_text("earlier")
    with pytest.raises(StandError, match="has no result file to grade"):
        run_grade(directory)
    assert (directory / "grades.csv").read_text() == "earlier"
