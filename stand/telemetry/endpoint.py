"""HTTP access to one back end, with its failures translated into this package's errors."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import httpx

from stand.external_messages import translate_external
from stand.i18n import _
from stand.telemetry.errors import BackendUnavailableError, QueryError

QUERY_TIMEOUT_SECONDS = 30
PROBE_TIMEOUT_SECONDS = 3

QueryParams = Sequence[tuple[str, str | int | float]]


@dataclass(frozen=True)
class Endpoint:
    client: httpx.AsyncClient
    name: str
    url: str
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)

    async def is_ready(self, path: str) -> bool:
        try:
            response = await self._send_request(path, (), {}, PROBE_TIMEOUT_SECONDS)
        except BackendUnavailableError:
            return False
        return response.status_code == 200

    async def get_response(
        self, path: str, params: QueryParams = (), *, accept: str = "application/json"
    ) -> httpx.Response:
        """Return a response with the status 200 or 404, and raise for any other."""
        response = await self._send_request(path, params, {"Accept": accept}, QUERY_TIMEOUT_SECONDS)
        if response.status_code in (400, 422):
            raise QueryError(
                _(
                    "{name} rejected the query: {response}",
                    name=self.name,
                    response=_get_error_text(response),
                )
            )
        if response.status_code not in (200, 404):
            raise self._make_response_error(response)
        return response

    async def get_json(self, path: str, params: QueryParams = ()) -> Any:
        response = await self.get_response(path, params)
        if response.status_code != 200 or not _is_json(response):
            raise self._make_response_error(response)
        return response.json()

    async def _send_request(
        self, path: str, params: QueryParams, headers: Mapping[str, str], timeout_seconds: float
    ) -> httpx.Response:
        try:
            async with asyncio.timeout(timeout_seconds):
                return await self.client.get(
                    self.url.rstrip("/") + path,
                    params=tuple(params),
                    headers={**self.headers, **headers},
                )
        except TimeoutError:
            raise BackendUnavailableError(
                _(
                    "{name} at {url} did not respond within {timeout_seconds} s",
                    name=self.name,
                    url=self.url,
                    timeout_seconds=timeout_seconds,
                )
            ) from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise BackendUnavailableError(
                _(
                    "{name} is not reachable at {url} ({error}); check `stand status`",
                    name=self.name,
                    url=self.url,
                    error=translate_external(str(error)),
                )
            ) from None

    def _make_response_error(self, response: httpx.Response) -> BackendUnavailableError:
        return BackendUnavailableError(
            _(
                "{name} at {url} responded with {status_code}: {response}",
                name=self.name,
                url=self.url,
                status_code=response.status_code,
                response=_get_error_text(response),
            )
        )


def _is_json(response: httpx.Response) -> bool:
    return "json" in response.headers.get("content-type", "")


def _get_error_text(response: httpx.Response) -> str:
    """Prometheus sends `error`, the embedded store `detail`, Loki and Tempo plain text."""
    try:
        body = response.json()
        text = str(body.get("error") or body["detail"])
    except (ValueError, LookupError, AttributeError):
        text = response.text
    return " ".join(text.split())[:500]
