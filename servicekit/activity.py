"""Whether a service has work. Without any, its background tasks run rarely and cost no CPU."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from servicekit.background import run_periodically

IDLE_AFTER_SECONDS = 5
IDLE_INTERVAL_SECONDS = 5


class ActivityMonitor:
    def __init__(
        self, *, can_idle: bool = True, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._can_idle, self._clock = can_idle, clock
        self._last_activity_at = clock()
        self._request_count = 0
        self._resumed = asyncio.Event()

    @property
    def is_idle(self) -> bool:
        if self._request_count or not self._can_idle:
            return False
        return self._clock() - self._last_activity_at >= IDLE_AFTER_SECONDS

    def record_activity(self) -> None:
        self._last_activity_at = self._clock()
        self._resumed.set()

    def record_request_start(self) -> None:
        self._request_count += 1
        self._resumed.set()

    def record_request_finish(self) -> None:
        self._request_count -= 1
        self._last_activity_at = self._clock()

    def disable_idling(self) -> None:
        self._can_idle = False
        self._resumed.set()

    async def wait_while_idle(self) -> None:
        """Return at once if the service is active, or else after IDLE_INTERVAL_SECONDS at most."""
        if self.is_idle:
            self._resumed.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(IDLE_INTERVAL_SECONDS):
                    await self._resumed.wait()

    async def run_periodically(self, interval: float, step: Callable[[], object]) -> None:
        """Like `background.run_periodically`, but slower while the service is idle."""
        await run_periodically(interval, step, self.wait_while_idle)
