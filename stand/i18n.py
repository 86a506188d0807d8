"""Translation of the text that a student reads. The English text is the message's identifier.

    raise StandError(_("cannot read {path}: {reason}", path=path, reason=error.strerror))
    print(ngettext("{count} order is lost", "{count} orders are lost", len(orders)))
    label = pgettext("breaker state", "open")  # one English text with several translations

    HEADINGS = [N_("Phase"), N_("Verdict")]  # a constant is marked where it is defined,
    print(_(HEADINGS[0]))                    # and translated where it is displayed

A message is a whole sentence in a string literal, never an f-string. Its named placeholders are
filled by `str.format`, so `{rate:.1f}` and `{name!r}` work. Jinja templates call the same
functions. The CLI's help (docstrings and `help=`) needs no marking: see `stand.cli.help`.

The catalogues are `locales/<language>/*.po`; `python -m devtools.translations` edits them.
"""

import hashlib
import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path
from typing import Literal

Language = Literal["en", "ru"]
LANGUAGES: tuple[Language, ...] = ("en", "ru")
SOURCE_LANGUAGE: Language = "en"
LOCALES_DIRECTORY = Path(__file__).with_name("locales")

# Tasks and `asyncio.to_thread` inherit the language; a `threading.Thread` does not.
_language: ContextVar[Language] = ContextVar("language", default=SOURCE_LANGUAGE)


def get_language() -> Language:
    return _language.get()


def set_language(language: str) -> None:
    """Set the language of the current context. An unsupported `language` selects English."""
    _language.set(parse_language(language) or SOURCE_LANGUAGE)


@contextmanager
def use_language(language: str) -> Iterator[None]:
    token = _language.set(parse_language(language) or SOURCE_LANGUAGE)
    try:
        yield
    finally:
        _language.reset(token)


def parse_language(tag: str) -> Language | None:
    """The supported language of a tag such as `ru`, `ru-RU` or `ru_RU.UTF-8`."""
    code = tag.strip().lower().replace("_", "-").partition("-")[0]
    return next((language for language in LANGUAGES if language == code), None)


def list_accepted_tags(header: str) -> list[str]:
    """The tags of an Accept-Language header. Browsers list them by preference."""
    return [tag.partition(";")[0] for tag in header.split(",")]


def select_language(tags: Iterable[str]) -> Language:
    """The first supported language of `tags`, or English."""
    return next(filter(None, map(parse_language, tags)), SOURCE_LANGUAGE)


def _(message: str, /, **values: object) -> str:
    """Translate `message`. Without `values` it is not formatted, so it may be any text."""
    # The empty identifier is the catalogue's header.
    text = _load_translations(get_language()).gettext(message) if message else ""
    return text.format(**values) if values else text


def ngettext(singular: str, plural: str, count: int, /, **values: object) -> str:
    """Translate in the plural form for `count`, which also fills the placeholder `{count}`."""
    text = _load_translations(get_language()).ngettext(singular, plural, count)
    return text.format(**{"count": count, **values})


def pgettext(context: str, message: str, /, **values: object) -> str:
    text = _load_translations(get_language()).pgettext(context, message)
    return text.format(**values) if values else text


def N_(message: str, /) -> str:
    """Mark `message` for extraction, without translating it."""
    return message


TEMPLATE_GLOBALS = {
    "_": _,
    "ngettext": ngettext,
    "pgettext": pgettext,
    "get_language": get_language,
}


@cache
def _load_translations(language: Language) -> NullTranslations:
    if language == SOURCE_LANGUAGE:
        return NullTranslations()
    return GNUTranslations(io.BytesIO(load_compiled_catalogue(LOCALES_DIRECTORY / language)))


def load_compiled_catalogue(directory: Path) -> bytes:
    """The `.po` files of `directory` as one `.mo` file, cached beside them like Python's bytecode.

    Parsing them takes longer than most commands do.
    """
    sources = [path.read_bytes() for path in sorted(directory.glob("[!.]*.po"))]
    digest = hashlib.sha256(b"".join(sources)).digest()
    cache_file = directory / "__pycache__" / "catalogue.cache"
    with suppress(OSError):
        if (cached := cache_file.read_bytes()).startswith(digest):
            return cached.removeprefix(digest)
    compiled = _compile_catalogues(directory.name, sources)
    with suppress(OSError):  # a read-only installation compiles in each process
        cache_file.parent.mkdir(exist_ok=True)
        draft = cache_file.with_suffix(f".{os.getpid()}")
        draft.write_bytes(digest + compiled)
        draft.replace(cache_file)
    return compiled


def _compile_catalogues(language: str, sources: list[bytes]) -> bytes:
    from babel.messages import Catalog, mofile, pofile

    merged = Catalog(locale=language, fuzzy=False)
    for source in sources:
        for message in pofile.read_po(io.BytesIO(source)):
            if message.id:
                merged[message.id] = message
    output = io.BytesIO()
    mofile.write_mo(output, merged)
    return output.getvalue()
