"""The provider's load balancer: its two endpoints, and its two faults at the level of TCP.

- It forgets a connection that was idle for too long, and answers the next request on it with RST.
- An unreachable endpoint is a black hole: it discards each byte, and never responds or closes.

Such a request never reaches the application, so the provider has no log line, metric or span of it.
"""

import socket
import struct
import time
from typing import ClassVar

from payment.account import Account
from servicekit.http.limits import BoundedHeadProtocol
from servicekit.provider import ENDPOINT_PREFIXES

STANDBY_PREFIX = ENDPOINT_PREFIXES["standby"].encode()
# The merchant API. Health checks, scrapes and admin requests do not pass the load balancer.
BALANCED_PATHS = (b"/pay", b"/charges", b"/void", b"/mail")
MAX_BLACK_HOLE_SECONDS = 600
# SO_LINGER with a timeout of 0 makes close() send RST instead of FIN.
LINGER_ZERO = struct.pack("ii", 1, 0)


class EdgeProtocol(BoundedHeadProtocol):
    """uvicorn creates one for each connection."""

    account: ClassVar[Account]  # set by `create_app`, because uvicorn passes no arguments

    _idle_since: float | None = None
    _is_dropped = False

    def data_received(self, data: bytes | memoryview) -> None:
        if not self._is_dropped:
            super().data_received(data)

    def on_headers_complete(self) -> None:
        if self._is_dropped:
            return
        path = self.url.removeprefix(STANDBY_PREFIX)
        if path.startswith(BALANCED_PATHS):
            endpoint, self.url = "primary" if path == self.url else "standby", path
            if endpoint == self.account.state.unreachable_endpoint:
                return self._discard_traffic()
            if self._has_exceeded_idle_timeout():
                return self._reset_connection()
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        if not self._is_dropped:
            super().on_body(body)

    def on_message_complete(self) -> None:
        if not self._is_dropped:
            super().on_message_complete()

    def on_response_complete(self) -> None:
        self._idle_since = time.monotonic()
        super().on_response_complete()

    def _has_exceeded_idle_timeout(self) -> bool:
        timeout = self.account.state.idle_timeout_seconds
        return bool(timeout and self._idle_since and time.monotonic() - self._idle_since > timeout)

    def _reset_connection(self) -> None:
        self._is_dropped = True
        connection = self.transport.get_extra_info("socket")
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, LINGER_ZERO)
        self.transport.abort()

    def _discard_traffic(self) -> None:
        self._is_dropped = True
        # uvicorn cancels this timer when the client closes the connection.
        self._unset_keepalive_if_required()
        self.timeout_keep_alive_task = self.loop.call_later(
            MAX_BLACK_HOLE_SECONDS, self.transport.abort
        )
