"""Select the language of each request to the console, and of everything that the request starts."""

from nicegui import Client, ui
from nicegui.language import Language
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from stand.i18n import (
    SOURCE_LANGUAGE,
    get_language,
    list_accepted_tags,
    select_language,
    use_language,
)

LANGUAGE_COOKIE = "console_language"
PAGE_LANGUAGE_KEY = "language"


def choose_language(connection: HTTPConnection, configured_language: str) -> str:
    """A page follows the switch, then STAND_LANG, then the browser. The CLI sends its own."""
    # A WebSocket carries one page's events, even after another tab has used the switch.
    if page := Client.instances.get(connection.query_params.get("client_id", "")):
        return str(page.storage.get(PAGE_LANGUAGE_KEY, SOURCE_LANGUAGE))
    tags = list_accepted_tags(connection.headers.get("accept-language", ""))
    if not connection.scope["path"].startswith("/admin/"):
        tags = [connection.cookies.get(LANGUAGE_COOKIE, ""), configured_language, *tags]
    return select_language(tags)


class TranslatedPage(ui.page):
    def resolve_language(self) -> Language:
        """The `lang` attribute, and the language of NiceGUI's own texts."""
        return "ru" if get_language() == "ru" else "en-US"


class LanguageMiddleware:
    def __init__(self, app: ASGIApp, configured_language: str) -> None:
        self._app, self._configured_language = app, configured_language

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        language: str = SOURCE_LANGUAGE
        if scope["type"] != "lifespan":
            language = choose_language(HTTPConnection(scope), self._configured_language)
        with use_language(language):
            await self._app(scope, receive, send)
