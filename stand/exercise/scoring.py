"""Turn the reports of a check into a result for the gradebook. Its texts stay in English."""

from collections.abc import Sequence

from stand.drill.model import Drill
from stand.engine.result import MAX_SCORE, Answer, Result
from stand.exercise.alert.grader import AlertReport
from stand.exercise.alert.scenarios import SEED
from stand.exercise.behaviour.report import DOES_NOT_BLOCK, RUNS_WITHOUT_ERRORS, Failure, Report
from stand.exercise.live import LiveReport
from stand.i18n import N_, use_language

VALID_RULE_FILE = N_("The rule file and its expressions are valid")


def build_pattern_result(
    name: str, behaviour: Report, drill: Drill, live: LiveReport | None
) -> Result:
    """Each stage is worth half of the score, in proportion to the checks that passed."""
    failed_rules = {failure.rule for failure in behaviour.failures}
    passed_rules = [rule for rule in behaviour.checked_rules if rule not in failed_rules]
    has_crashed = not failed_rules.isdisjoint((RUNS_WITHOUT_ERRORS, DOES_NOT_BLOCK))
    behaviour_share = 0 if has_crashed else len(passed_rules) / behaviour.rule_count
    live_answers = _list_live_answers(live) if live else []
    live_count = sum(len(phase.expect) + bool(phase.until) for phase in drill.phases)
    live_share = sum(answer.correct for answer in live_answers) / live_count
    return Result(
        kind="exercise",
        item=name,
        seed=drill.seed,
        passed=bool(live and live.passed),
        score=round(MAX_SCORE * (behaviour_share + live_share) / 2),
        answers=(
            *(Answer(rule, "", correct=True) for rule in passed_rules),
            *map(_make_wrong_answer, behaviour.failures),
            *live_answers,
        ),
        details={"stage": "live" if live else "behaviour"},
    )


def build_alert_result(name: str, report: AlertReport) -> Result:
    """The two shares are multiplied, so an alert that never fires, or always does, scores 0."""
    outages = [result.passed for result in report.results if result.scenario.is_outage]
    noise = [result.passed for result in report.results if not result.scenario.is_outage]
    with use_language("en"):
        answers = [
            Answer(
                result.scenario.title.get_text(),
                "" if result.passed else result.message.get_translation(),
                result.passed,
            )
            for result in report.results
        ]
    return Result(
        kind="exercise",
        item=name,
        seed=SEED,
        passed=report.passed,
        score=round(MAX_SCORE * _get_share(outages) * _get_share(noise)),
        answers=(Answer(VALID_RULE_FILE, report.error, not report.error), *answers),
    )


def _get_share(verdicts: Sequence[bool]) -> float:
    return sum(verdicts) / len(verdicts) if verdicts else 0


def _make_wrong_answer(failure: Failure) -> Answer:
    with use_language("en"):
        return Answer(failure.rule, failure.message.get_translation(), correct=False)


def _list_live_answers(live: LiveReport) -> list[Answer]:
    if live.failure:
        return [_make_wrong_answer(live.failure)]
    return [
        Answer(
            f"{phase.name}: {check.description}",
            "" if check.passed else check.measured_text,
            check.passed,
        )
        for phase in (live.outcome.phases if live.outcome else ())
        for check in phase.checks
    ]
