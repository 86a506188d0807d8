"""Building blocks of every page. Text from users goes only into text nodes or escaped templates."""

from collections.abc import Callable, Coroutine
from typing import Any, Literal

from jinja2 import Environment, PackageLoader, StrictUndefined
from nicegui import ui

from stand.console.controller import ConsoleController
from stand.console.ui.formatting import format_age, format_duration, format_quantity
from stand.errors import StandError
from stand.i18n import TEMPLATE_GLOBALS

Severity = Literal["idle", "ok", "warning", "error"]
Action = Coroutine[Any, Any, object]
FIELD_PROPS = "dense outlined options-dense hide-bottom-space"

TEMPLATES = Environment(
    loader=PackageLoader("stand.console.ui"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals.update(TEMPLATE_GLOBALS)
TEMPLATES.filters.update(age=format_age, duration=format_duration, quantity=format_quantity)


def add_box(classes: str = "", tag: str = "div") -> ui.element:
    return ui.element(tag).classes(classes)


def add_text(content: str = "", classes: str = "") -> ui.label:
    return ui.label(content).classes(classes)


def add_button(
    label: str, action: Callable[[], object], icon: str | None = None, *, primary: bool = False
) -> ui.button:
    button = ui.button(label, on_click=action, icon=icon, color=None)
    return button.props("unelevated no-caps no-wrap").classes("primary" if primary else "plain")


def add_link(label: str, url: str) -> ui.link:
    """A console path opens in this tab, and a Grafana URL in a new one."""
    return ui.link(label, url, new_tab=not url.startswith("/")).props("rel=noreferrer")


def add_notice(message: str, severity: Severity, classes: str = "") -> ui.label:
    notice = add_text(message, f"notice {classes}")
    set_data_attribute(notice, "severity", severity)
    return notice


def set_data_attribute(element: ui.element, name: str, value: object) -> None:
    """Set `data-<name>` for the style sheet. An unchanged value sends no update."""
    if element.props.get(f"data-{name}") != str(value):
        element.props[f"data-{name}"] = str(value)


async def run_action(controller: ConsoleController, action: Action) -> bool:
    """Await a user's action and refresh every tab. On an error, notify and return False."""
    client = ui.context.client  # the element that started the action may be deleted meanwhile
    try:
        controller.check_action_allowed()
        await action
    except StandError as error:
        with client:
            ui.notify(str(error), type="negative", position="top")
        return False
    finally:
        action.close()  # if it was refused, it has not started
        await controller.monitor.refresh_knobs()
    return True


def add_action_button(
    controller: ConsoleController, label: str, start: Callable[[], Action], confirmation: str = ""
) -> None:
    """The button shows a spinner until its action ends, and then `confirmation`."""

    async def run_with_spinner() -> None:
        client = ui.context.client
        button.props("loading")
        has_succeeded = await run_action(controller, start())
        if not button.is_deleted:
            button.props(remove="loading")
        if has_succeeded and confirmation:
            with client:
                ui.notify(confirmation, position="bottom")

    button = add_button(label, run_with_spinner)


class DynamicSection:
    """A container whose children are rebuilt only when their state has changed."""

    def __init__(self, classes: str = "") -> None:
        self._container = add_box(classes)
        self._state: object = self

    def render_if_changed(self, state: object, render: Callable[[], object]) -> None:
        if state != self._state:
            self._state = state
            with self._container.clear():
                render()


class TemplateSection(ui.html):
    """HTML from a Jinja template, which escapes every value.

    NiceGUI renders all of a page's elements again on each update. A list of 100 log records
    would be thousands of elements; as a template it is one.
    """

    def __init__(self, classes: str = "") -> None:
        super().__init__(sanitize=False)
        self.classes(classes)

    def render_template(self, template_name: str, **context: object) -> None:
        if not self.is_deleted:  # the user may have left the view during a query
            self.content = TEMPLATES.get_template(template_name).render(context).strip()

    def render_error(self, error: StandError) -> None:
        self.render_template("error.html", message=str(error))
