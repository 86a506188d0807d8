"""The HTTP client for calls between the stand's services: httpx over the aiohttp transport.

httpx's own connection pool does not recover from a burst of cancelled calls, and it costs
milliseconds for each call once a hundred are in flight.
"""

import asyncio
import socket
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from servicekit.http.tls import TlsConnector, aiohttp  # before any other import of aiohttp

# isort: split
import httpx
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.connector import Connection
from httpx_aiohttp import AiohttpTransport

# aiohttp makes one lookup at a time for each host, so this is a number of hosts.
RESOLVER_THREADS = 16
KEEP_ALIVE_SECONDS = 15


class _ThreadPoolResolver(AbstractResolver):
    """Resolves names outside the event loop's own resolver, which has only two slots.

    Without it, slow lookups of an absent Loki and Tempo delay the lookup of PostgreSQL.
    """

    _executor = ThreadPoolExecutor(RESOLVER_THREADS, "resolver")

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        records = await asyncio.get_running_loop().run_in_executor(
            self._executor, socket.getaddrinfo, host, port, family, socket.SOCK_STREAM
        )
        return [
            ResolveResult(
                hostname=host,
                host=str(address[0]),
                port=port,
                family=address_family,
                proto=protocol,
                flags=socket.AI_NUMERICHOST,
            )
            for address_family, _, protocol, _, address in records
        ]

    async def close(self) -> None:
        pass


class _Connector(TlsConnector):
    """aiohttp fixes the keep-alive timeout at construction. This reads it for each request."""

    def __init__(self, get_keep_alive_seconds: Callable[[], float]) -> None:
        # No DNS cache: the address of a killed container drops connection attempts without a reply.
        super().__init__(limit=0, resolver=_ThreadPoolResolver(), ttl_dns_cache=0)
        self._get_keep_alive_seconds = get_keep_alive_seconds

    async def connect(self, *arguments: Any, **options: Any) -> Connection:
        self._keepalive_timeout = self._get_keep_alive_seconds()
        return await super().connect(*arguments, **options)


def _create_session(get_keep_alive_seconds: Callable[[], float]) -> aiohttp.ClientSession:
    connector = _Connector(get_keep_alive_seconds)
    return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())


def create_http_client(
    *,
    timeout: float | None = None,
    headers: Mapping[str, str] | None = None,
    get_keep_alive_seconds: Callable[[], float] = lambda: KEEP_ALIVE_SECONDS,
) -> httpx.AsyncClient:
    """Return a client with no connection limit, no retries and no proxy.

    `timeout` applies to each phase (connect, read) in seconds. To limit a whole call, wrap it in
    `asyncio.timeout`. A connection that was idle for `get_keep_alive_seconds()` is not reused.
    """
    # `verify` is unused when a session is given: the session verifies certificates by itself.
    # False only avoids loading the CA bundle.
    create_session = partial(_create_session, get_keep_alive_seconds)
    transport = AiohttpTransport(client=create_session, verify=False)
    return httpx.AsyncClient(transport=transport, timeout=timeout, headers=headers, trust_env=False)


def is_connect_error(error: httpx.TransportError) -> bool:
    """Whether the request was certainly not sent.

    The transport raises `httpx.ConnectError` also for a connection that broke after the request.
    """
    return isinstance(error.__cause__, aiohttp.ClientConnectorError)
