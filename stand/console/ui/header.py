"""The top bar: the stand's status, the traffic controls, presets and reset."""

from collections.abc import Callable
from functools import partial

from nicegui import ui

from stand.console.controller import TRAFFIC_PROFILES, ConsoleController
from stand.console.roles import is_team
from stand.console.snapshot import MetricsSnapshot
from stand.console.ui.formatting import format_duration
from stand.console.ui.language_switch import add_language_switch
from stand.console.ui.session import add_logout_button
from stand.console.ui.widgets import (
    FIELD_PROPS,
    Severity,
    add_box,
    add_button,
    add_notice,
    add_text,
    run_action,
    set_data_attribute,
)
from stand.engine.presets import Preset, apply_preset, list_presets
from stand.errors import StandError
from stand.i18n import N_, _, get_language

SLOW_SECONDS = 1
WARNING_RATIO = 0.005
ERROR_RATIO = 0.05
# The traffic button's label, by `ConsoleController.active_experiment`.
START_LABELS = {
    "": N_("Start traffic"),
    "a drill": N_("Traffic from a drill"),
    "an incident": N_("Traffic from an incident"),
}


def describe_status(snapshot: MetricsSnapshot) -> tuple[Severity, str]:
    if snapshot.shop_health != "up":
        is_down = snapshot.shop_health == "down"
        return "error", _("The shop is down") if is_down else _("The shop is unresponsive")
    if snapshot.payment_health != "up":
        is_down = snapshot.payment_health == "down"
        return "error", _("Payment is down") if is_down else _("Payment is unresponsive")
    if not snapshot.has_rates:
        return "idle", _("Measuring…")
    if snapshot.failure_ratio >= WARNING_RATIO:
        severity: Severity = "error" if snapshot.failure_ratio >= ERROR_RATIO else "warning"
        return severity, _("{ratio:.0%} of requests fail", ratio=snapshot.failure_ratio)
    if snapshot.max_p95 > SLOW_SECONDS:
        return "warning", _("Slow: p95 is {duration}", duration=format_duration(snapshot.max_p95))
    if snapshot.request_rate:
        return "ok", _("Healthy")
    if snapshot.requests_in_flight:
        return "warning", _("Requests are waiting")
    return "idle", _("No traffic")


def _get_brand(controller: ConsoleController) -> str:
    """The instructor opens the consoles of several teams, so a hosted one names its team."""
    if not controller.is_hosted:
        return _("Shop stand")
    name = controller.student or _("Shop stand")
    return name if is_team() else _("{team} · instructor", team=name)


class Header:
    def __init__(self, controller: ConsoleController, toggle_panel: Callable[[], None]) -> None:
        self._controller = controller
        self._traffic, self._load_error = controller.traffic, controller.load_job.error
        with add_box("bar", "header"):
            add_text(_get_brand(controller), "brand")
            self._status = add_text(classes="status").props("role=status")
            with add_box("traffic"):
                self._add_traffic_controls()
            with add_box("tools"):
                presets_button = add_button(_("Presets"), self._list_presets, "shield")
                with presets_button, ui.menu().props("auto-close"):
                    self._presets = add_box("presets")
                self._reset = add_button(_("Reset all"), self._reset_stand, "restart_alt")
                add_button(_("Controls"), toggle_panel, "tune").classes("panel-toggle")
                theme = add_button("", lambda: ui.run_javascript("toggleTheme()"), "contrast")
                theme.props["aria-label"] = _("Switch the theme")
                if controller.is_hosted:
                    add_logout_button()
                add_language_switch()

    def _add_traffic_controls(self) -> None:
        controller, (profile, rate) = self._controller, self._traffic
        self._profile = ui.select({name: _(name) for name in TRAFFIC_PROFILES}, value=profile)
        self._profile.props(FIELD_PROPS).on_value_change(self._adjust_load)
        self._profile.props["aria-label"] = _("Traffic")
        self._rate = ui.number(value=rate, suffix=_("/s")).classes("rate")
        self._rate.props(FIELD_PROPS).on("change", self._adjust_load)
        self._rate.props["aria-label"] = _("Rate")
        self._start = add_button(_("Start traffic"), self._start_load, "play_arrow", primary=True)
        self._stop = add_button(
            _("Stop traffic"), lambda: run_action(controller, controller.stop_load()), "stop"
        )

    def refresh(self) -> None:
        controller = self._controller
        job, experiment = controller.load_job, controller.active_experiment
        severity, self._status.text = describe_status(controller.monitor.latest_snapshot)
        set_data_attribute(self._status, "severity", severity)
        self._start.visible, self._stop.visible = not job.is_running, job.is_running
        self._start.text = _(START_LABELS[experiment])
        self._start.enabled = self._profile.visible = self._rate.visible = not experiment
        self._reset.enabled = not (is_team() and controller.incidents.active)
        if self._traffic != controller.traffic:
            self._profile.value, self._rate.value = self._traffic = controller.traffic
        if job.error and job.error != self._load_error:
            ui.notify(job.error, type="negative", position="top")
        self._load_error = job.error

    def _list_presets(self) -> None:
        with self._presets.clear():
            try:
                presets = list_presets(self._controller.stand_directory).values()
            except StandError as error:
                add_notice(str(error), "error")
                return
            for preset in presets:
                with ui.item(on_click=partial(self._apply_preset, preset)), add_box("grow"):
                    add_text(preset.name, "title")
                    add_text(preset.about.get_text(get_language()), "muted")

    async def _apply_preset(self, preset: Preset) -> None:
        await run_action(self._controller, apply_preset(self._controller.client, preset))

    async def _reset_stand(self) -> None:
        async def reset_and_notify() -> None:
            lines = await self._controller.reset_stand()
            ui.notify("\n".join(lines), position="bottom", classes="multiline")

        await run_action(self._controller, reset_and_notify())

    async def _start_load(self) -> None:
        controller = self._controller
        await run_action(controller, controller.start_load(self._profile.value, self._rate.value))

    async def _adjust_load(self) -> None:
        is_changed = (self._profile.value, self._rate.value) != self._controller.traffic
        if is_changed and self._controller.load_job.is_running:
            await self._start_load()
