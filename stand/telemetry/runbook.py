"""The runbook's entry for each alert."""

import re

from stand.folder import Folder
from stand.i18n import SOURCE_LANGUAGE, get_language

RUNBOOK_ASSETS = {"en": "docs/runbook.md", "ru": "docs/ru/runbook.md"}

_CODE_BLOCK_OR_HEADING = re.compile(r"^```.*?^```|^(#+) +([^\n]*)", re.MULTILINE | re.DOTALL)
_ALERT_NAME = re.compile(r"(?:[A-Z][a-z0-9]*){2,}")


def parse_runbook(markdown: str) -> dict[str, str]:
    """Map each heading that is an alert's name (`## ShopDown`, at any level) to its Markdown.

    An entry ends at the next heading of the same or a higher level.
    """
    headings = [match for match in _CODE_BLOCK_OR_HEADING.finditer(markdown) if match[1]]
    entries = {}
    for index, heading in enumerate(headings):
        if _ALERT_NAME.fullmatch(name := heading[2].strip()):
            later = headings[index + 1 :]
            end = next((other.start() for other in later if len(other[1]) <= len(heading[1])), None)
            entries[name] = markdown[heading.end() : end].strip()
    return entries


def load_runbook(stand_directory: Folder) -> dict[str, str]:
    """In the current language. An entry that has no translation is in English."""
    entries: dict[str, str] = {}
    for language in dict.fromkeys((SOURCE_LANGUAGE, get_language())):
        path = stand_directory.get_asset_path(RUNBOOK_ASSETS[language])
        entries |= parse_runbook(path.read_text(encoding="utf-8"))
    return entries
