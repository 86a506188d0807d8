"""/course: the modules in teaching order, the student's progress and the next step."""

from collections.abc import Callable
from functools import partial

from nicegui import ui

from stand.console.controller import ConsoleController
from stand.console.roles import is_team
from stand.console.ui.widgets import (
    DynamicSection,
    add_box,
    add_button,
    add_link,
    add_notice,
    add_text,
    run_action,
    set_data_attribute,
)
from stand.course.file import get_custom_path, read_course
from stand.course.items import KIND_LABELS
from stand.course.status import STATE_MARKS, CourseStatus, ItemStatus, ModuleStatus, build_status
from stand.drill.formatting import format_seconds
from stand.engine.progress import get_progress_path, read_progress
from stand.errors import StandError
from stand.i18n import _

STATE_SEVERITIES = {"new": "idle", "attempted": "warning", "done": "ok"}


class CourseView:
    def __init__(
        self, controller: ConsoleController, show_item: Callable[[ItemStatus], None]
    ) -> None:
        """`show_item` opens the control panel at a drill or at the running incident."""
        self._controller, self._show_item = controller, show_item
        self._body = DynamicSection("stack course")
        self.refresh()

    def refresh(self) -> None:
        stand_directory = self._controller.stand_directory
        paths = (get_progress_path(stand_directory), get_custom_path(stand_directory))
        # Not the modification time: a sync rewrites equal content, and a rebuild loses a click.
        contents = [path.is_file() and path.read_bytes() for path in paths]
        self._body.render_if_changed((contents, self._controller.progress_error), self._render)

    def _render(self) -> None:
        stand_directory = self._controller.stand_directory
        if self._controller.progress_error:
            add_notice(self._controller.progress_error, "error")
        try:
            status = build_status(read_course(stand_directory), read_progress(stand_directory))
        except StandError as error:
            add_notice(str(error), "error")
            return
        self._add_summary(status)
        for number, module in enumerate(status.modules, 1):
            self._add_module(number, module, is_current=status.next in module.items)

    def _add_summary(self, status: CourseStatus) -> None:
        with add_box("card padded stack"):
            with add_box("line"):
                add_text(status.title, "brand")
                add_text(_("Done: {done} of {total}.", done=status.done, total=status.total))
            ui.linear_progress(status.done / (status.total or 1), show_value=False, size="6px")
            if not status.next:
                add_notice(_("You have finished the course."), "ok")
                return
            with add_box("line next-step"):
                add_text(_("Next: {title}", title=status.next.title), "title grow")
                self._add_action(status.next, primary=True)

    def _add_module(self, number: int, module: ModuleStatus, *, is_current: bool) -> None:
        def add_content() -> None:
            if expansion.value and not content.default_slot.children:
                with content:
                    self._add_module_content(module)

        with ui.expansion(value=is_current).classes("card module") as expansion:
            with expansion.add_slot("header"), add_box("line grow"):
                add_text(f"{number}. {module.title}", "title")
                count = add_text(f"{module.done}/{module.total}", "mark")
                is_done = module.done == module.total
                set_data_attribute(count, "severity", "ok" if is_done else "idle")
            content = add_box("stack")
        # NiceGUI renders all of a page's elements on each update, so a closed module has none.
        expansion.on_value_change(add_content)
        add_content()

    def _add_module_content(self, module: ModuleStatus) -> None:
        add_text(module.lesson)
        for kind, label in KIND_LABELS.items():
            if items := [item for item in module.items if item.kind == kind]:
                add_text(_(label), "heading")
                for item in items:
                    self._add_item(item)
        if module.reading:
            add_text(_("Read afterwards"), "heading")
        for page in module.reading:
            if page.startswith(("http://", "https://")):
                add_link(page, page)
            else:
                add_text(page, "muted")

    def _add_item(self, item: ItemStatus) -> None:
        with add_box("line course-item") as row:
            set_data_attribute(row, "severity", STATE_SEVERITIES[item.state])
            add_text(STATE_MARKS[item.state], "mark")
            with add_box("grow"):
                add_text(item.title)
                duration = f", {format_seconds(item.seconds)}" if item.seconds else ""
                add_text(item.name + duration, "muted")
            if item.score is not None:
                add_text(_("score {score:g}", score=item.score), "value")
            self._add_action(item)

    def _add_action(self, item: ItemStatus, *, primary: bool = False) -> None:
        if item.kind == "exercise":  # the student's code is a local file
            if is_team():
                add_text(_("needs a terminal"), "muted")
            else:
                add_text(item.command, "key")
        elif item.kind == "drill":
            add_button(_("Open"), partial(self._show_item, item), primary=primary)
        elif is_team():
            add_text(_("the instructor starts it"), "muted")
        else:
            add_button(_("Start"), partial(self._start_incident, item), primary=primary)

    async def _start_incident(self, item: ItemStatus) -> None:
        ui.notify(_("Starting the incident…"), position="top")
        self._show_item(item)
        await run_action(self._controller, self._controller.start_incident(item.name, None, None))
