"""The FastAPI dependency that requires a session."""

from fastapi import Request
from fastapi.openapi.models import HTTPBearer
from fastapi.security.base import SecurityBase

from servicekit.errors import ServiceError
from servicekit.telemetry.request_context import bind_log_fields
from shop.api.client_identity import get_client_identity
from shop.storage.sessions import SessionRepository


class AuthenticationError(ServiceError):
    status = 401

    @property
    def headers(self) -> dict[str, str]:
        return {"WWW-Authenticate": "Bearer"}


class MissingTokenError(AuthenticationError):
    detail = "bearer token required"


class InvalidTokenError(AuthenticationError):
    detail = "invalid or expired token"


class SessionAuthenticator(SecurityBase):
    """Use as `user_id: Annotated[int, Depends(authenticator)]`. /docs then offers a login."""

    def __init__(self, sessions: SessionRepository) -> None:
        self.model = HTTPBearer(description="The token from POST /api/login.")
        self.scheme_name = "session"
        self._sessions = sessions

    async def __call__(self, request: Request) -> int:
        identity = get_client_identity(request)
        if not identity.token:
            raise MissingTokenError
        user_id = identity.user_id
        if not identity.is_session_checked:  # here the lookup is required, so an error is a 503
            user_id = await self._sessions.get_user_id(identity.token)
        if user_id is None:
            raise InvalidTokenError
        bind_log_fields(user_id=user_id)
        return user_id
