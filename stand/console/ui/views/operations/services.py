"""What `stand status`, `start` and `logs` do, and a restart."""

from collections.abc import Mapping
from functools import partial

from nicegui import ui

from stand.console.controller import ConsoleController
from stand.console.services import RESTARTABLE_SERVICES
from stand.console.ui.views.base import Loader
from stand.console.ui.widgets import (
    DynamicSection,
    add_action_button,
    add_box,
    add_text,
    set_data_attribute,
)
from stand.i18n import N_, _, pgettext

REFRESH_SECONDS = 2
# By the runtime's `State`, and by a poller's `health` where the console has no host.
STATE_LABELS = {
    "running": N_("is running"),
    "up": N_("is running"),
    "starting": N_("is starting"),
    "paused": N_("is paused"),
    "stopped": N_("is stopped"),
    "down": N_("is stopped"),
}


class ServicesCard:
    def __init__(self, controller: ConsoleController) -> None:
        self._controller, self._services = controller, controller.services
        self._state_labels: dict[str, ui.label] = {}
        add_text(_("Services"), "page-title")
        loader = Loader(self._load_states)
        with loader.results:
            self._rows = DynamicSection("stack")
        with add_box("output") as self._output_box:
            self._output = add_text()
        self._output_box.visible = False
        loader.start_loading(REFRESH_SECONDS)

    async def _load_states(self) -> None:
        host_states, pollers = await self._services.get_states(), self._controller.monitor.pollers
        states: Mapping[str, str] = host_states or {n: one.health for n, one in pollers.items()}
        render = partial(self._render_rows, list(states), has_host=bool(host_states))
        self._rows.render_if_changed(list(states), render)
        for name, state in states.items():
            label = self._state_labels[name]
            label.text = _(STATE_LABELS.get(state, N_("does not respond")))
            set_data_attribute(label, "severity", "ok" if state in ("running", "up") else "error")

    def _render_rows(self, names: list[str], *, has_host: bool) -> None:
        add_action = partial(add_action_button, self._controller)
        for name in names:
            with add_box("summary-line service-row") as row:
                set_data_attribute(row, "name", name)
                add_text(name, "key")
                self._state_labels[name] = add_text(classes="state")
                if has_host and name in RESTARTABLE_SERVICES:
                    restart = partial(self._services.restart_service, name)
                    add_action(_("Restart"), restart, _("{service} is restarted.", service=name))
                if has_host or name == "worker":
                    start = partial(self._services.start_service, name)
                    add_action(
                        pgettext("service", "Start"),
                        start,
                        _("{service} is started.", service=name),
                    )
                if has_host:
                    add_action(_("Output"), partial(self._show_output, name))
        add_text(_("Start also makes a running worker take jobs again."), "muted")
        if not has_host:
            add_text(_("In a container, the console cannot start or stop a process."), "muted")

    async def _show_output(self, service: str) -> None:
        self._output.text = await self._services.read_output(service) or _("No output.")
        self._output_box.visible = True
