"""Schema migrations. Each numbered file in migrations/ is applied once."""

import time
from pathlib import Path

import asyncpg
from pgqueuer import AsyncpgDriver, Queries

from servicekit.telemetry.logs import log
from shop.storage.database import Database

MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("*.sql"))


class ForeignSchemaError(Exception):
    """The database has tables that the migrations did not create."""


async def apply_migrations(database: Database) -> None:
    """Apply the missing migrations in one transaction, so that a failure changes nothing."""
    if await is_migrated(database):  # needs no write, so the shop also starts on a read-only server
        return
    async with database.begin_transaction() as connection:
        driver_connection = connection.driver_connection
        # Other workers wait here. Two keys, because the one-key locks are order ids.
        await driver_connection.execute("SELECT pg_advisory_xact_lock(0, 0)")
        await driver_connection.execute(
            "CREATE TABLE IF NOT EXISTS schema_migrations (name text PRIMARY KEY)"
        )
        applied = {name for (name,) in await connection.fetch("SELECT name FROM schema_migrations")}
        for migration in MIGRATIONS:
            if migration.stem not in applied:
                await _apply_migration(driver_connection, migration)
        queue = Queries(AsyncpgDriver(driver_connection))  # pgqueuer creates its own tables
        if not await queue.schema_is_installed():
            await queue.install()
    async with database.acquire_connection() as connection:
        # Not inside a transaction, which pgqueuer's upgrade statements cannot share.
        await Queries(AsyncpgDriver(connection.driver_connection)).upgrade()


async def is_migrated(database: Database) -> bool:
    async with database.acquire_connection() as connection:
        if not await connection.fetchval("SELECT to_regclass('schema_migrations') IS NOT NULL"):
            return False
        latest_name = await connection.fetchval("SELECT max(name) FROM schema_migrations")
        if (latest_name or "") < MIGRATIONS[-1].stem:
            return False
        queue = Queries(AsyncpgDriver(connection.driver_connection))
        return not (await queue.missing_schema()).blocking


async def _apply_migration(connection: asyncpg.Connection, migration: Path) -> None:
    started_at = time.perf_counter()
    try:
        await connection.execute(migration.read_text(encoding="utf-8"))
    except asyncpg.DuplicateTableError as error:
        raise ForeignSchemaError(f"migration {migration.stem}: {error}") from error
    await connection.execute("INSERT INTO schema_migrations VALUES ($1)", migration.stem)
    seconds = round(time.perf_counter() - started_at, 2)
    log.info("migrated", migration=migration.stem, seconds=seconds)
