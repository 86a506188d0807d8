"""Single flight.

Problem: when a popular key expires, all its readers miss at once and each queries the database.

Rule: the first reader starts the load, and the others wait for it and share its value or its
error. The load runs in its own task, so a cancelled reader does not cancel it for the others.

Signals: many cache misses but one `SELECT`; `shop_single_flight_joined_total`; log field
`single_flight: joined`.
"""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, Generic, Protocol, TypeVar

Value = TypeVar("Value")
Loader = Callable[[], Coroutine[Any, Any, Value]]


class SingleFlight(Protocol[Value]):
    async def load_once(
        self, key: Hashable, load: Loader[Value], on_join: Callable[[], None]
    ) -> Value:
        """Call `load`, or if a load of `key` is in progress, call `on_join` and wait for it."""


class TaskSingleFlight(Generic[Value]):
    def __init__(self) -> None:
        self._tasks: dict[Hashable, asyncio.Task[Value]] = {}

    async def load_once(
        self, key: Hashable, load: Loader[Value], on_join: Callable[[], None] = lambda: None
    ) -> Value:
        if key in self._tasks:
            on_join()
        else:
            self._tasks[key] = asyncio.create_task(load())
            self._tasks[key].add_done_callback(lambda _: self._on_task_done(key))
        return await asyncio.shield(self._tasks[key])

    def _on_task_done(self, key: Hashable) -> None:
        task = self._tasks.pop(key)
        if not task.cancelled():
            task.exception()  # marks the error as retrieved, in case every reader was cancelled
