"""A finished incident as JSON: the output of `stop --json`, and the result for grading."""

from typing import Any

from stand.engine.result import Answer, Result
from stand.i18n import N_
from stand.incident.score import compute_score
from stand.incident.state import IncidentState

CAUSE_QUESTION = N_("cause")
OBJECTIVE_QUESTION = N_("objective")


def build_summary(state: IncidentState) -> dict[str, Any]:
    resolved, attempt = state.resolved, state.get_attempt()
    score = compute_score(attempt)
    return {
        "name": resolved.name,
        "seed": resolved.seed,
        "level": resolved.scenario.level,
        "causes": resolved.scenario.causes,
        "score": score.total,
        "parts": score.parts,
        "deductions": score.deductions,
        "diagnosed": attempt.has_credited_diagnosis,
        "repaired": attempt.is_repaired,
        "error_budget_burnt": round(attempt.budget_burnt, 4),
        "wrong_answers": sorted(map(sorted, state.wrong_answers)),
        "hints_taken": state.hints_taken,
        "needless_changes": state.needless_changes,
        "time_to_diagnose": state.time_to_diagnose and round(state.time_to_diagnose, 1),
        "time_to_mitigate": state.time_to_mitigate and round(state.time_to_mitigate, 1),
    }


def build_incident_result(state: IncidentState) -> Result:
    summary = build_summary(state)
    failures = [result.description for result in state.checks if not result.passed]
    is_first_answer_right = state.first_answer == set(summary["causes"])
    return Result(
        kind="incident",
        item=summary.pop("name"),
        seed=summary.pop("seed"),
        score=summary.pop("score"),
        passed=summary["diagnosed"] and summary["repaired"],
        answers=(
            Answer(CAUSE_QUESTION, ", ".join(sorted(state.first_answer)), is_first_answer_right),
            Answer(OBJECTIVE_QUESTION, "; ".join(failures), state.has_passed_last_check),
        ),
        details=summary,
    )
