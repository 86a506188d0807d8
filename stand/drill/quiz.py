"""A drill's questions, the student's predictions, and the score. See docs/course.md."""

import math
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from stand.drill.model import Drill, Phase
from stand.drill.outcome import Outcome
from stand.engine.expectation import TOLERANCE, ExpectationResult, format_number
from stand.engine.result import MAX_SCORE, Prediction, Result
from stand.errors import StandError
from stand.i18n import _


class Question(NamedTuple):
    phase: str
    description: str


# None is a skipped question. The mapping is empty if the student did not take the quiz.
Predictions = Mapping[Question, float | None]


def list_questions(*phases: Phase) -> list[Question]:
    return [
        Question(phase.name, description)
        for phase in phases
        for description, expectation in phase.expect.items()
        if expectation.is_prediction or description in phase.ask
    ]


def parse_prediction(text: str) -> float | None:
    """Accepts `1.5`, `1,5`, `1 500` and `75%`. Returns None for an empty `text`."""
    if not (number := "".join(text.split()).replace(",", ".")):
        return None
    with suppress(ValueError):
        value = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
        if math.isfinite(value):
            return value
    raise StandError(_("Expected a number, got {text!r:.40}.", text=text.strip()))


def is_prediction_correct(predicted: float | None, check: ExpectationResult | None) -> bool:
    if predicted is None or check is None or check.measured is None:
        return False
    if abs(predicted - check.measured) < TOLERANCE * abs(check.measured):
        return True
    # The value that theory gives is right even if this run was further from it. An expectation
    # with no upper bound would accept any large number.
    lower_bound = 0 if math.isinf(check.lower_bound) else check.lower_bound
    return predicted == check.measured or lower_bound <= predicted <= check.upper_bound < math.inf


def judge_prediction(
    predictions: Predictions, phase_name: str, check: ExpectationResult
) -> tuple[str, bool] | None:
    """The text to show beside `check`, and whether it is right. None if nothing was predicted."""
    if (predicted := predictions.get(Question(phase_name, check.description))) is None:
        return None
    if is_prediction_correct(predicted, check):
        return _("{number} close", number=format_number(predicted)), True
    return _("{number} off", number=format_number(predicted)), False


def build_result(drill: Drill, outcome: Outcome, predictions: Predictions) -> Result:
    """Half of the score is for the expectations that held, and half for the right predictions."""
    checks = {
        Question(phase.name, check.description): check
        for phase in outcome.phases
        for check in phase.checks
    }
    judged = tuple(
        Prediction(
            question.description,
            predicted,
            checks[question].measured if question in checks else None,
            is_prediction_correct(predicted, checks.get(question)),
            question.phase,
        )
        for question, predicted in predictions.items()
    )
    # `--fail-fast` leaves phases out of `outcome`, so the totals come from `drill`.
    expectation_count = sum(len(phase.expect) + bool(phase.until) for phase in drill.phases)
    shares = [sum(check.passed for check in checks.values()) / expectation_count]
    if questions := list_questions(*drill.phases):
        shares.append(sum(prediction.correct for prediction in judged) / len(questions))
    return Result(
        kind="drill",
        item=outcome.name,
        seed=outcome.seed,
        finished_at=datetime.fromtimestamp(outcome.finished, UTC),
        passed=outcome.passed,
        score=round(MAX_SCORE * sum(shares) / len(shares)),
        predictions=judged,
    )


def format_quiz_score(result: Result) -> str:
    """An empty string if the student did not take the quiz."""
    if not result.predictions:
        return ""
    return _(
        "Right predictions: {right} of {total}. Score: {score:g} of {maximum}.",
        right=sum(prediction.correct for prediction in result.predictions),
        total=len(result.predictions),
        score=result.score,
        maximum=MAX_SCORE,
    )
