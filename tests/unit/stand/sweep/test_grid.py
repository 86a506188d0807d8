import pytest

from stand.cli.sweep_view import render_chart
from stand.sweep.grid import Cell, Grid, predict_state


@pytest.mark.parametrize(
    ("load", "retries", "state"),
    [(8, 0, "stable"), (8, 3, "vulnerable"), (4, 3, "stable"), (21, 0, "collapsed"), (5, 3, None)],
)
def test_the_prediction_compares_capacity_with_load_and_with_attempts(load, retries, state):
    assert predict_state(load, retries, capacity=20) == state


def test_the_chart_lists_a_setting_that_differs_from_the_prediction():
    cells = [Cell(2, 1, 1, 1, "stable"), Cell(4, 1, 1, 0.2, "stable"), Cell(5, 1, 1, 1, None)]
    text = render_chart(Grid([2, 4, 5], [1], 10, 10), cells)
    assert text.splitlines()[1].split() == ["1", ".", "V", ".", ".", ".", "?", "5"]
    assert "1 of 2 settings behaved as predicted" in text
    assert "Load 4, retries 1: vulnerable, not stable" in text
