"""The scoreboard's routes. They only read.

On loopback they need no secret, and reject a foreign Host, which DNS rebinding would send. On the
network they need the key in the scoreboard's address. That key opens nothing else.
"""

from collections.abc import Awaitable, Callable

from aiohttp import web

from servicekit.http.auth import check_admin_access, compare_secrets
from stand.classroom.backends.interface import Backend
from stand.classroom.pages import render_page
from stand.classroom.scoreboard.poller import ClassPoller
from stand.i18n import LANGUAGES, _, list_accepted_tags, select_language, use_language

RESPONSE_HEADERS = {"Cache-Control": "no-store", "X-Frame-Options": "DENY"}


def create_app(backend: Backend) -> web.Application:
    classroom, poller = backend.classroom, ClassPoller(backend)
    configured_language = backend.store.stand_directory.get_stand_variable("STAND_LANG")

    def is_allowed(request: web.Request) -> bool:
        if classroom.public_host:
            key = request.query.get("key", "")
            return key.isascii() and compare_secrets(key, classroom.scoreboard_key)
        return check_admin_access(request.headers, "", "") is None

    def create_handler(template_name: str) -> Callable[[web.Request], Awaitable[web.Response]]:
        async def handle_request(request: web.Request) -> web.Response:
            accepted = list_accepted_tags(request.headers.get("Accept-Language", ""))
            tags = [request.query.get("lang", ""), configured_language, *accepted]
            with use_language(select_language(tags)):
                if not is_allowed(request):
                    message = _("Open the scoreboard at the address from `stand class status`.")
                    raise web.HTTPForbidden(text=message)
                page = render_page(
                    template_name,
                    standings=await poller.read_standings(),
                    language_urls={
                        language: request.rel_url.update_query(lang=language)
                        for language in LANGUAGES
                    },
                )
            return web.Response(text=page, content_type="text/html", headers=RESPONSE_HEADERS)

        return handle_request

    app = web.Application()
    app.router.add_get("/", create_handler("scoreboard.html"))
    app.router.add_get("/standings", create_handler("standings.html"))
    return app
