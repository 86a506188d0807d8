"""The button that switches the console between English and Russian."""

from nicegui import ui

from stand.console.language import LANGUAGE_COOKIE
from stand.console.ui.widgets import add_button
from stand.i18n import get_language

# For each language: the other one, and its name in that language.
ALTERNATIVES = {"en": ("ru", "Русский"), "ru": ("en", "English")}


def add_language_switch() -> None:
    language, name = ALTERNATIVES[get_language()]
    script = f"setCookie('{LANGUAGE_COOKIE}', '{language}'); location.reload()"
    button = add_button(language.upper(), lambda: ui.run_javascript(script))
    button.props.update({"aria-label": name, "title": name, "lang": language})
