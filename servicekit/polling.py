"""Poll a condition until it holds or a timeout expires."""

import asyncio
import inspect
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import Any, TypeVar, overload

Result = TypeVar("Result")


def generate_poll_delays(timeout: float, interval: float) -> Iterator[float]:
    """Yield the delay in seconds before each attempt: 0 first, and the last at the timeout."""
    deadline = time.monotonic() + timeout
    yield 0
    while (remaining := deadline - time.monotonic()) > 0:
        yield min(interval, remaining)


@overload
async def wait_until(
    condition: Callable[[], Awaitable[Result]], *, timeout: float, interval: float = ...
) -> Result | None: ...
@overload
async def wait_until(
    condition: Callable[[], Result], *, timeout: float, interval: float = ...
) -> Result | None: ...
async def wait_until(condition: Callable[[], Any], *, timeout: float, interval: float = 0.1) -> Any:
    """Return the first truthy result of `condition`, or None after `timeout` seconds."""
    for delay in generate_poll_delays(timeout, interval):
        await asyncio.sleep(delay)
        result = condition()
        if value := (await result if inspect.isawaitable(result) else result):
            return value
    return None


def block_until(
    condition: Callable[[], Result], *, timeout: float, interval: float = 0.1
) -> Result | None:
    """`wait_until` for code that has no event loop."""
    for delay in generate_poll_delays(timeout, interval):
        time.sleep(delay)
        if result := condition():
            return result
    return None
