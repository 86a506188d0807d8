"""The questions that the class got wrong most."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from stand.engine.result import Result
from stand.grade.gradebook import ItemKey, select_attempts


@dataclass
class Mistake:
    item: ItemKey
    phase: str
    question: str
    answer_count: int = 0
    wrong_answers: Counter[str] = field(default_factory=Counter)

    @property
    def wrong_count(self) -> int:
        return self.wrong_answers.total()


def list_mistakes(results: list[Result]) -> list[Mistake]:
    """Most students first. Only first attempts count: a later one follows the right answers."""
    mistakes: dict[tuple[ItemKey, str, str], Mistake] = {}
    answered = [result for result in results if any(_iter_answers(result))]
    for result in select_attempts(answered, "first"):
        for phase, question, answer, is_correct in _iter_answers(result):
            key = ((result.kind, result.item), phase, question)
            mistake = mistakes.get(key) or mistakes.setdefault(key, Mistake(*key))
            mistake.answer_count += 1
            if not is_correct:
                mistake.wrong_answers[answer] += 1
    return sorted(
        (mistake for mistake in mistakes.values() if mistake.wrong_answers),
        key=lambda one: (-one.wrong_count, one.answer_count, one.item, one.phase, one.question),
    )


def _iter_answers(result: Result) -> Iterator[tuple[str, str, str, bool]]:
    """The phase, the question, the answer and whether it is right. Skipped ones are left out."""
    for prediction in result.predictions:
        if prediction.predicted is not None:
            answer = f"{prediction.predicted:g}"
            yield prediction.phase, prediction.question, answer, prediction.correct
    for each in result.answers:
        yield "", each.question, each.answer, each.correct
