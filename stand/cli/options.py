"""Options and output that several commands share."""

import sys
from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated

import typer

from stand.i18n import SOURCE_LANGUAGE, use_language


class Language(StrEnum):
    en = "en"
    ru = "ru"


def _apply_language(context: typer.Context, language: Language) -> Language:
    context.with_resource(use_language(language))
    return language


def _apply_json_language(context: typer.Context, as_json: bool) -> bool:
    """Scripts get the same values in every language. `--lang` is eager, so this overrides it."""
    if as_json:
        context.with_resource(use_language(SOURCE_LANGUAGE))
    return as_json


LanguageOption = Annotated[
    Language,
    typer.Option(
        "--lang",
        envvar="STAND_LANG",
        callback=_apply_language,
        is_eager=True,
        help="Language of the output.",
    ),
]
JsonOption = Annotated[
    bool, typer.Option("--json", callback=_apply_json_language, help="Print JSON.")
]


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(warning, file=sys.stderr)
