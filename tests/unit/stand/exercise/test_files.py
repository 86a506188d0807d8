import re

import pytest

from stand.errors import StandError
from stand.exercise.alert.rules import AlertRule
from stand.exercise.alert.scenarios import read_scenarios
from stand.exercise.behaviour.simulations import SIMULATIONS
from stand.exercise.catalog import load_exercises
from stand.exercise.live import read_live_drill
from stand.exercise.workspace import (
    MAX_SOLUTION_BYTES,
    read_solution,
    render_skeleton,
    write_skeleton,
)
from stand.folder import Folder
from stand.i18n import use_language
from tests.support.exercises import MISTAKES, RIGHT_SOLUTIONS

EXERCISES = load_exercises(Folder.find()).entries


def test_every_exercise_has_two_right_and_four_wrong_solutions():
    assert list(EXERCISES) == list(RIGHT_SOLUTIONS) == list(MISTAKES)
    assert min(map(len, MISTAKES.values())) >= 4


@pytest.mark.parametrize("exercise", EXERCISES.values(), ids=EXERCISES)
def test_exercise_is_complete_in_both_languages(exercise):
    texts = [exercise.title, exercise.task, *exercise.comments.values()]
    if exercise.is_python:
        texts.append(read_live_drill(exercise).drill.story)
        simulation = SIMULATIONS[exercise.name]
        assert simulation.entry_point == exercise.entry_point
        assert all(each.keys() == exercise.parameters.keys() for each in simulation.parameter_sets)
    else:
        for scenario in read_scenarios(exercise.directory).values():
            texts += [scenario.title, scenario.hint]
    assert all(text.en and re.search("[а-я]", text.ru) for text in texts)
    assert not re.search("[а-я]", render_skeleton(exercise))
    with use_language("ru"):
        assert not re.search(r"\b(the|The)\b", render_skeleton(exercise))


def test_skeleton_does_not_replace_a_file_or_follow_a_link(tmp_path):
    exercise = EXERCISES["retry"]
    assert write_skeleton(exercise, tmp_path / "a/b")
    (tmp_path / "a/b/retry.py").write_text("mine")
    assert not write_skeleton(exercise, tmp_path / "a/b")
    assert read_solution(exercise, tmp_path / "a/b") == b"mine"
    (tmp_path / "retry.py").symlink_to(tmp_path / "target")
    assert not write_skeleton(exercise, tmp_path)
    assert not (tmp_path / "target").exists()


def test_unusable_path_is_an_error_that_names_it(tmp_path):
    exercise, path = EXERCISES["retry"], tmp_path / "retry.py"
    with pytest.raises(StandError, match="stand exercise start retry --directory"):
        read_solution(exercise, tmp_path)
    path.write_bytes(b"#" * (MAX_SOLUTION_BYTES + 1))
    with pytest.raises(StandError, match=r"retry\.py is larger than 100000 bytes"):
        read_solution(exercise, tmp_path)
    with pytest.raises(StandError, match=r"cannot write .*retry\.py"):
        write_skeleton(exercise, path)


@pytest.mark.parametrize(
    ("options", "active", "expected"),
    [
        ({}, "01100", "01100"),
        ({"for": "2s"}, "11011110", "00000110"),
        ({"for": "1s", "keep_firing_for": "2s"}, "1011001000", "0001111110"),
    ],
)
def test_alert_fires_after_for_and_until_keep_firing_for(options, active, expected):
    rule, times = AlertRule(alert="A", expr="up", **options), range(len(active))
    firing = set(rule.generate_firing_times({t for t in times if active[t] == "1"}, times))
    assert "".join(str(int(time in firing)) for time in times) == expected
