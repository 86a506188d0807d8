"""The quiz of the drills' panel: the fields before a run, and the predictions after it."""

from nicegui import ui

from stand.console.ui.widgets import FIELD_PROPS, add_box, add_text, set_data_attribute
from stand.drill.file import DrillFile
from stand.drill.model import Phase
from stand.drill.quiz import (
    Predictions,
    Question,
    judge_prediction,
    list_questions,
    parse_prediction,
)
from stand.engine.expectation import ExpectationResult
from stand.errors import StandError
from stand.i18n import _


class QuizForm:
    """Keeps what the student has typed, because the panel rebuilds the fields."""

    def __init__(self) -> None:
        self._texts: dict[tuple[str, Question], str] = {}

    def add_fields(self, file: DrillFile, phase: Phase) -> None:
        for question in list_questions(phase):
            self._add_field((file.name, question), _(question.description))

    def parse_predictions(self, file: DrillFile) -> Predictions:
        """Empty if no field is filled in. Raises StandError for a text that is not a number."""
        predictions = {}
        for question in list_questions(*file.drill.phases):
            try:
                predictions[question] = parse_prediction(self._texts.get((file.name, question), ""))
            except StandError as error:
                label = f"{_(question.phase)}, {_(question.description)}"
                raise StandError(f"{label}: {error}") from None
        return predictions if any(value is not None for value in predictions.values()) else {}

    def _add_field(self, key: tuple[str, Question], label: str) -> None:
        with add_box("line question"):
            add_text(label, "grow")
            field = ui.input(value=self._texts.get(key, ""), placeholder="?").classes("rate")
            field.props(f"{FIELD_PROPS} inputmode=decimal maxlength=30 autocomplete=off")
            field.props["aria-label"] = label
            field.on_value_change(lambda event: self._texts.update({key: event.value or ""}))


def add_prediction(predictions: Predictions, phase: Phase, check: ExpectationResult) -> None:
    if judged := judge_prediction(predictions, phase.name, check):
        text, is_correct = judged
        label = add_text(f"{_('you said')}: {text}", "prediction")
        set_data_attribute(label, "severity", "ok" if is_correct else "error")
