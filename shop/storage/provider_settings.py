"""The API key, endpoint and keep-alive for the provider.

They are in PostgreSQL, which every process of the shop and the worker reads, and which keeps a
newly installed key through a recreation.
"""

from servicekit.provider import ProviderSettings
from shop.storage.database import Database

RELOAD_INTERVAL_SECONDS = 2


class ProviderSettingsStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.current = ProviderSettings()  # as of the last reload, so a payment needs no query

    async def reload_settings(self) -> None:
        async with self._database.acquire_connection() as connection:
            document = await connection.fetchval("SELECT document FROM provider_settings")
        self.current = ProviderSettings.model_validate_json(document or "{}")

    async def write_settings(self, settings: ProviderSettings) -> None:
        async with self._database.acquire_connection() as connection:
            await connection.execute(
                """INSERT INTO provider_settings (document) VALUES ($1)
                ON CONFLICT (id) DO UPDATE SET document = excluded.document""",
                settings.model_dump_json(),
            )
        self.current = settings
