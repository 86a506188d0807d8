"""Read and write the Russian catalogues, one for each area of the stand."""

import io
from pathlib import Path

from babel.messages import Catalog, pofile

from devtools.translations.message import Message
from stand.i18n import LOCALES_DIRECTORY

DIRECTORY = LOCALES_DIRECTORY / "ru"
# Babel's own header has dates, which would change with every edit.
HEADER = rf"""msgid ""
msgstr ""
"Language: ru\n"
"Content-Type: text/plain; charset=utf-8\n"
"Plural-Forms: {Catalog(locale="ru").plural_forms}\n"

"""

Translations = dict[Message, tuple[str, ...]]


def read_catalogues(directory: Path = DIRECTORY) -> dict[Path, Translations]:
    return {path: read_catalogue(path) for path in sorted(directory.glob("*.po"))}


def read_catalogue(path: Path) -> Translations:
    """A fuzzy entry has no forms: gettext ignores it."""
    with path.open("rb") as file:
        catalogue = pofile.read_po(file, abort_invalid=True)
    translations: Translations = {}
    for entry in catalogue:
        if entry.id:
            text, plural = (entry.id, None) if isinstance(entry.id, str) else entry.id
            forms = (entry.string,) if isinstance(entry.string, str) else tuple(entry.string or ())
            translations[Message(text, plural, entry.context)] = () if entry.fuzzy else forms
    return translations


def write_catalogue(path: Path, translations: Translations) -> None:
    catalogue = Catalog(locale="ru")
    for message, forms in translations.items():
        if message.plural:
            entry = catalogue.add((message.text, message.plural), forms, context=message.context)
        else:
            entry = catalogue.add(message.text, "".join(forms), context=message.context)
        entry.flags.clear()  # Babel takes "5% of" for a printf format
    body = io.BytesIO()
    pofile.write_po(body, catalogue, width=100, omit_header=True, sort_output=True)
    path.write_text(HEADER + body.getvalue().decode().rstrip() + "\n", encoding="utf-8")
