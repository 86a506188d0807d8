"""The score rewards a diagnosis, and not guessing."""

from dataclasses import replace
from itertools import product
from statistics import fmean

import pytest

from stand.folder import Folder
from stand.incident.causes import load_shared_causes
from stand.incident.changes import list_needless_changes
from stand.incident.file import choose_scenario
from stand.incident.model import Cures
from stand.incident.score import Attempt, compute_score
from stand.incident.state import IncidentState

PERFECT = Attempt(
    is_diagnosed=True,
    is_repaired=True,
    budget_burnt=0,
    wrong_answer_count=0,
    hint_count=0,
    needless_change_count=0,
)
FIELD_VALUES = {  # from the best to the worst
    "is_diagnosed": (True, False),
    "is_repaired": (True, False),
    "budget_burnt": (0, 0.3, 1, 7),
    "wrong_answer_count": (0, 1, 2, 3, 30),
    "hint_count": (0, 1, 3),
    "needless_change_count": (0, 1, 25),
}
ATTEMPTS = [
    Attempt(**dict(zip(FIELD_VALUES, values, strict=True)))
    for values in product(*FIELD_VALUES.values())
]


def get_total(attempt=PERFECT, **changes):
    return compute_score(replace(attempt, **changes)).total


def create_state(name):
    return IncidentState(choose_scenario(Folder.find(), 1, name), {"cache_ttl": 60, "shards": 1})


def test_only_a_perfect_attempt_has_100_and_none_without_a_diagnosis_has_over_30():
    for attempt in ATTEMPTS:
        assert 0 <= get_total(attempt) <= (100 if attempt.is_diagnosed else 30)
        assert (get_total(attempt) == 100) == (attempt == PERFECT)


@pytest.mark.parametrize("field", FIELD_VALUES)
def test_a_worse_attempt_never_scores_more(field):
    for attempt in ATTEMPTS:
        totals = [get_total(attempt, **{field: value}) for value in FIELD_VALUES[field]]
        assert totals == sorted(totals, reverse=True)


def test_the_documented_examples():
    assert get_total(is_diagnosed=False) == 30
    assert get_total(is_diagnosed=False, is_repaired=False) == 0
    assert get_total(is_repaired=False) == 40
    assert get_total(budget_burnt=0.25, wrong_answer_count=1, hint_count=2) == 65
    assert get_total(wrong_answer_count=3) == 0


@pytest.mark.parametrize("guess_count", [1, 2, 3, 5, 1000])
def test_guessing_scores_less_on_average_than_giving_no_answer(guess_count):
    causes, totals = list(load_shared_causes()), []
    resolved = create_state("slow-payment").resolved
    for offset in range(len(causes)):  # the right cause is at each position once
        state = IncidentState(resolved, {})
        for cause in (causes[offset:] + causes[:offset])[:guess_count]:
            state.submit_diagnosis([cause])
        totals.append(get_total(state.get_attempt(), is_repaired=True))
    assert fmean(totals) < get_total(is_diagnosed=False)


def test_a_repeated_or_partly_right_answer_and_one_after_the_right_one_cost_nothing():
    state = create_state("slow-twice")
    for causes in ("payment-slow", "mail-slow", "mail-slow", "payment-slow database-slow"):
        state.submit_diagnosis(causes.split())
    state.submit_diagnosis(["client-flood"])
    assert state.get_attempt().is_diagnosed
    assert state.wrong_answers == {state.first_answer} == {frozenset(["mail-slow"])}


def test_a_change_that_was_taken_back_is_needless_but_leaves_no_knob_changed():
    state = create_state("false-alarm")
    state.record_knob_values({"cache_ttl": 5, "shards": 1})
    assert state.changed_knob_count == 1
    state.record_knob_values({"cache_ttl": 60, "shards": 1})
    assert (state.changed_knob_count, state.needless_changes) == (0, ["cache_ttl"])


@pytest.mark.parametrize(
    ("cures", "changes", "is_repaired", "expected"),
    [
        ({"right": {"a": 1, "b": 1}}, "b a", True, ""),
        ({"right": {"a": 1}}, "x a y", True, "x y"),
        ({"right": {"a": 1}}, "x y", True, "x"),  # y is another repair of the same size
        ({"right": {"a": 1}}, "x y", False, "x y"),
        ({"right": {"a": 1}, "also": ["x", "rollback"]}, "x release a", True, ""),
        ({"right": [{"restart": "worker"}]}, "shop worker", True, "shop"),
        ({"right": [{"revert": "a"}]}, "a b", True, "b"),
        ({"right": []}, "release", True, "release"),
    ],
)
def test_needless_changes(cures, changes, is_repaired, expected):
    cures = Cures.model_validate(cures)
    assert list_needless_changes(changes.split(), cures, is_repaired) == expected.split()


def test_the_other_knobs_of_the_rightly_reverted_push_are_not_needless_changes():
    state = IncidentState(choose_scenario(Folder.find(), 1, "timeout-in-wrong-unit"), {})
    state.changes = ["payment_timeout", "shutdown_grace", "session_ttl"]
    assert state.needless_changes == ["session_ttl"]
