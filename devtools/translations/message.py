"""A translatable message, and the rules that its translation must follow."""

import hashlib
import re
from base64 import b32encode
from dataclasses import dataclass, field
from pathlib import Path
from string import Formatter

ROOT = Path(__file__).resolve().parents[2]
PLURAL_FORM_COUNT = 3  # Russian: 1, 2 and 5
# Grafana's `{{label}}`, or a field of `str.format`.
_PLACEHOLDER = re.compile(r"\{\{[^{}]*\}\}|\{\w*(?:[.\[][^{}!:]*)?(?:![rsa])?(?::[^{}\s]*)?\}")


@dataclass(frozen=True)
class Message:
    text: str
    plural: str | None = None
    context: str | None = None
    path: Path = field(default=ROOT, compare=False)

    @property
    def key(self) -> str:
        """A short stable identifier, which saves repeating `text` beside its translation."""
        digest = hashlib.sha256(repr((self.context, self.text, self.plural)).encode()).digest()
        return b32encode(digest).decode().lower()[:6]


def find_translation_error(message: Message, forms: tuple[str, ...]) -> str | None:
    expected_count = PLURAL_FORM_COUNT if message.plural else 1
    if len(forms) != expected_count or not all(form.strip() for form in forms):
        return f"expected {expected_count} non-empty form(s), got {forms}"
    # Each Russian form needs the number: the first one is also that of 21 and 101.
    expected = set(_PLACEHOLDER.findall(message.plural or message.text))
    for form in forms:
        if (actual := set(_PLACEHOLDER.findall(form))) != expected:
            return f"expected the placeholders {sorted(expected)}, got {sorted(actual)} in {form!r}"
        if _is_format_string(message.text) and not _is_format_string(form):
            return f"unbalanced braces in {form!r}"
    return None


def _is_format_string(text: str) -> bool:
    try:
        list(Formatter().parse(text))
    except ValueError:
        return False
    return True
