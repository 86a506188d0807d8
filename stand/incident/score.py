"""The score of an incident, from 0 to 100. docs/incidents.md gives the same rules."""

from dataclasses import dataclass

DIAGNOSIS_POINTS = 40
REPAIR_POINTS = 40
ERROR_BUDGET_POINTS = 20
MAX_WITHOUT_DIAGNOSIS = 30
WRONG_ANSWER_COST = 15
# After this many wrong answers, a right one is elimination and not a diagnosis.
MAX_WRONG_ANSWERS = 2
FIRST_HINT_COST = 5  # the n-th hint costs n times as much, because it says more
NEEDLESS_CHANGE_COST = 5


@dataclass(frozen=True, kw_only=True)
class Attempt:
    is_diagnosed: bool
    is_repaired: bool
    budget_burnt: float  # as a share of the error budget; it can exceed 1
    wrong_answer_count: int  # different ones, before the right one
    hint_count: int
    needless_change_count: int

    @property
    def has_credited_diagnosis(self) -> bool:
        return self.is_diagnosed and self.wrong_answer_count <= MAX_WRONG_ANSWERS


@dataclass(frozen=True)
class Score:
    """The keys of `parts` and `deductions` are JSON keys. All values are non-negative points."""

    parts: dict[str, int]
    deductions: dict[str, int]

    @property
    def total(self) -> int:
        return max(0, sum(self.parts.values()) - sum(self.deductions.values()))


def compute_score(attempt: Attempt) -> Score:
    budget_left = max(0, 1 - attempt.budget_burnt)
    parts = {
        "diagnosis": DIAGNOSIS_POINTS * attempt.has_credited_diagnosis,
        "repair": REPAIR_POINTS * attempt.is_repaired,
        # An outage that continues burns the rest, so stopping early earns nothing.
        "error_budget": round(ERROR_BUDGET_POINTS * budget_left) * attempt.is_repaired,
    }
    # The limit comes before the other deductions, or they would be free below it.
    excess = max(0, sum(parts.values()) - MAX_WITHOUT_DIAGNOSIS)
    deductions = {
        "no_diagnosis": 0 if attempt.has_credited_diagnosis else excess,
        "wrong_answers": WRONG_ANSWER_COST * attempt.wrong_answer_count,
        "hints": FIRST_HINT_COST * sum(range(attempt.hint_count + 1)),
        "needless_changes": NEEDLESS_CHANGE_COST * attempt.needless_change_count,
    }
    return Score(parts, deductions)
