"""A page in docs/ru has the structure of its English original."""

import re

import pytest

from stand.folder import Folder
from stand.i18n import use_language
from stand.telemetry.runbook import load_runbook
from tests.support import ROOT

CODE_BLOCK = re.compile(r"(?ms)^```.*?^```")


def describe_sections(page):
    """For each heading, what a translation leaves unchanged."""
    text = page.read_text(encoding="utf-8")
    sections = [{"code blocks": CODE_BLOCK.findall(text)}]
    for section in re.split(r"(?m)^(?=#+ )", CODE_BLOCK.sub("", text))[1:]:
        links = re.findall(r"\]\((?!https?:)([^)#]+)", section)
        sections.append(
            {
                "level": section.index(" "),
                "table rows": len(re.findall(r"(?m)^\|", section)),
                "list items": len(re.findall(r"(?m)^(?:-|\d+\.) ", section)),
                "code": sorted(set(re.findall(r"`([^`\n]+)`", section))),
                "links": {link.rpartition("/")[2] for link in links} - {page.name},
            }
        )
    return sections


@pytest.mark.parametrize("name", ["running.md", "runbook.md", "symptoms.md"])
def test_a_page_has_the_structure_of_its_original(name):
    assert describe_sections(ROOT / "docs/ru" / name) == describe_sections(ROOT / "docs" / name)


def test_every_runbook_entry_is_shown_in_russian(tmp_path):
    english = load_runbook(Folder(tmp_path, {}))
    with use_language("ru"):
        russian = load_runbook(Folder(tmp_path, {}))
    assert list(russian) == list(english)
    assert [name for name in english if russian[name] == english[name]] == []
