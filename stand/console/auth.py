"""The admin routes' access rules, applied to the whole console: pages, files and WebSocket.

A browser cannot send `Authorization` with a page request, so /login exchanges the token for a
cookie. Either proves a role, which is set for everything that the request starts.
"""

from urllib.parse import parse_qs

from nicegui import Client
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from servicekit.http.auth import (
    Rejection,
    check_admin_access,
    check_token_and_origin,
    get_bearer_token,
)
from servicekit.http.limits import MAX_BODY_BYTES
from stand.console.credentials import Credentials
from stand.console.roles import Role, use_role
from stand.console.ui.session import render_session_script
from stand.console.ui.widgets import TEMPLATES

PAGE_ROLE_KEY = "role"
API_PREFIXES = ("/admin/", "/_nicegui")
# Prevents clickjacking: in a frame, another site could place the console under the user's clicks.
DENY_FRAMING_HEADER = (b"x-frame-options", b"DENY")


class AuthMiddleware:
    def __init__(self, app: ASGIApp, credentials: Credentials) -> None:
        self._app, self._credentials = app, credentials

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_header(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), DENY_FRAMING_HEADER]
            await send(message)

        if scope["type"] == "lifespan" or scope["path"] == "/healthz":
            await self._app(scope, receive, send_with_header)
            return
        connection = HTTPConnection(scope)
        role = self._find_role(connection)
        rejection = self._check_access(connection, role)
        handler: ASGIApp
        if scope["type"] == "websocket":
            handler = WebSocketClose() if rejection else self._app
        else:
            handler = await self._intercept_request(Request(scope, receive), rejection) or self._app
        with use_role(role or Role.TEAM):
            await handler(scope, receive, send_with_header)

    def _find_role(self, connection: HTTPConnection) -> Role | None:
        credentials = self._credentials
        if not credentials.admin_token:
            return Role.INSTRUCTOR
        role = credentials.find_role_by_token(get_bearer_token(connection.headers))
        cookie = connection.cookies.get(credentials.cookie_name, "")
        return role or credentials.find_role_by_cookie(cookie)

    def _check_access(self, connection: HTTPConnection, role: Role | None) -> Rejection | None:
        """Either role passes for the admin token here. Routes and actions distinguish them."""
        page = Client.instances.get(connection.query_params.get("client_id", ""))
        if role and page and page.storage.get(PAGE_ROLE_KEY, role) != role:
            return 403, "client_id names a page that was opened with another role"
        admin_token = self._credentials.admin_token
        return check_admin_access(connection.headers, admin_token, admin_token if role else "")

    async def _intercept_request(
        self, request: Request, rejection: Rejection | None
    ) -> Response | None:
        """Return the response to a login or to a rejected request, or None to pass it on."""
        path = request.scope["path"]
        if self._credentials.admin_token and (request.method, path) == ("POST", "/login"):
            return await self._log_in(request)
        if self._credentials.team_token and (request.method, path) == ("POST", "/logout"):
            return self._log_out(request)
        if not rejection:
            return None
        status, detail = rejection
        if status == 401 and not path.startswith(API_PREFIXES):
            query = request.scope["query_string"].decode("latin-1")
            return self._render_login_page(f"{path}?{query}" if query else path)
        return JSONResponse({"detail": detail}, status)

    async def _log_in(self, request: Request) -> Response:
        body = b""
        async for chunk in request.stream():
            if len(body := body + chunk) > MAX_BODY_BYTES:
                return JSONResponse({"detail": f"body must be at most {MAX_BODY_BYTES} bytes"}, 413)
        form = {name: values[0] for name, values in parse_qs(body.decode(errors="replace")).items()}
        next_url, credentials = form.get("next", "/"), self._credentials
        if not (role := credentials.find_role_by_token(form.get("token", "").strip())):
            return self._render_login_page(next_url, is_token_wrong=True)
        if rejection := self._check_access(request, role):
            status, detail = rejection
            return JSONResponse({"detail": detail}, status)
        # Exactly one leading slash: a browser reads //host as another site.
        response = RedirectResponse(
            "/" if next_url == "/login" else "/" + next_url.lstrip("/"), 303
        )
        response.set_cookie(
            credentials.cookie_name,
            credentials.make_cookie_value(role),
            httponly=True,
            samesite="lax",
            # Behind a proxy that terminates TLS, only Origin has the browser's scheme.
            secure=request.headers.get("origin", "").startswith("https:"),
        )
        return response

    def _log_out(self, request: Request) -> Response:
        if rejection := check_token_and_origin(request.headers, "", ""):
            status, detail = rejection
            return JSONResponse({"detail": detail}, status)
        response = RedirectResponse("/", 303)
        response.delete_cookie(self._credentials.cookie_name)
        return response

    def _render_login_page(self, next_url: str, *, is_token_wrong: bool = False) -> Response:
        is_hosted = bool(self._credentials.team_token)
        page = TEMPLATES.get_template("login.html").render(
            next_url=next_url,
            is_token_wrong=is_token_wrong,
            is_hosted=is_hosted,
            session_script=render_session_script(None),
        )
        return HTMLResponse(page, 401)
