import json

import pytest

from tests.support import create_stand
from tests.support.exercises import RIGHT_SOLUTIONS, make_wrong_solution, read_solution


@pytest.fixture
def run_exercise(tmp_path):
    """Runs `stand exercise` for a stand that is not running."""
    with create_stand() as stand:
        yield lambda *arguments, **variables: stand.run_cli(
            "exercise", *arguments, "--directory", tmp_path, check=False, **variables
        )


def test_started_exercise_is_listed_and_is_not_overwritten(run_exercise, tmp_path):
    assert run_exercise("start", "bulkhead").returncode == 0
    assert "class Bulkhead" in (tmp_path / "bulkhead.py").read_text()
    (tmp_path / "bulkhead.py").write_text("mine")
    assert "already exists" in run_exercise("start", "bulkhead").stdout
    assert (tmp_path / "bulkhead.py").read_text() == "mine"
    rows = json.loads(run_exercise("list", "--json").stdout)
    assert [row["name"] for row in rows] == list(RIGHT_SOLUTIONS)
    assert [row["name"] for row in rows if row["started"]] == ["bulkhead"]


def test_failure_is_shown_in_russian_and_stored_in_english(run_exercise, tmp_path):
    (tmp_path / "bulkhead.py").write_text(make_wrong_solution("bulkhead", "leaks on an error"))
    path = tmp_path / "result.json"
    run = run_exercise("check", "bulkhead", "--result", path, STAND_LANG="ru", STAND_STUDENT="Аня")
    assert run.returncode == 1
    assert "заказ 2: acquire_slot(is_vip=False) -> BulkheadFullError" in run.stdout
    result = json.loads(path.read_text())
    assert (result["student"], result["kind"], result["item"]) == ("Аня", "exercise", "bulkhead")
    assert (result["passed"], result["score"]) == (False, 38)  # 3 of the 4 rules of one stage
    [wrong] = [answer for answer in result["answers"] if not answer["correct"]]
    assert wrong["answer"] == "It was rejected. Free slots: 1 shared, 1 VIP."


def test_syntax_error_names_the_file_and_the_line(run_exercise, tmp_path):
    (tmp_path / "retry.py").write_text("import time\ndef call_with_retries(:\n")
    run = run_exercise("check", "retry")
    assert (run.returncode, run.stderr) == (1, "")
    assert f"{tmp_path}/retry.py:2: def call_with_retries(:" in run.stdout


def test_check_that_cannot_run_exits_with_2_and_writes_no_result(run_exercise, tmp_path):
    solution, result = tmp_path / "deadline.py", tmp_path / "result.json"
    solution.write_text(read_solution("deadline"))
    for arguments, expected in (
        (["deadlin"], "did you mean deadline?"),
        (["retry"], "stand exercise start retry"),
        (["deadline", "--result", solution], "would overwrite your solution"),
        (["deadline", "--result", result], "stage 2 needs a running stand"),
    ):
        run = run_exercise("check", *arguments)
        assert run.returncode == 2
        assert expected in run.stderr
    assert not result.exists()


def test_alert_rule_passes_without_a_stand_and_leaves_no_files(run_exercise, tmp_path):
    (tmp_path / "alert_rule.yml").write_text(read_solution("alert-rule"))
    (temporary_directory := tmp_path / "temporary").mkdir()
    run = run_exercise("check", "alert-rule", TMPDIR=temporary_directory)
    assert run.returncode == 0, run.stdout + run.stderr
    assert list(temporary_directory.iterdir()) == []
