"""How predictions are read, judged and scored."""

import pytest
from typer.testing import CliRunner

from stand.cli.app import app
from stand.drill.file import read_drill
from stand.drill.outcome import Outcome, PhaseOutcome
from stand.drill.quiz import build_result, is_prediction_correct, list_questions, parse_prediction
from stand.engine.expectation import Expectation
from stand.engine.scope import Recording, Scope
from stand.errors import StandError
from tests.support.drills import write_drill

DRILL = """
phases:
  - {name: one, seconds: 1, ask: [b], expect: {a: 4 ~ 4, b: 0 == 0, c: 1 < 2}}
  - {name: two, seconds: 1, expect: {a: 8 ~ 8}}
"""


def evaluate_formula(formula, description=""):
    return Expectation(formula).evaluate(description, Scope(Recording(), {}))


@pytest.mark.parametrize(
    ("text", "expected"),
    [("1.5", 1.5), (" 1,5 ", 1.5), ("75%", 0.75), ("75 %", 0.75), ("1\xa0500", 1500), (" ", None)],
)
def test_a_prediction_is_read_as_people_type_it(text, expected):
    assert parse_prediction(text) == expected


@pytest.mark.parametrize("text", ["many", "nan", "inf", "1e999", "%", "1,2,3"])
def test_a_prediction_that_is_not_a_finite_number_is_rejected(text):
    with pytest.raises(StandError, match="Expected a number"):
        parse_prediction(text)


@pytest.mark.parametrize(
    ("formula", "right", "wrong"),
    [
        ("3.62 ~ 4", [4, 3.4], [3, 5]),  # 4 is the theory, though over 10 % from 3.62
        ("10 == 10", [10, 9.5], [9, 11]),
        ("0 == 0", [0], [0.01, 1]),
        ("0.1 < 0.8", [0, 0.5], [-1, 1]),
        ("40 > 28", [40, 38], [29, 1000]),
        ("0.5 < 0.6 < 0.8", [0.75], [0.4, 0.9]),
        ("1 / 0 ~ 4", [], [4, None]),
    ],
)
def test_a_prediction_is_right_near_the_measurement_or_within_a_bounded_expectation(
    formula, right, wrong
):
    check = evaluate_formula(formula)
    assert [value for value in right + wrong if is_prediction_correct(value, check)] == right


@pytest.mark.parametrize(
    ("values", "phase_count", "score"),
    [([4, 0, 8], 2, 100), ([4, None, 1], 2, 67), ([], 2, 50), ([4, 0, 8], 1, 71)],
    ids=["all right", "skipped and wrong", "no quiz", "the last phase did not run"],
)
def test_the_score_is_half_expectations_and_half_predictions(tmp_path, values, phase_count, score):
    drill, outcome = read_drill(write_drill(tmp_path, DRILL)).drill, Outcome("mine", 0, 1)
    for phase in drill.phases[:phase_count]:
        checks = [evaluate_formula(each.text, name) for name, each in phase.expect.items()]
        outcome.phases.append(PhaseOutcome(phase.name, 0, 1, checks))
    questions = list_questions(*drill.phases)
    assert questions == [("one", "a"), ("one", "b"), ("two", "a")]
    result = build_result(drill, outcome, dict(zip(questions, values, strict=False)))
    assert result.score == score
    assert [prediction.predicted for prediction in result.predictions] == values


def test_ask_must_name_an_expectation_of_its_phase(tmp_path):
    with pytest.raises(StandError, match=r":5: phases\[1\].ask\[1\]: the phase has no expectation"):
        read_drill(write_drill(tmp_path, DRILL.replace("[b]", "[z]")))


@pytest.mark.parametrize("option", ["--result", "--report"])
@pytest.mark.parametrize("name", [".", "missing/file", "x" * 300])
def test_an_unwritable_output_file_is_refused_before_the_quiz(tmp_path, option, name):
    result = CliRunner().invoke(app, ["drill", "baseline", "--quiz", option, str(tmp_path / name)])
    assert str(result.exception).startswith(f"{option}: cannot write to ")
    assert result.stdout == ""


@pytest.mark.parametrize("contents", [[], ["an earlier result"]])
def test_a_run_that_does_not_start_leaves_the_result_file_as_it_was(tmp_path, contents):
    path = tmp_path / "result.json"
    for content in contents:
        path.write_text(content)
    result = CliRunner().invoke(app, ["drill", "baseline", "--quiz", "--result", str(path)], "")
    assert "the input ended" in str(result.exception)
    assert [path.read_text() for path in tmp_path.iterdir()] == contents
