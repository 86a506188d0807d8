"""The releases that the shop can run. The shop is asked, because its image may be older."""

from urllib.parse import urlencode

from stand.client import StandClient
from stand.release.models import Release


async def list_releases(client: StandClient) -> list[Release]:
    """Oldest first."""
    documents = await client.request_json("shop", "GET", "/admin/releases")
    return [Release.model_validate(document) for document in documents]


async def get_diff(client: StandClient, version: str, base: str | None = None) -> str:
    """The unified diff from `base`, by default the release that `version` is based on."""
    query = urlencode({"version": version} | ({"base": base} if base else {}))
    return str((await client.request_json("shop", "GET", f"/admin/releases/diff?{query}"))["diff"])
