"""Direct connections to the stand's PostgreSQL and Redis."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import asyncpg

from stand.client import UnreachableError
from stand.folder import Folder
from stand.i18n import _

if TYPE_CHECKING:
    from redis.asyncio import Redis

# The superuser, its password and the shop's database, as in compose.yaml.
SUPERUSER = PASSWORD = SHOP_DATABASE = "shop"
CONNECT_TIMEOUT_SECONDS = 10
STATEMENT_TIMEOUT_SECONDS = 60
POSTGRES_ERRORS = (OSError, asyncpg.PostgresError, asyncpg.InterfaceError)
# They override what a fault or a student has set for the server, the database or the role.
ADMIN_SETTINGS = {
    "application_name": "maintenance",
    "default_transaction_read_only": "off",
    "statement_timeout": f"{STATEMENT_TIMEOUT_SECONDS}s",
    "lock_timeout": "15s",
    "search_path": "public",
    # The statistics and the server's log must not show how a fault was made.
    "log_statement": "none",
    "log_min_duration_statement": "-1",
    "log_min_error_statement": "panic",
    "pg_stat_statements.track": "none",
    "track_activities": "off",
}


@dataclass(frozen=True)
class Servers:
    postgres_address: str  # host:port
    redis_address: str

    @classmethod
    def find(cls, folder: Folder) -> Self | None:
        """None if this process has no route to the servers: Compose does not publish them."""
        variables = folder.variables
        if "STAND_POSTGRES_ADDRESS" in variables and "STAND_REDIS_ADDRESS" in variables:
            return cls(variables["STAND_POSTGRES_ADDRESS"], variables["STAND_REDIS_ADDRESS"])
        from stand.runtime.local import LocalRuntime  # the image has no local runner

        is_local_shop = folder.get_url("shop") == f"http://{folder.get_address('shop')}"
        if is_local_shop and LocalRuntime(folder).supervisor.is_running():
            return cls(folder.get_address("postgres"), folder.get_address("redis"))
        return None

    async def open_postgres(
        self, role: str, settings: dict[str, str], database: str = SHOP_DATABASE
    ) -> asyncpg.Connection:
        """The caller closes the connection. Raises one of POSTGRES_ERRORS."""
        return await asyncpg.connect(
            f"postgresql://{self.postgres_address}/{database}",
            user=role,
            password=PASSWORD,
            ssl=False,
            timeout=CONNECT_TIMEOUT_SECONDS,
            server_settings=settings,
        )

    @asynccontextmanager
    async def connect_postgres(
        self, database: str = SHOP_DATABASE
    ) -> AsyncIterator[asyncpg.Connection]:
        """A superuser's connection, with ADMIN_SETTINGS."""
        try:
            connection = await self.open_postgres(SUPERUSER, ADMIN_SETTINGS, database)
        except POSTGRES_ERRORS as error:
            message = _("cannot connect to PostgreSQL at {address}: {error}")
            raise UnreachableError(
                message.format(address=self.postgres_address, error=str(error) or repr(error))
            ) from None
        try:
            yield connection
        finally:
            await close_connection(connection)

    def connect_redis(
        self,
        client_name: str | None = None,
        *,
        username: str | None = None,
        password: str | None = None,
    ) -> "Redis":
        """Use as `async with servers.connect_redis() as redis`. Responses are strings."""
        from redis.asyncio import Redis  # only the faults of Redis pay for this import
        from redis.asyncio.retry import Retry
        from redis.backoff import NoBackoff

        host, _separator, port = self.redis_address.rpartition(":")
        return Redis(
            host=host,
            port=int(port),
            client_name=client_name,
            username=username,
            password=password,
            decode_responses=True,
            socket_connect_timeout=CONNECT_TIMEOUT_SECONDS,
            socket_timeout=STATEMENT_TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 0),
        )


async def close_connection(connection: asyncpg.Connection) -> None:
    """Close gracefully if possible, which also cancels a running statement."""
    try:
        await connection.close(timeout=2)
    except POSTGRES_ERRORS:
        pass
    finally:
        connection.terminate()
