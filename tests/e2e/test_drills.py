"""Every shipped drill passes, and fails at a known expectation without each `proves` entry."""

import re

import pytest

from payment.settings import PaymentKnobs
from shop.knobs import ShopKnobs
from tests.support.knob_tests import list_proved_knobs
from tests.support.negative_controls import DRILLS, NEGATIVE_CONTROLS, UNTIL, check_negative_control
from tests.support.sampling import choose_sample, mark_unsampled_as_long

CASES = [(name, entry) for name, drill in DRILLS.items() for entry in drill.proves]
# tests/e2e/kubernetes runs the others.
LOCAL_DRILLS = [name for name, drill in DRILLS.items() if not drill.kubernetes_only]
LOCAL_CASES = [(name, entry) for name, entry in CASES if name in LOCAL_DRILLS]
DRILL_SAMPLE_SIZE = 20
CONTROL_SAMPLE_SIZE = 4


@pytest.mark.drill
@pytest.mark.parametrize("name", mark_unsampled_as_long(LOCAL_DRILLS, DRILL_SAMPLE_SIZE))
def test_the_drill_passes(stand, name):
    stand.run_cli("drill", name)


@pytest.mark.drill
@pytest.mark.parametrize(("name", "entry"), choose_sample(LOCAL_CASES, CONTROL_SAMPLE_SIZE))
def test_the_drill_fails_without_a_sampled_entry(stand, name, entry):
    check_negative_control(stand, name, entry)


@pytest.mark.drill
@pytest.mark.long
@pytest.mark.parametrize(("name", "entry"), LOCAL_CASES)
def test_the_drill_fails_without_each_entry(stand, name, entry):
    check_negative_control(stand, name, entry)


def test_the_negative_controls_cover_exactly_the_proves_entries():
    controlled = {(name, entry) for name, entries in NEGATIVE_CONTROLS.items() for entry in entries}
    assert controlled == set(CASES)


@pytest.mark.parametrize("name", NEGATIVE_CONTROLS)
def test_a_negative_control_names_an_expectation_of_its_drill(name):
    phases = {phase.name: phase for phase in DRILLS[name].phases}
    for control in NEGATIVE_CONTROLS[name].values():
        [(phase_name, sentence)] = control.items()
        phase = phases[phase_name]
        assert phase.until if sentence == UNTIL else sentence in phase.expect


@pytest.mark.parametrize("name", DRILLS)
def test_a_shipped_drill_has_russian_text_a_plot_and_a_proves_entry(name):
    drill = DRILLS[name]
    assert re.search("[а-я]", drill.title.ru)
    assert re.search("[а-я]", drill.story.ru)
    assert drill.plot
    assert drill.proves


def test_every_knob_has_a_drill_or_a_test_that_fails_without_it():
    knobs = {*ShopKnobs.model_fields, *PaymentKnobs.model_fields}
    assert list_proved_knobs() - knobs == set()
    assert knobs - {entry for _, entry in CASES} - list_proved_knobs() == set()
