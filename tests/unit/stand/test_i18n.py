"""Choosing the language, loading the catalogues, and translating finished English text."""

import asyncio
import gettext
import io

import pytest
from pydantic import ValidationError

from devtools.translations.catalogues import write_catalogue
from devtools.translations.message import Message
from payment.settings import PaymentKnobs
from servicekit.config.overrides import InvalidKnobsError, apply_overrides
from servicekit.config.settings import get_settings_metadata
from shop.knobs import ShopKnobs
from stand.drill.model import Drill
from stand.engine.document import YamlDocument
from stand.engine.text import LocalizedText
from stand.errors import StandError
from stand.external_messages import translate_external
from stand.i18n import (
    _,
    get_language,
    load_compiled_catalogue,
    ngettext,
    parse_language,
    set_language,
    use_language,
)
from stand.telemetry.prometheus import convert_annotation_template

RUSSIAN_DRILL = "title: Повторы\nstory: {ru: История}\nphases:\n  - {name: сбой, seconds: 1}\n"


@pytest.fixture
def in_russian():
    with use_language("ru"):
        yield


@pytest.mark.parametrize(
    ("tag", "expected"),
    [("ru", "ru"), ("RU-ru", "ru"), ("ru_RU.UTF-8", "ru"), ("en-GB", "en"), ("rue", None)],
)
def test_a_language_tag_is_reduced_to_a_supported_language(tag, expected):
    assert parse_language(tag) == expected


async def test_concurrent_tasks_keep_their_own_languages():
    async def translate(language):
        set_language(language)
        await asyncio.sleep(0)
        return await asyncio.to_thread(_, "division by zero")

    texts = await asyncio.gather(*map(translate, ("ru", "en", "de")))
    assert texts == ["деление на ноль", "division by zero", "division by zero"]
    assert get_language() == "en"


def test_plural_forms_follow_russian_grammar(in_russian):
    texts = [ngettext("{count} visit", "{count} visits", count) for count in (1, 2, 5, 11, 21)]
    assert texts == ["1 визит", "2 визита", "5 визитов", "11 визитов", "21 визит"]


@pytest.mark.parametrize("text", ["", "an instructor's {phase}", "своя фаза"])
def test_text_without_a_translation_is_unchanged(in_russian, text):
    assert _(text) == text


def test_the_compiled_catalogue_merges_the_files_and_follows_an_edit(tmp_path):
    def translate(text):
        compiled = load_compiled_catalogue(directory)
        return gettext.GNUTranslations(io.BytesIO(compiled)).gettext(text)

    (directory := tmp_path / "ru").mkdir()
    write_catalogue(directory / "a.po", {Message("up"): ("работает",)})
    write_catalogue(directory / "b.po", {Message("down"): ("лежит",)})
    assert [translate("up"), translate("down")] == ["работает", "лежит"]
    write_catalogue(directory / "b.po", {Message("down"): ("остановлен",)})
    assert translate("down") == "остановлен"


def test_the_catalogue_loads_if_its_cache_cannot_be_written(tmp_path):
    (directory := tmp_path / "ru").mkdir()
    write_catalogue(directory / "a.po", {Message("up"): ("работает",)})
    (directory / "__pycache__").touch()
    assert "работает".encode() in load_compiled_catalogue(directory)


def test_a_file_may_be_in_russian_alone(tmp_path):
    (path := tmp_path / "drill.yaml").write_text(RUSSIAN_DRILL, encoding="utf-8")
    drill = YamlDocument(path).validate(Drill)
    for language in ("en", "ru"):
        assert drill.title.get_text(language) == "Повторы"
        assert drill.story.get_text(language) == "История"


def test_a_localized_text_needs_one_language():
    with pytest.raises(ValidationError, match="expected a text"):
        LocalizedText(en=" ")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("seconds: 1", "seconds: 0", "phases[1].seconds: должно быть больше 0"),
        ("seconds: 1", "seconds: x", "phases[1].seconds: должно быть числом"),
        ("seconds: 1", "second: 1", "phases[1].second: неизвестное поле"),
        ("seconds: 1", "seconds: 1, drain: x", "drain: должно быть true или false"),
        ("seconds: 1", "seconds: 1, until: '(1'", "это не выражение: скобка '(' не закрыта"),
        ("Повторы", "a: b", "некорректный YAML: здесь не может быть пары"),
        ("title", "needs: [x]\ntitle", "'redis' или 'gateway'"),
    ],
)
def test_the_libraries_errors_about_a_file_are_russian(tmp_path, in_russian, old, new, expected):
    (path := tmp_path / "drill.yaml").write_text(RUSSIAN_DRILL.replace(old, new), "utf-8")
    with pytest.raises(StandError) as caught:
        YamlDocument(path).validate(Drill)
    assert expected in str(caught.value)


def test_an_os_error_is_russian(tmp_path, in_russian):
    with pytest.raises(StandError, match="нет такого файла или каталога"):
        YamlDocument(tmp_path / "absent.yaml")


def test_the_allowed_values_of_every_knob_are_translated(in_russian):
    texts = {
        knob.allowed_values
        for model in (ShopKnobs, PaymentKnobs)
        for knob in get_settings_metadata(model).values()
    }
    assert {text for text in texts if translate_external(text) == text} == set()


@pytest.mark.parametrize(
    "overrides",
    [{"db_pool_min": 99}, {"bulkhead_orders": 1, "bulkhead_vip": 2}, {"rate_limit": 0.0001}],
)
def test_the_shops_rules_that_span_knobs_are_translated(in_russian, overrides):
    with pytest.raises(InvalidKnobsError) as caught:
        apply_overrides(ShopKnobs(), overrides)
    assert "должно быть" in translate_external(caught.value.body["detail"][0]["msg"])


def test_a_nested_message_is_translated_and_its_values_are_not(in_russian):
    text = "the stand is busy with drill timed out {x}"
    assert translate_external(text) == "стенд занят: упражнение timed out {x}"


def test_an_alerts_annotation_is_translated_with_its_values(in_russian):
    rule = "The oldest {{ $labels.kind }} job has waited {{ $value | humanizeDuration }}."
    text = translate_external(
        "The oldest mail job has waited 1m 5s.", [convert_annotation_template(rule)]
    )
    assert text == "Самая старая задача mail ждёт 1m 5s."
