"""One score for each student and item."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

from stand.engine.result import Kind, Result

ItemKey = tuple[Kind, str]
AttemptRule = Literal["best", "first", "last"]

# The attempt with the highest key is graded.
ATTEMPT_KEYS: dict[AttemptRule, Callable[[Result], Any]] = {
    "best": lambda result: (result.score, result.finished_at),
    "first": lambda result: (-result.finished_at.timestamp(), result.score),
    "last": lambda result: (result.finished_at, result.score),
}


@dataclass(frozen=True)
class Row:
    student: str
    scores: dict[ItemKey, float]


@dataclass(frozen=True)
class Gradebook:
    items: list[ItemKey]
    rows: list[Row]

    def get_average(self, row: Row) -> float:
        """An item that the student did not submit counts as 0."""
        return sum(row.scores.values()) / len(self.items)


def select_attempts(results: Iterable[Result], rule: AttemptRule) -> list[Result]:
    """One result for each student and item."""
    selected = {
        (get_student_key(result.student), result.kind, result.item): result
        for result in sorted(results, key=ATTEMPT_KEYS[rule])
    }
    return list(selected.values())


def build_gradebook(results: list[Result], items: list[ItemKey], rule: AttemptRule) -> Gradebook:
    rows: dict[str, Row] = {}
    # Of a name's spellings, the capitalized one sorts first and names the row.
    for result in sorted(select_attempts(results, rule), key=lambda result: result.student):
        row = rows.setdefault(get_student_key(result.student), Row(result.student, {}))
        row.scores[result.kind, result.item] = result.score
    return Gradebook(items, [rows[key] for key in sorted(rows)])


def get_student_key(student: str) -> str:
    return student.casefold().replace("ё", "е")
