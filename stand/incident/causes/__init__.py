"""The diagnoses to choose from: one YAML file for each area, in this directory.

All scenarios share the list, so it reveals none of them.
"""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from pydantic import RootModel

from stand.engine.catalog import list_yaml_files
from stand.engine.document import YamlDocument
from stand.engine.text import LocalizedText
from stand.i18n import _
from stand.knobs import format_suggestion

Causes = dict[str, LocalizedText]


@cache
def load_shared_causes() -> Causes:
    """Sorted by name."""
    causes: Causes = {}
    for path in list_yaml_files(Path(__file__).parent).values():
        document = YamlDocument(path)
        for name, text in document.validate(RootModel[Causes]).root.items():
            if causes.setdefault(name, text) is not text:
                raise document.make_error((name,), _("another file also declares this cause"))
    return dict(sorted(causes.items()))


def format_unknown_cause(name: str, known_names: Iterable[str]) -> str:
    return _("{name:.60} is not a cause", name=name) + format_suggestion(name, known_names)
