"""The Russian catalogues are complete and valid, and the checks that say so can fail."""

import re
from collections import Counter

import pytest

from devtools.translations.catalogues import read_catalogue, read_catalogues, write_catalogue
from devtools.translations.lint import lint_python, lint_sources, lint_template
from devtools.translations.message import ROOT, Message, find_translation_error
from devtools.translations.sources import extract_messages

ORDERS = Message("{count} order", "{count} orders")
ORDER_FORMS = ("{count} заказ", "{count} заказа", "{count} заказов")


@pytest.fixture(scope="module")
def messages():
    return extract_messages()


@pytest.fixture(scope="module")
def entries():
    return [entry for catalogue in read_catalogues().values() for entry in catalogue.items()]


def test_every_message_has_a_translation(messages, entries):
    translated = {message for message, forms in entries if any(forms)}
    missing = [f"{m.path.relative_to(ROOT)}: {m.text}" for m in messages if m not in translated]
    assert missing == [], "see docs/translations.md"


def test_every_translation_has_its_placeholders_and_plural_forms(entries):
    errors = {message.text: find_translation_error(message, forms) for message, forms in entries}
    assert {text: error for text, error in errors.items() if error} == {}


def test_no_sentence_is_left_in_english(entries):
    sentence = re.compile(r"[a-z]+ [a-z]+ [a-z]+")
    assert [m.text for m, forms in entries if m.text in forms and sentence.search(m.text)] == []


def test_catalogues_have_no_unused_or_repeated_message(messages, entries):
    surplus = Counter(message for message, _ in entries) - Counter(set(messages))
    assert [message.text for message in surplus] == [], "python -m devtools.translations prune"


def test_no_text_is_both_a_plural_and_a_plain_message(messages):
    """gettext identifies a message by its singular, so one would replace the other."""
    counts = Counter((message.context, message.text) for message in set(messages))
    assert [key for key, count in counts.items() if count > 1] == []


def test_every_user_facing_string_is_marked():
    assert lint_sources() == []


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("division by zero", "stand/engine/expression.py"),
        ("Stop the stand and keep its data.", "stand/cli/runtime.py"),
        ("Also delete the stand's data.", "stand/cli/runtime.py"),
        ("Leak 10 KiB of memory for each request.", "shop/knobs.py"),
        ("Request rate by route", "grafana/dashboards/shop-overview.json"),
        ("The scrape target {job} is down.", "prometheus/rules/infrastructure.yml"),
        ("attempts per order", "drills/retry-storm.yaml"),
    ],
)
def test_extraction_covers_each_kind_of_source(messages, text, path):
    assert ROOT / path in {message.path for message in messages if message.text == text}


def test_extraction_covers_the_templates(messages):
    assert any(message.path.suffix == ".html" for message in messages)


@pytest.mark.parametrize(
    ("message", "forms"),
    [
        (Message("ready"), ("",)),
        (Message("no {name}"), ("нет",)),
        (Message("no {name}"), ("нет {имя}",)),
        (Message("{rate:.1f} s"), ("{rate} с",)),
        (Message("no {name}"), ("нет {name} {",)),
        (Message("shard {{shard}}"), ("шард {shard}",)),
        (ORDERS, ORDER_FORMS[:2]),
        (ORDERS, ("один заказ", *ORDER_FORMS[1:])),
    ],
)
def test_an_invalid_translation_is_reported(message, forms):
    assert find_translation_error(message, forms)


def test_a_catalogue_is_read_as_it_was_written(tmp_path):
    translations = {
        ORDERS: ORDER_FORMS,
        Message("open", context="breaker"): ("разомкнут",),
        Message('5% of "it"\n\nall '): ('5% от "этого"\n\nвсего ',),
    }
    write_catalogue(tmp_path / "area.po", translations)
    assert read_catalogue(tmp_path / "area.po") == translations


def test_a_fuzzy_entry_counts_as_missing(tmp_path):
    (tmp_path / "area.po").write_text('#, fuzzy\nmsgid "ready"\nmsgstr "готов"\n', "utf-8")
    assert read_catalogue(tmp_path / "area.po") == {Message("ready"): ()}


@pytest.mark.parametrize(
    "source",
    [
        'raise StandError("the stand is down")',
        'raise QueryError(f"{name} is invalid")',
        'def f(): print("Ready." if is_ready else _("Not ready."))',
        'def f(): print(_("Done.") + " Run it again.")',
        'ui.button("Reset")',
        'TITLE = _("Verdict")',
        'def f(): _(f"no {name}")',
        'def f(): _("no {name}")',
        'def f(): _("no {name}", title=name)',
        'def f(): ngettext("{count} of {total}", "{count} of {total}", count)',
    ],
)
def test_the_lint_reports_unmarked_or_broken_python(source):
    assert len(lint_python(source)) == 1


def test_the_lint_accepts_marked_text_styles_and_data():
    source = """
TITLE = N_("Verdict of {name}")
def f():
    print(f"{name}: {value}", _("no {name!r:.9}", name=name), style="bold red")
    message = _("no {name}")
    print(message.format(name=name))
    raise StandError(ngettext("{count} order", "{count} orders", count))
"""
    assert lint_python(source) == []


def test_the_lint_reports_unmarked_text_of_a_template():
    source = '<p class="muted">{{ _("Done") }} <code>stand up</code>\n<a title="Open">Logs</a></p>'
    assert lint_template(source) == [
        (2, "untranslated text 'Open'"),
        (2, "untranslated text 'Logs'"),
    ]
