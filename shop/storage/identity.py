"""The id of the database. A wiped and re-seeded database has a new id.

The provider stores charges under this id, because order ids restart in a new database.
"""

from shop.storage.database import Database


class DatabaseIdentity:
    def __init__(self, database: Database, *, use_cache: bool) -> None:
        self._database = database
        self._use_cache = use_cache
        self._database_id = ""

    async def get_id(self) -> str:
        if not (self._use_cache and self._database_id):
            await self.reload_id()
        return self._database_id

    async def reload_id(self) -> None:
        async with self._database.acquire_connection() as connection:
            self._database_id = await connection.fetchval("SELECT database_id FROM seed")
