"""An event loop whose clock jumps to the next timer whenever no task can run."""

import asyncio
import selectors
import time
from collections.abc import Callable
from typing import Any

# Like the real clocks, these do not start at 0. Sums with binary fractions are exact.
START_SECONDS = 1024.0
UNIX_OFFSET_SECONDS = 1_800_000_000


class _JumpingSelector(selectors.SelectSelector):
    def __init__(self, on_idle: Callable[[float | None], None]) -> None:
        super().__init__()
        self._on_idle = on_idle

    def select(self, timeout: float | None = None) -> list[Any]:
        if timeout != 0:
            self._on_idle(timeout)
        return []


class FakeClockLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self.elapsed_seconds = 0.0
        self._idle_waiter: asyncio.Future[None] | None = None
        super().__init__(_JumpingSelector(self._on_idle))

    def time(self) -> float:
        return START_SECONDS + self.elapsed_seconds

    async def wait_until_idle(self) -> None:
        """Return when every other task is waiting. The clock does not advance."""
        self._idle_waiter = self.create_future()
        await self._idle_waiter

    def _on_idle(self, timeout: float | None) -> None:
        if waiter := self._idle_waiter:
            self._idle_waiter = None
            if not waiter.done():
                waiter.set_result(None)
        elif timeout is not None:
            self.elapsed_seconds += timeout


def replace_clocks(get_seconds: Callable[[], float]) -> None:
    """Make the functions of the `time` module follow `get_seconds`, for the whole process."""
    for name, offset in (("monotonic", 0), ("perf_counter", 0), ("time", UNIX_OFFSET_SECONDS)):
        setattr(time, name, lambda offset=offset: offset + get_seconds())
        setattr(time, f"{name}_ns", lambda offset=offset: offset * 10**9 + int(get_seconds() * 1e9))
