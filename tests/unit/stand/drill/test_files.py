"""An error in a drill file is reported with its file, line and field."""

import re

import pytest

from stand.drill.file import read_drill
from stand.errors import StandError
from tests.support import ROOT

VALID_DRILL = """\
title: {en: Title, ru: Название}
story: {en: Story}
proves: [mail_mode]
load: {scenario: checkout, rate: 5}
phases:
  - name: one
    seconds: 3
    set: {mail_mode: off}
    do: [flush_redis]
    expect:
      orders: count("order") ~ 15
"""


def read_text_as_drill(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "mine.yaml"
    path.write_bytes(text.encode(encoding))
    return read_drill(path).drill


@pytest.mark.parametrize(
    ("old", "new", "expected_error"),
    [
        ("seconds: 3", "secnds: 3", "7: phases[1].secnds: is not a known field"),
        ("    seconds: 3\n", "", "6: phases[1].seconds: is required"),
        ("seconds: 3", "seconds: soon", "7: phases[1].seconds: must be a valid number"),
        ("rate: 5", "rate: -5", "4: load.rate: must be greater than or equal to 0"),
        ("rate: 5", "rate: 5, herd: 2", "4: load: give exactly one of rate, herd and users"),
        ("checkout", "buy", "4: load.scenario: must be checkout, mix"),
        ("[flush_redis]", "[flush]", "9: phases[1].do[1]: is not a known field"),
        (
            "[flush_redis]",
            "[{replicas: 2}]",
            "9: phases[1].do[1]: replicas needs `target: replicas`",
        ),
        ("[flush_redis]", "[{at: 3, kill: shop}]", "9: phases[1].do[1].at: must be less than"),
        (
            "[mail_mode]",
            "[delay_ms]",
            "3: proves[1]: the drill has no knob or action named delay_ms",
        ),
        (
            "count(",
            "cont(",
            "11: phases[1].expect.orders: cont is not a function; did you mean count",
        ),
        ('"order"', '"orders"', "11: phases[1].expect.orders: count: argument 1 must be 'list'"),
        ('"order"', "state=1", "11: phases[1].expect.orders: count: state is not a known field"),
        ('"order"', 'stream="x"', "11: phases[1].expect.orders: there is no stream x"),
        ("~ 15", '~ phase("two", 1)', "11: phases[1].expect.orders: there is no phase two"),
        (" ~ 15", "", "11: phases[1].expect.orders: must compare two numbers"),
        ("~ 15", "~", "11: phases[1].expect.orders: is not an expression"),
        ("    do:", "    seconds: 4\n    do:", "9: phases[1].seconds: appears twice"),
        ("    seconds", "\tseconds", "7: not valid YAML"),
        ("Story", "!!python/object/apply:os.getcwd []", "2: story.en: tags are not allowed"),
        ("{en: Story}", "&again [*again]", "2: story: is too large or nested too deeply"),
        (VALID_DRILL, "", "1: title: is required"),
        (
            "seconds: 3",
            "seconds:\u00a03",
            "8: not valid YAML: could not find expected ':'; the",
        ),
        (VALID_DRILL, "- 1", "1: the file: must be a mapping"),
    ],
)
def test_an_error_is_reported_with_its_line_and_field(tmp_path, old, new, expected_error):
    with pytest.raises(StandError, match=re.escape(f"mine.yaml:{expected_error}")):
        read_text_as_drill(tmp_path, VALID_DRILL.replace(old, new))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    drill = read_text_as_drill(tmp_path, VALID_DRILL.replace("\n", "\r\n"), encoding)
    assert drill.title.ru == "Название"
    assert drill.phases[0].set == {"mail_mode": "off"}


def test_a_legacy_encoding_is_rejected_with_the_cause(tmp_path):
    with pytest.raises(StandError, match="not text in UTF-8"):
        read_text_as_drill(tmp_path, VALID_DRILL, "cp1251")


def test_processes_or_the_gateway_make_a_drill_host_only(tmp_path):
    assert not read_text_as_drill(tmp_path, VALID_DRILL).host_only
    assert read_text_as_drill(
        tmp_path, VALID_DRILL.replace("flush_redis", "pause: redis")
    ).host_only
    assert read_text_as_drill(
        tmp_path, VALID_DRILL.replace("rate: 5", "rate: 5, gateway: true")
    ).host_only


def test_every_field_is_in_the_docs(tmp_path):
    drill = read_text_as_drill(tmp_path, VALID_DRILL)
    docs = (ROOT / "docs/drills.md").read_text() + (ROOT / "docs/load.md").read_text()
    parts = (drill, drill.phases[0], drill.all_actions[0], drill.load["load"])
    assert not [name for part in parts for name, _ in part if f"`{name}`" not in docs]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("ru: Название", "ru: Раз, два"),
        ("ru: Название", "ru: Раз, два: три"),
        ("ru: Название", "ru: Раз, два, два"),
        ("ru: Название", "ru: Что, если?"),
        ("rate: 5", "rate: 0,5"),
        ('orders: count("order") ~ 15', '{orders: count("order", status=201) ~ 15}'),
    ],
)
def test_a_comma_that_splits_a_value_gets_a_hint_about_quoting(tmp_path, old, new):
    with pytest.raises(StandError, match="put quotes around a value that has a comma"):
        read_text_as_drill(tmp_path, VALID_DRILL.replace(old, new))


def test_another_error_inside_braces_gets_no_hint_about_quoting(tmp_path):
    with pytest.raises(StandError, match=r"load\.rat: is not a known field$"):
        read_text_as_drill(tmp_path, VALID_DRILL.replace("rate: 5", "rat: 5"))
