"""What `stand provider` does, and closing the circuit breaker."""

from functools import partial
from typing import get_args

from nicegui import ui

from servicekit.provider import Endpoint
from stand import provider
from stand.console.controller import ConsoleController
from stand.console.ui.views.base import Loader
from stand.console.ui.widgets import (
    FIELD_PROPS,
    TemplateSection,
    add_action_button,
    add_box,
    add_button,
    add_text,
)
from stand.i18n import _
from stand.knobs import reset_breaker


class ProviderCard:
    def __init__(self, controller: ConsoleController) -> None:
        self._client = controller.client
        self._loaded_values: dict[str, object] = {}
        with add_box("line"):
            add_text(_("Payment provider"), "page-title")
            add_button(_("Reload"), lambda: self._loader.load_again(), "refresh")
        self._loader = Loader(self._load_settings)
        with self._loader.results:
            self._keys = TemplateSection()
            self._fields = {
                "api_key": ui.input(_("API key")),
                "endpoint": ui.select(list(get_args(Endpoint)), label=_("Endpoint")),
                "keep_alive_seconds": ui.number(_("Keep-alive"), suffix=_("s")),
            }
            for field in self._fields.values():
                field.props(f"{FIELD_PROPS} stack-label spellcheck=false").classes("filter")
            with add_box("summary-line"):
                add_action = partial(add_action_button, controller)
                add_action(_("Apply"), self._apply_settings, _("The settings are applied."))
                close_breaker = partial(reset_breaker, self._client)
                add_action(_("Close the breaker"), close_breaker, _("The breaker is closed."))
        self._loader.start_loading()

    async def _load_settings(self) -> None:
        keys = await provider.list_api_keys(self._client)
        self._loaded_values = (await provider.read_settings(self._client)).model_dump()
        self._keys.render_template("api_keys.html", keys=keys)
        for key, field in self._fields.items():
            field.value = self._loaded_values[key]

    async def _apply_settings(self) -> None:
        """Only the edited fields: the current key may be revoked, or changed in another tab."""
        values = {key: field.value for key, field in self._fields.items()}
        values["api_key"] = str(values["api_key"]).strip()
        changes = {key: value for key, value in values.items() if value != self._loaded_values[key]}
        await provider.change_settings(self._client, changes)
        await self._load_settings()
