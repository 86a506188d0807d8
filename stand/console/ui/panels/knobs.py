"""A control for every knob that the services declare, grouped by the knob's topic and kind."""

from collections.abc import Iterable
from functools import partial
from typing import Any, get_args

from nicegui import ui

from servicekit.config.settings import Topic
from stand.console.controller import ConsoleController
from stand.console.ui.widgets import (
    FIELD_PROPS,
    DynamicSection,
    add_box,
    add_text,
    run_action,
    set_data_attribute,
)
from stand.i18n import N_, _
from stand.knobs import Knob, Value, format_value

TOPICS = list(get_args(Topic))
UNIT_SUFFIXES = {"ms": N_("ms"), "s": N_("s"), "a second": N_("/s"), "times": "×"}


def group_knobs(knobs: Iterable[Knob], topic: str) -> dict[str, list[Knob]]:
    """Return a topic's knobs by section title: its faults first, then the others by group."""
    sections: dict[str, list[Knob]] = {}
    for knob in sorted(knobs, key=lambda knob: knob.kind != "fault"):
        if knob.topic == topic:
            sections.setdefault(N_("Faults") if knob.kind == "fault" else knob.group, []).append(
                knob
            )
    return sections


class KnobControl:
    def __init__(self, controller: ConsoleController, knob: Knob) -> None:
        self._controller, self._knob = controller, knob
        self._field: ui.switch | ui.select | ui.input
        with add_box("knob").props(f"data-knob={knob.key}") as self._row:
            with add_box("grow"):
                add_text(knob.key, "key")
                add_text(_(knob.sentence), "muted")
                self._unmet = add_text(classes="unmet")
            if knob.type == "boolean":
                self._field = ui.switch(value=bool(knob.value), on_change=self._send_value)
                self._field.props("dense")
            elif knob.choices:
                self._field = ui.select(knob.choices, value=knob.value, on_change=self._send_value)
                self._field.props(FIELD_PROPS)
            else:
                self._field = ui.input(value=format_value(knob.value)).on(
                    "change", self._send_value
                )
                self._field.props(f"{FIELD_PROPS} inputmode=decimal")
                self._field.props.update(
                    suffix=_(UNIT_SUFFIXES.get(knob.unit, "")), title=knob.accepts
                )
            self._field.props(f"aria-label={knob.key}")

    def refresh(self) -> None:
        monitor = self._controller.monitor
        previous, knob = self._knob, monitor.knobs[self._knob.key]
        self._knob = knob
        # Only a new value may replace what the user is typing.
        if previous.value != knob.value:
            self._field.value = self._field_value
        self._field.enabled = monitor.pollers[knob.service].health == "up"
        self._unmet.text = format_unmet(knob)
        set_data_attribute(self._row, "changed", knob.value != knob.start)

    @property
    def _field_value(self) -> Any:
        return self._knob.value if self._knob.type == "boolean" else format_value(self._knob.value)

    async def _send_value(self) -> None:
        if (entered := self._field.value) != self._field_value:
            change = self._controller.change_knobs({self._knob.key: entered})
            if not await run_action(self._controller, change):
                self._field.value = self._field_value


def format_unmet(knob: Knob) -> str:
    conjunction = _("and")
    return (
        _("Needs {conditions}", conditions=f" {conjunction} ".join(knob.unmet))
        if knob.unmet
        else ""
    )


class KnobsPanel:
    def __init__(self, controller: ConsoleController) -> None:
        self._controller = controller
        self._controls: list[KnobControl] = []
        self._topic = ui.toggle(
            {topic: _(topic) for topic in TOPICS}, value=TOPICS[0], on_change=self.refresh
        )
        self._topic.props("no-caps unelevated spread dense").classes("topics")
        self._chips = DynamicSection("chips")
        self._sections = DynamicSection("knobs")

    def refresh(self) -> None:
        knobs = self._controller.monitor.knobs
        changed = [knob for knob in knobs.values() if knob.value != knob.start]
        self._chips.render_if_changed(changed, partial(self._render_chips, changed))
        self._sections.render_if_changed((self._topic.value, list(knobs)), self._render_topic)
        for control in self._controls:
            control.refresh()

    def _render_chips(self, changed: list[Knob]) -> None:
        for knob in changed:
            label = f"{knob.key}={format_value(knob.value)}"
            chip = ui.chip(
                label, icon="warning" if knob.unmet else None, removable=True, color=None
            )
            chip.props("dense").props["title"] = format_unmet(knob)
            set_data_attribute(chip, "kind", knob.kind)
            chip.on_click(partial(self._topic.set_value, knob.topic))
            chip.on("remove", partial(self._change_knob, knob.key, knob.start))

    def _render_topic(self) -> None:
        knobs = self._controller.monitor.knobs
        self._controls = []
        if not knobs:
            add_text(_("No service has reported its knobs yet."), "muted")
        for title, section_knobs in group_knobs(knobs.values(), self._topic.value).items():
            with add_box("group", "section") as section:
                set_data_attribute(section, "kind", section_knobs[0].kind)
                add_text(_(title), "heading")
                self._controls += [KnobControl(self._controller, knob) for knob in section_knobs]

    async def _change_knob(self, key: str, value: Value) -> None:
        await run_action(self._controller, self._controller.change_knobs({key: value}))
