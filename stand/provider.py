"""The shop's settings for the payment provider, and the merchant's account at that provider."""

from typing import Any

from pydantic import ValidationError

from servicekit.provider import ProviderSettings
from stand.client import StandClient
from stand.errors import StandError
from stand.i18n import _

SETTINGS_PATH = "/admin/provider"
ACCOUNT_PATH = "/admin/lab/account"


async def read_settings(client: StandClient) -> ProviderSettings:
    return ProviderSettings.model_validate(await client.request_json("shop", "GET", SETTINGS_PATH))


async def write_settings(client: StandClient, values: dict[str, Any]) -> None:
    """An absent key gets its default. Returns when the shop and the worker use `values`."""
    await client.request_json("shop", "PUT", SETTINGS_PATH, values)


async def change_settings(client: StandClient, changes: dict[str, Any]) -> ProviderSettings:
    """Change the given keys, all or none. A key that the provider would reject is refused."""
    if "api_key" in changes and changes["api_key"] not in await list_active_keys(client):
        raise StandError(_("the provider does not accept this key; see `stand provider keys`"))
    try:
        settings = ProviderSettings(**(await read_settings(client)).model_dump() | changes)
    except ValidationError as error:
        first = error.errors()[0]
        raise StandError(f"{first['loc'][0]}: {first['msg']}") from None
    await write_settings(client, settings.model_dump())
    return settings


async def list_api_keys(client: StandClient) -> list[dict[str, Any]]:
    """Oldest first, each with `key`, `created_at` and `revoked_at`, which is None if active."""
    return list(await client.request_json("payment", "GET", "/admin/api-keys"))


async def list_active_keys(client: StandClient) -> list[str]:
    return [entry["key"] for entry in await list_api_keys(client) if not entry["revoked_at"]]


async def change_account(client: StandClient, **fields: object) -> None:
    """`fields` are those of `payment.account.AccountState`."""
    await client.request_json("payment", "PATCH", ACCOUNT_PATH, fields)


async def reset_provider(client: StandClient) -> list[str]:
    """Return both sides to their defaults. Returns a sentence for the user, or none."""
    await client.request_json("payment", "DELETE", ACCOUNT_PATH)
    if await read_settings(client) == ProviderSettings():
        return []
    await write_settings(client, {})
    return [_("The provider's settings are at their defaults.")]
