"""Identify the client of every API request, for the log line and for admission control."""

from contextlib import suppress
from dataclasses import dataclass

from prometheus_client import Counter
from starlette.datastructures import Headers
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from servicekit.http.auth import get_bearer_token
from servicekit.telemetry.request_context import bind_log_fields
from shop.api.gateway import Gateway
from shop.domain.errors import RedisUnavailableError
from shop.storage.sessions import SessionRepository

EXPERIMENT_HEADER = "x-stand-experiment"
SCOPE_KEY = "shop.client_identity"

EXTERNAL_REQUESTS = Counter(
    "shop_external_requests_total", "API requests that no drill or other experiment sent."
)


@dataclass(slots=True)
class ClientIdentity:
    address: str
    token: str  # empty if the request has no bearer token
    user_id: int | None = None
    is_session_checked: bool = False  # False with a token: Redis could not be asked


def get_client_identity(request: HTTPConnection) -> ClientIdentity:
    identity: ClientIdentity = request.scope[SCOPE_KEY]
    return identity


class ClientIdentityMiddleware:
    """Never rejects a request: without Redis the client is identified by its address only."""

    def __init__(self, app: ASGIApp, sessions: SessionRepository, gateway: Gateway) -> None:
        self._app = app
        self._sessions = sessions
        self._gateway = gateway

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["path"].startswith("/api/"):
            headers = dict(Headers(scope=scope).items())
            if EXPERIMENT_HEADER not in headers:
                EXTERNAL_REQUESTS.inc()
            scope[SCOPE_KEY] = await self._identify_client(scope["client"][0], headers)
        await self._app(scope, receive, send)

    async def _identify_client(self, peer_address: str, headers: dict[str, str]) -> ClientIdentity:
        address = self._gateway.get_client_address(peer_address, headers)
        if address != peer_address:
            bind_log_fields(client=address)
        token = get_bearer_token(headers)
        # While Redis is unreachable, the lookup would add its timeout to every public request.
        if token and self._sessions.is_reachable:
            with suppress(RedisUnavailableError):
                if user_id := await self._sessions.get_user_id(token):
                    bind_log_fields(user_id=user_id)
                return ClientIdentity(address, token, user_id, is_session_checked=True)
        return ClientIdentity(address, token)
