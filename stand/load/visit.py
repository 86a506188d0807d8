"""One visitor's requests, from the first step of a scenario to the last."""

import asyncio
import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import Any
from uuid import uuid4

import msgspec

from servicekit.http.tls import aiohttp
from stand.client import find_local_resource_error
from stand.external_messages import translate_external
from stand.i18n import N_, _
from stand.load.buyers import SessionStore
from stand.load.shortfalls import ShortfallMonitor
from stand.load.stream import PRODUCTS, Stream, get_credentials

NO_RESPONSE = 0
CATALOGUE_PAGES = 50
MAX_DETAIL_LENGTH = 60


@dataclass(slots=True, eq=False)
class RequestResult:
    """The result of one request. Times are `time.monotonic`; `sent_at` is the scheduled time."""

    stream: str
    route: str
    buyer: int
    attempt: int
    sent_at: float
    received_at: float
    status: int
    detail: str
    headers: Mapping[str, str]
    content: bytes

    @property
    def seconds(self) -> float:
        return self.received_at - self.sent_at

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def body(self) -> Any:
        try:
            return msgspec.json.decode(self.content)
        except ValueError:
            return None


@dataclass(frozen=True)
class StreamContext:
    """What the visits of one stream share."""

    name: str
    stream: Stream
    base_url: str
    http: aiohttp.ClientSession
    sessions: SessionStore
    monitor: ShortfallMonitor
    pending_requests: set[RequestResult]
    on_result: Callable[[RequestResult], None]


class RequestNotSentError(Exception):
    """The generator lacked a local resource, such as a file descriptor. It ends the visit."""


class Visit:
    def __init__(self, context: StreamContext, buyer: int, random: Random) -> None:
        self._context, self._buyer, self._stream = context, buyer, context.stream
        # Drawn now, so that a seed gives the same visits in any order of responses.
        self._viewed_id = _pick_product(self._stream, random)
        self._bought_id = self._viewed_id if self._stream.buy_hot else random.randint(1, PRODUCTS)

    async def run_steps(self, scheduled_at: float) -> None:
        has_add_failed = False
        with suppress(RequestNotSentError):
            for step in self._stream.steps:
                if step in ("order", "double_order") and has_add_failed:
                    continue
                if step == "double_order":
                    await self._send_double_order(scheduled_at)
                else:
                    result = await self._send_with_retries(step, scheduled_at)
                    if step == "add":
                        has_add_failed = not result.ok
                scheduled_at = time.monotonic()

    async def _send_double_order(self, scheduled_at: float) -> None:
        idempotency_key = uuid4().hex

        async def send_order(attempt: int, delay: float) -> None:
            if delay:
                await asyncio.sleep(delay)
            sent_at = scheduled_at if attempt == 1 else time.monotonic()
            with suppress(RequestNotSentError):
                await self._send_with_session("order", sent_at, attempt, idempotency_key)

        await asyncio.gather(send_order(1, 0), send_order(2, self._stream.click_gap))

    async def _send_with_retries(self, route: str, scheduled_at: float) -> RequestResult:
        stream = self._stream
        idempotency_key = uuid4().hex if route == "order" and stream.idempotency_key else ""
        result = await self._send_with_session(route, scheduled_at, 1, idempotency_key)
        for attempt in range(2, stream.retries + 2):
            if result.status not in (NO_RESPONSE, 429) and result.status < 500:
                break
            await asyncio.sleep(stream.retry_pause)
            sent_at = time.monotonic()
            result = await self._send_with_session(route, sent_at, attempt, idempotency_key)
        return result

    async def _send_with_session(
        self, route: str, sent_at: float, attempt: int, idempotency_key: str
    ) -> RequestResult:
        """After a 401, renew the buyer's session and send the request once more."""
        sessions = self._context.sessions
        headers = {"Idempotency-Key": idempotency_key} if idempotency_key else {}
        if token := sessions.tokens[self._buyer] if self._buyer else "":
            headers["Authorization"] = f"Bearer {token}"
        result = await self._send_request(route, sent_at, attempt, headers)
        if result.status == 401 and token and await sessions.renew_token(self._buyer, token):
            headers["Authorization"] = f"Bearer {sessions.tokens[self._buyer]}"
            return await self._send_request(route, time.monotonic(), attempt, headers)
        return result

    async def _send_request(
        self, route: str, sent_at: float, attempt: int, headers: Mapping[str, str]
    ) -> RequestResult:
        context = self._context
        method, path, body = self._build_request(route)
        result = RequestResult(
            context.name, route, self._buyer, attempt, sent_at, 0, NO_RESPONSE, "", {}, b""
        )
        context.pending_requests.add(result)
        try:
            async with (
                asyncio.timeout(self._stream.timeout),
                context.http.request(
                    method,
                    context.base_url + path,
                    json=body,
                    headers=headers,
                    allow_redirects=False,
                ) as response,
            ):
                result.content = await response.read()
                result.status, result.headers = response.status, response.headers
        except TimeoutError:
            result.detail = N_("client timeout")
        except aiohttp.ClientError as error:
            if local_error := find_local_resource_error(error):
                cause = translate_external(os.strerror(local_error.errno or 0))
                context.monitor.unsent_requests[_("{cause} (check `ulimit -n`)", cause=cause)] += 1
                raise RequestNotSentError from error
            result.detail = N_("no connection")
        finally:
            context.pending_requests.discard(result)
        result.received_at = time.monotonic()
        if result.status >= 400 and isinstance(error_body := result.body, dict):
            detail = error_body.get("detail")
            result.detail = detail[:MAX_DETAIL_LENGTH] if isinstance(detail, str) else ""
        context.on_result(result)
        return result

    def _build_request(self, route: str) -> tuple[str, str, object]:
        """Return the method, path and JSON body."""
        match route:
            case "product":
                return "GET", f"/api/products/{self._viewed_id}", None
            case "list":
                return "GET", f"/api/products?page={self._bought_id % CATALOGUE_PAGES + 1}", None
            case "search":
                return "GET", f"/api/products?q={self._bought_id}", None
            case "cart":
                return "GET", "/api/cart", None
            case "add":
                return "POST", "/api/cart/items", {"product_id": self._bought_id, "qty": 1}
            case "order":
                return "POST", "/api/orders", None
            case "history":
                return "GET", "/api/orders", None
            case "login":
                return "POST", "/api/login", get_credentials(self._buyer)
            case _:
                return "GET", "/readyz", None


def _pick_product(stream: Stream, random: Random) -> int:
    if random.random() < stream.hot_share or stream.hot_products == PRODUCTS:
        return random.randint(1, stream.hot_products)
    return random.randint(stream.hot_products + 1, PRODUCTS)
