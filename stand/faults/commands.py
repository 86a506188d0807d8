"""Run one SQL script or Redis command, as `stand psql -c` and `stand redis-cli` do."""

import asyncio
import os
import shlex
import subprocess
from typing import TYPE_CHECKING

from stand.client import StandClient
from stand.errors import StandError
from stand.faults.control import find_servers
from stand.i18n import _

if TYPE_CHECKING:
    from stand.runtime.interface import Command, Runtime

COMMAND_TIMEOUT_SECONDS = 90


async def run_sql(
    client: StandClient, host: "Runtime | None", script: str, *, is_hidden: bool = False
) -> None:
    """Several statements are one transaction. `is_hidden` keeps it out of pg_stat_statements."""
    import asyncpg

    from stand.faults.injector import translate_server_errors
    from stand.faults.servers import ADMIN_SETTINGS, SUPERUSER, close_connection

    settings = ADMIN_SETTINGS if is_hidden else {}
    if not (servers := await find_servers(client)):
        prelude = [f"--command=SET {key} = '{value}'" for key, value in settings.items()]
        arguments = ["-X", "--set=ON_ERROR_STOP=1", *prelude[::-1], f"--command={script}"]
        await _run_client(_require_host(host).get_client_command("postgres"), arguments)
        return
    with translate_server_errors():
        try:
            connection = await servers.open_postgres(SUPERUSER, settings)
        except asyncpg.TooManyConnectionsError:  # see stand/runtime/psql.py
            settings = settings | {"replication": "database"}
            connection = await servers.open_postgres(SUPERUSER, settings)
        try:
            await connection.execute(script, timeout=COMMAND_TIMEOUT_SECONDS)
        finally:
            await close_connection(connection)


async def run_redis_command(client: StandClient, host: "Runtime | None", command: str) -> None:
    from stand.faults.injector import translate_server_errors

    words = split_redis_command(command)
    if not (servers := await find_servers(client)):
        await _run_client(_require_host(host).get_client_command("redis"), ["-e", *words])
        return
    with translate_server_errors():
        async with servers.connect_redis() as redis:
            redis.response_callbacks.clear()  # they expect the arguments of redis-py's own methods
            await redis.execute_command(*words)  # type: ignore[no-untyped-call]


def split_redis_command(command: str) -> list[str]:
    """Split by the shell's rules of quoting. Raises ValueError."""
    if not (words := shlex.split(command)):
        raise ValueError(_("the Redis command is empty"))
    return words


def _require_host(host: "Runtime | None") -> "Runtime":
    if host is None:
        raise StandError(_("PostgreSQL and Redis are reachable only where the stand runs"))
    return host


async def _run_client(command: "Command", arguments: list[str]) -> None:
    try:
        result = await asyncio.to_thread(
            subprocess.run,
            [*command.arguments, *arguments],
            env=os.environ | command.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=COMMAND_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        message = _("the command did not finish in {seconds} s", seconds=COMMAND_TIMEOUT_SECONDS)
        raise StandError(message) from None
    if result.returncode:
        raise StandError((result.stderr or result.stdout).strip()[:500])
