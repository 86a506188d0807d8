"""A first outage in four steps: start traffic, inject a fault, observe it, mitigate it."""

from collections.abc import Callable
from dataclasses import dataclass

from nicegui import ui

from stand.console.controller import DEFAULT_TRAFFIC, ConsoleController
from stand.console.ui.widgets import (
    Action,
    DynamicSection,
    add_box,
    add_button,
    add_text,
    run_action,
    set_data_attribute,
)
from stand.i18n import N_, _

DISMISSED_COOKIE = "console_guide_seen"


@dataclass(frozen=True)
class GuideStep:
    title: str
    description: str
    is_complete: Callable[[ConsoleController], object]
    button_label: str = ""
    action: Callable[[ConsoleController], Action] | None = None


@dataclass
class GuideProgress:
    """One tab's progress. It outlives the overview, which is rebuilt on each navigation."""

    is_dismissed: bool
    step_index: int = 0


STEPS = (
    GuideStep(
        N_("Cause your first outage"),
        N_("It takes a minute. First, send 8 buyers and 16 catalogue readers a second."),
        lambda controller: controller.load_job.is_running,
        N_("Send traffic"),
        lambda controller: controller.start_load(*DEFAULT_TRAFFIC),
    ),
    GuideStep(
        N_("Slow down payment"),
        N_("Payment will take 4 s, and the pool's timeout will be 1 s. Which requests will fail?"),
        lambda controller: float(controller.monitor.get_knob_value("delay_ms")) >= 1000,
        N_("Set the delay to 4 s"),
        lambda controller: controller.change_knobs({"delay_ms": 4000, "db_pool_timeout": 1}),
    ),
    GuideStep(
        N_("Watch the catalogue"),
        N_("Each order holds a connection while it waits for payment. The pool fills up…"),
        lambda controller: (
            controller.monitor.latest_snapshot.catalogue_failure_rate
            or controller.monitor.get_knob_value("bulkhead_orders")
        ),
    ),
    GuideStep(
        N_("The catalogue is failing"),
        N_("It never calls payment, but it shares the pool. Limit orders to 3 connections of 5."),
        lambda controller: controller.monitor.get_knob_value("bulkhead_orders"),
        N_("Enable the bulkhead"),
        lambda controller: controller.change_knobs({"bulkhead_orders": 3}),
    ),
    GuideStep(
        N_("The catalogue has recovered"),
        N_(
            "Excess orders now fail at once. "
            "Click the outage on a chart to see its logs and traces."
        ),
        lambda controller: False,
    ),
)


class Guide:
    def __init__(self, controller: ConsoleController, progress: GuideProgress) -> None:
        self._controller, self._progress = controller, progress
        with add_box("guide") as self._banner:
            self._body = DynamicSection("step")
            add_button("", self._dismiss_guide, "close").props["aria-label"] = _("Close the guide")

    def refresh(self) -> None:
        controller, progress = self._controller, self._progress
        is_paused = bool(controller.active_experiment)
        while not is_paused and STEPS[progress.step_index].is_complete(controller):
            progress.step_index += 1
        self._body.render_if_changed(progress.step_index, self._render_step)
        set_data_attribute(self._banner, "paused", is_paused)

    def _render_step(self) -> None:
        controller, index = self._controller, self._progress.step_index
        step = STEPS[index]
        add_text("✓" if step is STEPS[-1] else f"{index + 1}/{len(STEPS) - 1}", "count")
        with add_box("grow"):
            add_text(_(step.title), "title")
            add_text(_(step.description), "muted")
        if action := step.action:
            add_button(
                _(step.button_label),
                lambda: run_action(controller, action(controller)),
                primary=True,
            )

    def _dismiss_guide(self) -> None:
        self._banner.visible, self._progress.is_dismissed = False, True
        ui.run_javascript(f"setCookie('{DISMISSED_COOKIE}', '1')")
