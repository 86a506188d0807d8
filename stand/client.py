"""HTTP client for the stand's admin routes, the same routes that a student calls with curl."""

import asyncio
import errno
import ssl
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from typing import Any, Self
from urllib.parse import urlencode

from servicekit.history.model import MAX_NOTE_LENGTH, MAX_ORIGIN_LENGTH, ChangeSource
from stand.errors import StandError
from stand.external_messages import format_os_error, translate_external
from stand.folder import Folder
from stand.i18n import _, get_language

# httpx imports its own command line, with click, rich and pygments, unless that import fails.
# That would add about 75 ms of CPU to every `stand` command.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
import httpx  # noqa: E402

REQUEST_TIMEOUT_SECONDS = 15
# Errors that mean this process or machine lacks a resource. They say nothing about the server.
LOCAL_RESOURCE_ERRNOS = frozenset(
    {errno.EMFILE, errno.ENFILE, errno.EADDRNOTAVAIL, errno.ENOBUFS, errno.ENOMEM}
)


class UnreachableError(StandError):
    """The service is stopped or paused, or did not respond within the timeout."""


class ResponseError(StandError):
    """The service responded with a 4xx or 5xx `status`."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class StandClient:
    get_url: Callable[[str], str]
    token: str = ""
    folder: Folder | None = field(default=None, compare=False, repr=False)
    source: ChangeSource = field(default=ChangeSource("cli"), kw_only=True)

    @classmethod
    def of(cls, folder: Folder) -> Self:
        return cls(folder.get_url, folder.admin_token, folder)

    def with_source(self, **fields: Any) -> Self:
        """Return a copy whose changes have these fields of ChangeSource in the history."""
        return replace(self, source=replace(self.source, **fields))

    def add_source(self, path: str) -> str:
        """Return `path`, a route that makes a change, with `source` as its query."""
        origin, note = self.source.origin[:MAX_ORIGIN_LENGTH], self.source.note[:MAX_NOTE_LENGTH]
        parameters = asdict(self.source) | {"origin": origin, "note": note}
        query = urlencode({k: value for k, value in parameters.items() if value}, errors="replace")
        return f"{path}?{query}"

    async def request_json(
        self,
        service: str,
        method: str,
        path: str,
        body: object = None,
        *,
        timeout: float = REQUEST_TIMEOUT_SECONDS,
    ) -> Any:
        """Return the decoded response body, or None if it is empty."""
        headers = {"Content-Type": "application/json", "Accept-Language": get_language()}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        response = await asyncio.to_thread(
            self.send_request, service, method, path, json=body, headers=headers, timeout=timeout
        )
        _raise_for_status(service, response)
        try:
            return response.json() if response.content else None
        except ValueError:
            raise StandError(
                _(
                    "the server at {url} is not {service}: its response to {method} {path} is not "
                    "JSON",
                    url=self.get_url(service),
                    service=service,
                    method=method,
                    path=path,
                )
            ) from None

    async def get_text(self, service: str, path: str, *, accept: str, timeout: float) -> str:
        response = await asyncio.to_thread(
            self.send_request, service, "GET", path, headers={"Accept": accept}, timeout=timeout
        )
        _raise_for_status(service, response)
        return response.text

    def send_request(
        self, service: str, method: str, path: str, *, timeout: float | None, **options: Any
    ) -> httpx.Response:
        """Send a blocking request without the admin token. `options` go to httpx."""
        url = self.get_url(service)
        try:
            http_client = _get_http_client(use_tls=url.startswith("https:"))
            return http_client.request(method, url + path, timeout=timeout, **options)
        except (httpx.RequestError, httpx.InvalidURL) as error:
            if local_error := find_local_resource_error(error):
                raise StandError(
                    _(
                        "this process cannot open a connection: {reason}; check `ulimit -n`",
                        reason=format_os_error(local_error),
                    )
                ) from None
            raise UnreachableError(
                _(
                    "{service} does not answer at {url} ({error}); is the stand up?",
                    service=service,
                    url=url,
                    error=translate_external(str(error)),
                )
            ) from None


def find_local_resource_error(error: BaseException | None) -> OSError | None:
    """Search the exception chain of `error` for one of `LOCAL_RESOURCE_ERRNOS`."""
    while error:
        if isinstance(error, OSError) and error.errno in LOCAL_RESOURCE_ERRNOS:
            return error
        error = error.__cause__ or error.__context__
    return None


@cache
def _get_http_client(*, use_tls: bool) -> httpx.Client:
    return httpx.Client(
        # Loading the CA bundle takes tens of milliseconds, so http gets an empty trust store.
        verify=ssl.create_default_context() if use_tls else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        # No keep-alive: experiments kill services, which leaves pooled connections dead.
        limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
        trust_env=False,  # ignore http_proxy
    )


def _raise_for_status(service: str, response: httpx.Response) -> None:
    if not response.is_error:
        return
    request = response.request
    try:
        detail = response.json()["detail"]
        messages = [item["msg"] for item in detail] if type(detail) is list else [detail]
        reason = "; ".join(translate_external(str(message)) for message in messages)
    except (ValueError, LookupError, TypeError):
        reason = _(
            "{method} {path} returned {status_code}",
            method=request.method,
            path=request.url.path,
            status_code=response.status_code,
        )
    raise ResponseError(f"{service}: {reason}", response.status_code)
