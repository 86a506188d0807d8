"""Admin routes for the settings with which the shop connects to the payment provider."""

import asyncio

from fastapi import APIRouter

from servicekit.provider import ProviderSettings
from servicekit.telemetry.logs import log
from servicekit.telemetry.request_log import omit_log_line
from shop.storage.provider_settings import RELOAD_INTERVAL_SECONDS, ProviderSettingsStore

PROPAGATION_SECONDS = RELOAD_INTERVAL_SECONDS + 0.2


def add_provider_routes(router: APIRouter, store: ProviderSettingsStore) -> None:
    @router.get("/provider")
    async def read_provider_settings() -> ProviderSettings:
        await store.reload_settings()
        return store.current

    @router.put("/provider", status_code=204)
    async def replace_provider_settings(settings: ProviderSettings) -> None:
        """An absent key gets its default. Responds when every process has had time to reload."""
        omit_log_line()  # a change has its own line below
        previous = await read_provider_settings()
        if changed_keys := [key for key, value in settings if value != getattr(previous, key)]:
            await store.write_settings(settings)
            log.info("provider settings changed", keys=changed_keys)  # a value may be a secret
            await asyncio.sleep(PROPAGATION_SECONDS)
