"""Graceful shutdown.

Problem: a deployment that stops the process during an order leaves that order incomplete.

Rule: on SIGTERM, fail the readiness check, reject new orders and wait for those in flight. The wait
is bounded, because in production SIGKILL follows: orders slower than the grace period are still
interrupted.

Signals: `shop_draining`; 503 `shutting down` for new orders; log field `shutdown` on each affected
order, and a final log line with the number of interrupted orders.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

from servicekit.errors import ServiceError


class ShuttingDownError(ServiceError):
    detail = "shutting down"


class ShutdownHooks(Protocol):
    def on_drain_started(self) -> None: ...
    def on_request_rejected(self) -> None: ...
    def on_request_drained(self) -> None: ...


class GracefulShutdown:
    def __init__(self, hooks: ShutdownHooks) -> None:
        self.is_draining = False
        self._hooks = hooks
        self._in_flight_count = 0
        self._drained = asyncio.Event()

    @contextmanager
    def track_request(self) -> Iterator[None]:
        if self.is_draining:
            self._hooks.on_request_rejected()
            raise ShuttingDownError(retry_after=1)
        self._in_flight_count += 1
        try:
            yield
        finally:
            self._in_flight_count -= 1
            if self.is_draining:
                self._hooks.on_request_drained()
                if not self._in_flight_count:
                    self._drained.set()

    async def drain_requests(self, grace_seconds: float) -> int:
        """Wait up to `grace_seconds`, and return the number of requests still in flight."""
        self.is_draining = True
        self._hooks.on_drain_started()
        if self._in_flight_count:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._drained.wait(), grace_seconds)
        return self._in_flight_count
