"""Background tasks that run for the lifetime of a service."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from servicekit.errors import ServiceError
from servicekit.telemetry.logs import log

Item = TypeVar("Item")


async def run_periodically(
    interval: float,
    step: Callable[[], object],
    wait_until_due: Callable[[], Awaitable[None]] | None = None,
) -> None:
    """Call `step` for ever, with `interval` seconds between calls. An error does not stop it."""
    while True:
        try:
            if inspect.isawaitable(result := step()):
                await result
        except (ServiceError, TimeoutError) as error:
            # A dependency is unavailable. Requests report that already, so this is not an error.
            log.debug("background step skipped", step=step.__qualname__, error=str(error))
        except Exception:
            log.exception("background step failed", step=step.__qualname__)
        await asyncio.sleep(interval)
        if wait_until_due:
            await wait_until_due()


async def map_concurrently(
    process_item: Callable[[Item], Awaitable[None]], items: Iterable[Item], concurrency: int = 8
) -> None:
    """Process at most `concurrency` items at a time. Raise the first error after all have ended."""
    remaining_items = iter(items)

    async def consume_items() -> None:
        for item in remaining_items:
            await process_item(item)

    consumers = (consume_items() for _ in range(concurrency))
    for error in await asyncio.gather(*consumers, return_exceptions=True):
        if error:
            raise error


@asynccontextmanager
async def run_background_tasks(*coroutines: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    """Run `coroutines` as tasks, and cancel them when the block ends."""
    tasks = [asyncio.create_task(coroutine) for coroutine in coroutines]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
