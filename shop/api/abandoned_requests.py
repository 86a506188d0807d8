"""Cancel, on command, the read requests whose client has disconnected.

uvicorn does not cancel a handler when its client disconnects, and the lessons on overload rely on
that wasted work. So these requests are cancelled only when the stand is reset. A write is never
cancelled.
"""

import asyncio
from collections.abc import Awaitable, Callable

from fastapi import Request, Response

from servicekit.config.live_knobs import LiveKnobs
from servicekit.errors import ServiceError
from shop.knobs import ShopKnobs

CANCEL_SIGNAL = "cancel abandoned requests"


class ClientClosedRequestError(ServiceError):
    status, detail = 499, "client closed request"  # nginx's status; it appears only in telemetry


class AbandonedRequests:
    def __init__(self, knobs: LiveKnobs[ShopKnobs]) -> None:
        self._knobs = knobs
        self._requests: dict[asyncio.Timeout, Request] = {}
        self._cancel_task: asyncio.Task[None] | None = None
        knobs.add_signal_listener(CANCEL_SIGNAL, self._on_cancel_signal)

    def cancel_in_all_workers(self) -> None:
        self._knobs.send_signal(CANCEL_SIGNAL)

    async def run_handler(
        self, handle_request: Callable[[Request], Awaitable[Response]], request: Request
    ) -> Response:
        if request.method != "GET":
            return await handle_request(request)
        try:
            async with asyncio.timeout(None) as timeout:
                self._requests[timeout] = request
                try:
                    return await handle_request(request)
                finally:
                    del self._requests[timeout]
        except TimeoutError:
            if timeout.expired():
                raise ClientClosedRequestError from None
            raise

    def _on_cancel_signal(self) -> None:
        if self._requests:
            self._cancel_task = asyncio.create_task(self._cancel_disconnected())

    async def _cancel_disconnected(self) -> None:
        for timeout, request in list(self._requests.items()):
            is_disconnected = await request.is_disconnected()
            if is_disconnected and timeout in self._requests and not timeout.expired():
                timeout.reschedule(0)
