"""No shipped drill gives an answer away in what a student reads before its quiz."""

import ast
import math
import re

import pytest
from typer.testing import CliRunner

from payment.settings import PaymentKnobs
from shop.knobs import ShopKnobs
from stand.cli.app import app
from stand.drill.file import read_drill
from stand.drill.quiz import list_questions
from stand.engine.expression import Expression, parse_expression
from stand.engine.scope import Recording, Scope
from stand.engine.text import LocalizedText
from stand.i18n import LANGUAGES, _, use_language
from tests.support import ROOT

DRILLS = {path.stem: read_drill(path).drill for path in sorted(ROOT.glob("drills/*.yaml"))}
DEFAULTS = {
    key: field.default
    for model in (PaymentKnobs, ShopKnobs)
    for key, field in model.model_fields.items()
}
NUMBER_WORDS = {
    0: r"zero|none|nothing|nobody|ноль|нуля|ни одн\w+|никто|ничего",
    0.25: r"quarter|четверт[ьи]",
    0.5: r"half|половин\w+",
    0.75: r"three \w* ?in four|three quarters|три четверти|три \w* ?из четырёх",
    0.8: r"four \w* ?in five|четыре \w* ?из пяти",
    1: r"once(?<!at once)(?= for| per|\.)|one (charge|attempt|query|call)|одно списание|один раз",
    2: r"two|twice|два|две|двух|вдвое|дважды",
    3: r"three|три|трёх|втрое|трижды",
    4: r"four|четыр\w+|вчетверо|учетвер\w+",
    5: r"five|пять|пяти",
    6: r"six|шесть|шести",
    7: r"seven|семь|семи",
    8: r"eight|восемь|восьми",
    10: r"ten|десять|десяти",
    12: r"twelve|двенадцат\w+",
    20: r"twenty|двадцат\w+",
    24: r"twenty-four|двадцать четыре",
}
# The drill, and each answer that its text also has as a condition of the experiment.
CONDITIONS = {
    "cold-start": {100},  # the number of hot products
    "fail-fast": {5},  # the default of db_pool_timeout
    "layered-retries": {3},  # the default of payment_retries
    "refunds": {2},  # "two phases"
    "release-canary": {0.1},  # the canary's share
    "retry-after": {1},  # the header's value
}


def get_given_variables(drill, phase):
    """The variables of `phase`'s expectations."""
    values = DEFAULTS | drill.setup
    for earlier in drill.phases[: drill.phases.index(phase) + 1]:
        for changes in (earlier.set, *(action.knob_values for action in earlier.do)):
            values |= changes
    rate = sum(stream.rate for stream in drill.get_load(phase).values())
    return values | {"seconds": phase.seconds, "load_rate": rate}


def list_answers(drill):
    """The value of each question that follows from the knobs alone."""
    for phase in drill.phases:
        for question in list_questions(phase):
            comparison = parse_expression(phase.expect[question.description].text)
            term = Expression(comparison.comparators[-1])
            is_measured = any(kind == "function" for kind, _name in term.iter_references())
            if isinstance(comparison.ops[0], ast.Is | ast.Eq) and not is_measured:
                yield term.evaluate(Scope(Recording(), get_given_variables(drill, phase)))


def get_text_before_the_quiz(drill):
    parts = [drill.title.get_text(), drill.story.get_text()]
    parts += [_(phase.name) for phase in drill.phases]
    parts += [_(question.description) for question in list_questions(*drill.phases)]
    return "\n".join(parts)


def find_stated_answers(drill, language):
    with use_language(language):
        text = get_text_before_the_quiz(drill).lower()
    numbers = [
        float(digits.replace(",", ".")) / (100 if percent else 1)
        for digits, percent in re.findall(r"(?<![\w.,])(\d+(?:[.,]\d+)?)( ?%)?", text)
    ]
    numbers += [value for value, word in NUMBER_WORDS.items() if re.search(rf"\b({word})\b", text)]
    return {
        round(answer, 2)
        for answer in list_answers(drill)
        if any(math.isclose(answer, number) for number in numbers)
    }


@pytest.mark.parametrize("name", DRILLS)
def test_a_drill_asks_a_question_and_keeps_its_conclusion_for_the_debrief(name):
    drill = DRILLS[name]
    assert list_questions(*drill.phases)
    assert drill.debrief.en
    assert drill.debrief.ru
    assert [drill.story.get_text(language)[-1] for language in LANGUAGES] == ["?", "?"]


@pytest.mark.parametrize("name", DRILLS)
def test_a_drill_does_not_state_an_answer(name):
    stated = set().union(*(find_stated_answers(DRILLS[name], language) for language in LANGUAGES))
    assert stated == CONDITIONS.get(name, set())


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("name", "answer"), [("retry-storm", 4), ("shard-down", 0.75), ("more-retries", 10)]
)
def test_a_story_that_tells_the_outcome_is_detected(name, answer, language):
    drill = DRILLS[name].model_copy(update={"story": DRILLS[name].debrief})
    assert answer in find_stated_answers(drill, language)


def test_a_title_that_tells_the_outcome_is_detected():
    title = LocalizedText(en="Four charges for an order that does not exist")
    drill = DRILLS["zombie-payments"].model_copy(update={"title": title})
    assert 4 in find_stated_answers(drill, "en")


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_quiz_shows_no_debrief_formula_plot_or_other_expectation(language):
    drill = DRILLS["zombie-payments"]
    questions = list_questions(*drill.phases)
    arguments = ["drill", "zombie-payments", "--quiz", "--lang", language]
    result = CliRunner().invoke(app, arguments, "1\n" * (len(questions) - 1))
    output = " ".join(result.stdout.split())
    with use_language(language):
        assert output.endswith(f"{_(questions[-1].description)}:")
        hidden = [drill.debrief.get_text()[-40:], "~", "payment_retries", _("duplicate charges")]
        hidden += [_(label) for lines in drill.plot.values() for label in lines]
    assert [text for text in hidden if text in output] == []
