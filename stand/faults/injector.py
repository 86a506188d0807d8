"""Inject and undo faults, in a process that can connect to the servers.

A fault is journalled before it is injected, and its entry is deleted after it is undone. So any
process can undo what a killed one left. Call this only while the experiment lock is held.
"""

import asyncio
import logging
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import asyncpg
from pydantic import ValidationError

from stand.client import StandClient, UnreachableError
from stand.errors import StandError
from stand.faults import journal
from stand.faults.fault import FaultContext
from stand.faults.registry import FaultSpec
from stand.faults.servers import Servers
from stand.i18n import _


class FaultInjector:
    """Get one from `get_injector`."""

    def __init__(self, servers: Servers) -> None:
        self._servers = servers
        self._tasks: list[asyncio.Task[object]] = []

    async def inject_fault(self, client: StandClient, spec: FaultSpec) -> None:
        fault, context = spec.create_fault(), FaultContext(client, self._servers, self._start_task)
        with translate_server_errors():
            undo_data = await fault.prepare_undo(context)
            async with self._servers.connect_postgres(journal.JOURNAL_DATABASE) as connection:
                await journal.append_entry(connection, spec, undo_data)
            await fault.inject_fault(context, undo_data)

    async def has_faults(self) -> bool:
        if self._tasks:
            return True
        with translate_server_errors():
            async with self._servers.connect_postgres(journal.JOURNAL_DATABASE) as connection:
                return bool(await journal.list_entries(connection))

    async def undo_faults(self, client: StandClient) -> bool:
        """Returns whether there was a fault. One that fails stays in the journal, and raises."""
        await self._stop_tasks()  # first, because they may hold every connection
        context, errors = FaultContext(client, self._servers, self._start_task), []
        with translate_server_errors():
            async with self._servers.connect_postgres(journal.JOURNAL_DATABASE) as connection:
                entries = await journal.list_entries(connection)
                for entry in entries:
                    try:
                        fault = FaultSpec.model_validate(entry.spec).create_fault()
                        with translate_server_errors():
                            await fault.undo_fault(context, entry.undo_data)
                    except StandError as error:
                        errors.append(error)
                        continue
                    except ValidationError:  # keeping the entry would block every experiment
                        message = _("the fault {name} was not undone: its file has changed")
                        errors.append(StandError(message.format(name=entry.spec["name"])))
                    await journal.delete_entry(connection, entry.id)
        if errors:
            raise errors[0]
        return bool(entries)

    def _start_task(self, coroutine: Coroutine[Any, Any, object]) -> None:
        self._tasks.append(asyncio.create_task(coroutine))

    async def _stop_tasks(self) -> None:
        tasks, self._tasks = self._tasks, []
        for task in tasks:
            task.cancel()
        # Only now: during an incident, a traceback in the console's log would name the fault.
        for result in await asyncio.gather(*tasks, return_exceptions=True):
            if isinstance(result, Exception):
                logging.getLogger(__name__).error("a fault's task failed", exc_info=result)


@cache
def get_injector(servers: Servers) -> FaultInjector:
    """One for each process, so that every caller of `undo_faults` stops all background tasks."""
    return FaultInjector(servers)


@contextmanager
def translate_server_errors() -> Iterator[None]:
    """Raise a driver's error as UnreachableError if a retry can help, or else as StandError."""
    try:
        yield
    except StandError:
        raise
    except Exception as error:
        import redis

        connection_errors = (
            OSError,
            asyncpg.PostgresConnectionError,
            asyncpg.AdminShutdownError,
            asyncpg.InterfaceError,
            redis.ConnectionError,
            redis.TimeoutError,
        )
        if isinstance(error, connection_errors):
            message = _("the connection to PostgreSQL or Redis failed: {error}")
            raise UnreachableError(message.format(error=str(error) or repr(error))) from None
        if isinstance(error, asyncpg.PostgresError | redis.RedisError):
            server = "Redis" if isinstance(error, redis.RedisError) else "PostgreSQL"
            raise StandError(f"{server}: {error}") from None
        raise
