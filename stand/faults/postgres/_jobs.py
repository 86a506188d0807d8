"""Sessions that look like another team's job: a role of its own, and an application_name."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import count
from typing import Any, ClassVar

import asyncpg

from servicekit.polling import wait_until
from stand.errors import StandError
from stand.faults.fault import Fault, FaultContext
from stand.faults.servers import PASSWORD, POSTGRES_ERRORS, close_connection
from stand.i18n import _

RECONNECT_SECONDS = 1
ONSET_TIMEOUT_SECONDS = 60

Session = Callable[[asyncpg.Connection], Awaitable[object]]


class JobFault(Fault):
    """A fault that is made of sessions. Its undo data maps each of ROLES to its actual name."""

    # Each role, with the role that gives it its privileges. A grant on a table would need a lock.
    ROLES: ClassVar[dict[str, str]]

    async def start_jobs(self, context: FaultContext, roles: dict[str, str]) -> None:
        raise NotImplementedError

    async def prepare_undo(self, context: FaultContext) -> dict[str, str]:
        """A student's role is never used: its name gets a number instead."""
        async with context.servers.connect_postgres() as connection:
            taken = {row[0] for row in await connection.fetch("SELECT rolname FROM pg_roles")}

        def find_free_name(role: str) -> str:
            names = (f"{role}_{number}" if number > 1 else role for number in count(1))
            return next(name for name in names if name not in taken)

        return {role: find_free_name(role) for role in self.ROLES}

    async def inject_fault(self, context: FaultContext, undo_data: dict[str, str]) -> None:
        async with context.servers.connect_postgres() as connection:
            # The driver derives the key in Python, for each of up to hundreds of connections.
            await connection.execute("SET scram_iterations = 1")
            for role, name in undo_data.items():
                await connection.execute(
                    f"CREATE ROLE {name} LOGIN PASSWORD '{PASSWORD}' IN ROLE {self.ROLES[role]}"
                )
        await self.start_jobs(context, undo_data)

    async def undo_fault(self, context: FaultContext, undo_data: dict[str, str]) -> None:
        async with context.servers.connect_postgres() as connection:
            for name in undo_data.values():
                await _drop_role(connection, name)


async def _drop_role(connection: asyncpg.Connection, name: str) -> None:
    async def terminate_sessions() -> bool:
        return not await connection.fetchval(
            "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE usename = $1", name
        )

    # A backend that waits for a lock outlives its killed client.
    await wait_until(terminate_sessions, timeout=ONSET_TIMEOUT_SECONDS, interval=0.05)
    if await connection.fetchval("SELECT to_regrole($1)", name):
        await connection.execute(
            f"REASSIGN OWNED BY {name} TO CURRENT_USER; DROP OWNED BY {name}; DROP ROLE {name}"
        )


async def run_session(context: FaultContext, role: str, application: str, session: Session) -> bool:
    """Connect, run `session` and disconnect. Returns False if that failed or was terminated."""
    try:
        connection = await context.servers.open_postgres(role, {"application_name": application})
        try:
            await session(connection)
        finally:
            await close_connection(connection)
    except POSTGRES_ERRORS:
        # On a terminated session, the failed ROLLBACK replaces the task's CancelledError.
        if (task := asyncio.current_task()) and task.cancelling():
            raise asyncio.CancelledError from None
        return False
    return True


async def retry_session(
    context: FaultContext, role: str, application: str, session: Session
) -> None:
    """Run `session` until it succeeds, as a scheduler or a deployment pipeline does."""
    while not await run_session(context, role, application, session):
        await asyncio.sleep(RECONNECT_SECONDS)


async def wait_until_closed(connection: asyncpg.Connection) -> None:
    closed = asyncio.Event()
    connection.add_termination_listener(lambda _connection: closed.set())
    if not connection.is_closed():
        await closed.wait()


async def wait_for_onset(condition: Callable[[], Any]) -> None:
    if not await wait_until(condition, timeout=ONSET_TIMEOUT_SECONDS, interval=0.05):
        raise StandError(
            _(
                "the fault did not take effect in {seconds} s; see `stand logs postgres`",
                seconds=ONSET_TIMEOUT_SECONDS,
            )
        )


async def hold_transaction(context: FaultContext, role: str, application: str, script: str) -> None:
    """Run `script`, which begins a transaction, and leave it open. It does not come back."""
    is_open = asyncio.Event()

    async def stay_idle(connection: asyncpg.Connection) -> None:
        await connection.execute("SET idle_in_transaction_session_timeout = 0")
        await connection.execute(script)
        is_open.set()
        await wait_until_closed(connection)

    context.start_task(run_session(context, role, application, stay_idle))
    await wait_for_onset(is_open.is_set)
