"""The action that does what `stand provider set` does."""

from typing import Literal, Self

from pydantic import Field, model_validator

from servicekit.provider import MAX_KEEP_ALIVE_SECONDS, Endpoint
from stand import provider
from stand.engine.actions.kind import ActionContext, ActionKind
from stand.i18n import _
from stand.knobs import format_knob_values
from stand.load.stream import StrictModel


class ProviderChange(StrictModel):
    api_key: Literal["newest"] | None = None  # a file cannot know a key's value
    endpoint: Endpoint | Literal["other"] | None = None
    keep_alive_seconds: float | None = Field(default=None, ge=0, le=MAX_KEEP_ALIVE_SECONDS)

    def __str__(self) -> str:
        return format_knob_values(self.model_dump(exclude_none=True))

    @model_validator(mode="after")
    def _require_change(self) -> Self:
        if not self.model_dump(exclude_none=True):
            raise ValueError(_("must have api_key, endpoint or keep_alive_seconds"))
        return self


async def _change_provider_settings(context: ActionContext, change: ProviderChange) -> None:
    client, journal = context.environment.client, context.environment.journal
    settings, changes = await provider.read_settings(client), change.model_dump(exclude_none=True)
    if change.api_key:
        changes["api_key"] = (await provider.list_active_keys(client))[-1]
    if change.endpoint == "other":
        changes["endpoint"] = "standby" if settings.endpoint == "primary" else "primary"
    if "provider" not in journal.changes:
        await journal.record_change("provider", settings.model_dump())
    await provider.change_settings(client, changes)


ACTIONS = {"provider": ActionKind(ProviderChange, _change_provider_settings)}
