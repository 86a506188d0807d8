"""The undo log of the faults, apart from the experiment's journal in `stand.engine.journal`.

That journal is behind the shop's API, which a fault can make unavailable, and students read it.
This one is a table in the `postgres` database, so it lives exactly as long as the data that the
faults change. An entry is in Base64: it is no secret, but nobody reads it by accident.
"""

import base64
import json
from typing import Any, NamedTuple

import asyncpg

from stand.faults.registry import FaultSpec

JOURNAL_DATABASE = "postgres"
CREATE_TABLE = """CREATE TABLE IF NOT EXISTS lab_undo_log (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    entry text NOT NULL
)"""


class JournalEntry(NamedTuple):
    id: int
    spec: dict[str, Any]  # a FaultSpec
    undo_data: Any


async def append_entry(connection: asyncpg.Connection, spec: FaultSpec, undo_data: Any) -> None:
    entry = base64.b64encode(json.dumps([spec.model_dump(), undo_data]).encode()).decode()
    await connection.execute(CREATE_TABLE)
    await connection.execute("INSERT INTO lab_undo_log (entry) VALUES ($1)", entry)


async def list_entries(connection: asyncpg.Connection) -> list[JournalEntry]:
    """Newest first, which is the order of undoing."""
    if not await connection.fetchval("SELECT to_regclass('lab_undo_log')"):
        return []
    rows = await connection.fetch("SELECT id, entry FROM lab_undo_log ORDER BY id DESC")
    return [JournalEntry(row["id"], *json.loads(base64.b64decode(row["entry"]))) for row in rows]


async def delete_entry(connection: asyncpg.Connection, entry_id: int) -> None:
    await connection.execute("DELETE FROM lab_undo_log WHERE id = $1", entry_id)
