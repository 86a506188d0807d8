"""Translate English text that the stand did not format itself.

The services' API, the operating system and the libraries give finished sentences. Such a sentence
is matched against the templates here, and formatted again from the template's translation.
"""

import re
from collections.abc import Iterable

from stand.i18n import N_, SOURCE_LANGUAGE, _, get_language

MAX_TEXT_LENGTH = 1000  # bounds the backtracking of a match
_PLACEHOLDER = re.compile(r"\{(\w+)\}")

# The first template that matches is used. The value of `{reason}` is itself translated.
SERVICE_TEMPLATES = (
    N_("one of {choices}"),
    N_("0 or 1"),
    N_("a whole number from {minimum} to {maximum}"),
    N_("a number from {minimum} to {maximum}"),
    N_("{key} must be 0 or at least {minimum}, not {value}"),
    N_("{key} must be at most {limit}"),
    N_("the stand is busy with {reason}"),
)
# What holds the experiment lock. The shop stores it, for readers in any language.
PURPOSE_TEMPLATES = (
    N_("an experiment"),
    N_("an incident"),
    N_("the cleanup after an incident"),
    N_("the cleanup after an experiment"),
    N_("a reset"),
    N_("a lesson's setup"),
    N_("drill {name}"),
    N_("exercise {name}"),
)
OS_TEMPLATES = (
    N_("No such file or directory"),
    N_("Permission denied"),
    N_("Operation not permitted"),
    N_("Is a directory"),
    N_("Not a directory"),
    N_("File exists"),
    N_("File name too long"),
    N_("No space left on device"),
    N_("Read-only file system"),
    N_("Too many open files"),
    N_("Address already in use"),
    N_("[Errno {number}] {reason}"),
    N_("Connection refused"),
    N_("Connection reset by peer"),
    N_("timed out"),
    N_("Cannot connect to host {address} ssl:default [{details}]"),
    N_("Server disconnected without sending a response."),
)
# With pydantic's "Input should" replaced by "must".
PYDANTIC_TEMPLATES = (
    N_("must be greater than or equal to {limit}"),
    N_("must be greater than {limit}"),
    N_("must be less than or equal to {limit}"),
    N_("must be less than {limit}"),
    N_("must be a valid number, unable to parse string as a number"),
    N_("must be a valid integer, unable to parse string as an integer"),
    N_("must be a valid integer, got a number with a fractional part"),
    N_("must be a valid boolean, unable to interpret input"),
    N_("must be a valid number"),
    N_("must be a finite number"),
    N_("must be a valid integer"),
    N_("must be a valid boolean"),
    N_("must be a valid string"),
    N_("must be a valid list"),
    N_("must be a valid tuple"),
    N_("must be a valid dictionary"),
    N_("must be {choices} or {last_choice}"),
    N_("must be '{value}'"),
    N_("String should have at least {limit} character"),
    N_("String should have at most {limit} characters"),
    N_("String should match pattern {pattern}"),
    N_("List should have at least {limit} item after validation, not {count}"),
    N_("List should have at most {limit} items after validation, not {count}"),
    N_("Dictionary should have at least {limit} item after validation, not {count}"),
    N_("Unexpected positional argument"),
    N_("Field required"),
    N_("Invalid JSON: {details}"),
)
PARSER_TEMPLATES = (
    N_("mapping values are not allowed here"),
    N_("could not find expected ':'"),
    N_("found unexpected end of stream"),
    N_("found character {character} that cannot start any token"),
    N_("found undefined alias {name}"),
    N_("but found another document"),
    N_("expected {expected}, but found {found}"),
    N_("expected {expected} or {other}, but got {found}"),
    N_("invalid syntax"),
    N_("invalid syntax. Perhaps you forgot a comma?"),
    N_("{bracket} was never closed"),
    N_("unmatched {bracket}"),
)
TEMPLATES = (
    *SERVICE_TEMPLATES,
    *PURPOSE_TEMPLATES,
    *OS_TEMPLATES,
    *PYDANTIC_TEMPLATES,
    *PARSER_TEMPLATES,
)


def translate_external(text: str, templates: Iterable[str] = TEMPLATES) -> str:
    """A `text` that matches none of `templates` is returned unchanged."""
    if get_language() == SOURCE_LANGUAGE or len(text) > MAX_TEXT_LENGTH:
        return text
    for template in templates:
        if (values := _match_template(template, text)) is not None:
            if "reason" in values:
                values["reason"] = translate_external(values["reason"], templates)
            return _(template, **values)
    return text


def translate_pydantic_message(message: str) -> str:
    """Also makes it the predicate of a sentence about the field."""
    predicate = message.removeprefix("Value error, ").replace("Input should", "must")
    return translate_external(predicate)


def format_os_error(error: OSError) -> str:
    """The cause, without the number and the path."""
    return translate_external(error.strerror or str(error))


def _match_template(template: str, text: str) -> dict[str, str] | None:
    parts = _PLACEHOLDER.split(template)
    literals, names = parts[::2], parts[1::2]
    if not all(literal in text for literal in literals):
        return None
    match = re.fullmatch("(.+?)".join(map(re.escape, literals)), text, re.DOTALL)
    return dict(zip(names, match.groups(), strict=True)) if match else None
