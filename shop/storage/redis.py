"""Redis commands and scripts, each with a span. Every driver error is a RedisUnavailableError."""

import asyncio
from collections.abc import Awaitable, Sequence
from typing import Any, Protocol

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from servicekit.telemetry.leaf_spans import LeafSpan, get_span_template
from shop.domain.errors import RedisUnavailableError
from shop.storage.errors import REDIS_ERRORS, report_redis_error
from shop.storage.reply_watchdog import ReplyWatchdog

MAX_CONNECTIONS = 64

Argument = str | bytes | int | float


class Script(Protocol):
    def __call__(self, keys: Sequence[str], *arguments: Argument) -> Awaitable[Any]: ...


class RedisClient:
    def __init__(self, url: str) -> None:
        pool = BlockingConnectionPool.from_url(
            url,
            max_connections=MAX_CONNECTIONS,
            # The watchdog limits the whole command, including the wait for a connection.
            timeout=None,
            socket_timeout=None,
            retry=Retry(NoBackoff(), 0),  # by default redis-py retries, even a non-idempotent call
            protocol=2,
        )
        self._client = Redis.from_pool(pool)
        self._watchdog = ReplyWatchdog()
        self.is_reachable = True  # False from a connection error until the next reply

    async def execute_command(self, command: str, *arguments: Argument) -> Any:
        call = self._client.execute_command(command, *arguments)  # type: ignore[no-untyped-call]
        return await self._await_reply(command, call)

    def register_script(self, span_name: str, source: str) -> Script:
        """Register Lua that Redis runs atomically. `span_name` is the command that it replaces."""
        script = self._client.register_script(source)
        return lambda keys, *arguments: self._await_reply(span_name, script(keys, arguments))

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _await_reply(self, span_name: str, call: Awaitable[Any]) -> Any:
        # The span has no arguments, because a session key contains the token.
        with LeafSpan(get_span_template(span_name, db_system="redis")):
            try:
                async with asyncio.timeout(None) as timeout:
                    self._watchdog.add_command(timeout)
                    try:
                        reply = await call
                    finally:
                        self._watchdog.remove_command(timeout)
            except REDIS_ERRORS as error:
                self.is_reachable = report_redis_error(error) != "connection"
                raise RedisUnavailableError from error
        self._watchdog.record_reply()
        self.is_reachable = True
        return reply
