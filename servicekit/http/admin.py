"""The /admin router with its access check."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from servicekit.http.auth import Rejection, check_admin_access, has_non_json_body

AccessCheck = Callable[[Mapping[str, str], str, str], Rejection | None]
AdminCredentials = Annotated[
    HTTPAuthorizationCredentials | None,
    Depends(HTTPBearer(scheme_name="ADMIN_TOKEN", auto_error=False)),
]


def require_access(admin_token: str, check_access: AccessCheck = check_admin_access) -> Any:
    """Return a FastAPI dependency that rejects whatever `check_access` does not admit."""

    async def authorize_request(request: Request, credentials: AdminCredentials) -> None:
        actual_token = credentials.credentials if credentials else ""
        if rejection := check_access(request.headers, admin_token, actual_token):
            raise HTTPException(*rejection)

    return Depends(authorize_request)


async def _require_json_body(request: Request) -> None:
    if has_non_json_body(request.headers):
        raise HTTPException(415, "send the body as `Content-Type: application/json`")


def create_admin_router(
    admin_token: str, check_access: AccessCheck = check_admin_access
) -> APIRouter:
    dependencies = [require_access(admin_token, check_access), Depends(_require_json_body)]
    return APIRouter(prefix="/admin", tags=["admin"], dependencies=dependencies)
