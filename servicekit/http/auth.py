"""Access to admin routes: by token, or without one for any client except a foreign web page."""

import hmac
from collections.abc import Mapping

from servicekit.config.common import is_loopback

SERVICE_NAMES = frozenset({"shop", "payment", "worker", "console", "telemetry"})

Rejection = tuple[int, str]  # status and detail


def get_bearer_token(headers: Mapping[str, str]) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def compare_secrets(actual: str, expected: str) -> bool:
    """Compare in constant time."""
    return hmac.compare_digest(actual.encode(), expected.encode())


def check_admin_access(
    headers: Mapping[str, str], admin_token: str, actual_token: str
) -> Rejection | None:
    """Return the reason to reject the request, or None to admit it."""
    if not admin_token:
        # DNS rebinding: a page that points its own name at 127.0.0.1 still sends that name as Host.
        host = headers.get("host", "").lower()
        name = host if host.endswith("]") else host.rsplit(":", 1)[0]
        if not is_loopback(name) and name not in SERVICE_NAMES:
            return 403, "admin routes answer only to a loopback Host"
    return check_token_and_origin(headers, admin_token, actual_token)


def check_token_and_origin(
    headers: Mapping[str, str], admin_token: str, actual_token: str
) -> Rejection | None:
    if admin_token and not compare_secrets(actual_token, admin_token):
        return 401, "send the admin token as `Authorization: Bearer <ADMIN_TOKEN>`"
    origin = headers.get("origin")
    if origin is not None and origin.lower().partition("://")[2] != headers.get("host", "").lower():
        return 403, "admin routes refuse another Origin"
    return None


def has_non_json_body(headers: Mapping[str, str]) -> bool:
    """A web page can post a form or plain text to any site without a CORS preflight."""
    has_body = headers.get("content-length", "0") != "0" or "transfer-encoding" in headers
    media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
    return has_body and media_type != "application/json"
