"""Limits on the size of a request. An oversized one is rejected before it is read into memory."""

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEAD_BYTES = 32 * 1024
MAX_BODY_BYTES = 64 * 1024

_HEAD_ERROR = b'{"detail":"request line and headers must be at most %d bytes"}' % MAX_HEAD_BYTES
_HEAD_TOO_LARGE_RESPONSE = (
    b"HTTP/1.1 431 Request Header Fields Too Large\r\ncontent-type: application/json\r\n"
    b"content-length: %d\r\nconnection: close\r\n\r\n%b" % (len(_HEAD_ERROR), _HEAD_ERROR)
)


class BoundedHeadProtocol(HttpToolsProtocol):
    """Responds 431 after `MAX_HEAD_BYTES`. httptools itself buffers a header of any length."""

    _remaining_head_bytes: int | None = MAX_HEAD_BYTES  # None while a body is being read

    @property
    def is_idle(self) -> bool:
        """Whether the connection is open, with no part of a request or a response in memory."""
        return (
            self._remaining_head_bytes == MAX_HEAD_BYTES
            and (self.cycle is None or self.cycle.response_complete)
            and not self.transport.is_closing()
            and not self.transport.get_write_buffer_size()
        )

    def data_received(self, data: bytes | memoryview) -> None:
        while data and not self.transport.is_closing():
            if self._remaining_head_bytes == 0:
                self.transport.write(_HEAD_TOO_LARGE_RESPONSE)
                return self.transport.close()
            chunk_size = self._remaining_head_bytes or len(data)
            chunk, data = data[:chunk_size], data[chunk_size:]
            if self._remaining_head_bytes:
                self._remaining_head_bytes -= len(chunk)
            super().data_received(chunk)

    def on_headers_complete(self) -> None:
        self._remaining_head_bytes = None
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._remaining_head_bytes = MAX_HEAD_BYTES
        super().on_message_complete()


class BodyLimitMiddleware:
    """Responds 413 when the application reads more than `max_bytes` of a body."""

    def __init__(self, app: ASGIApp, max_bytes: int = MAX_BODY_BYTES) -> None:
        self._app = app
        self._max_bytes = max_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received_bytes = 0

        async def receive_within_limit() -> Message:
            nonlocal received_bytes
            message = await receive()
            received_bytes += len(message.get("body", b""))
            if received_bytes > self._max_bytes:
                raise HTTPException(413, f"body must be at most {self._max_bytes} bytes")
            return message

        await self._app(scope, receive_within_limit, send)
