"""The journal of a drill or incident: one JSON object that survives a kill of any process."""

from shop.storage.database import Database

# An experiment must be able to end while `default_transaction_read_only` is on.
BEGIN_WRITE = "BEGIN READ WRITE"


class JournalRepository:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def read_document(self) -> str:
        async with self._database.acquire_connection() as connection:
            return await connection.fetchval("SELECT document FROM lab_journal") or "{}"

    async def write_document(self, document: str) -> None:
        async with self._database.begin_transaction(BEGIN_WRITE) as connection:
            await connection.execute(
                """INSERT INTO lab_journal (document) VALUES ($1)
                ON CONFLICT (id) DO UPDATE SET document = excluded.document""",
                document,
            )

    async def delete_document(self) -> None:
        async with self._database.begin_transaction(BEGIN_WRITE) as connection:
            await connection.execute("DELETE FROM lab_journal")
