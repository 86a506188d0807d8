"""The student's name, and a button that downloads a result for `stand grade`."""

from nicegui import ui

from stand.console.controller import ConsoleController
from stand.console.ui.widgets import FIELD_PROPS, add_box, add_button
from stand.engine.result import MAX_STUDENT_LENGTH, Result, normalize_student
from stand.i18n import _


def add_result_download(controller: ConsoleController, result: Result) -> None:
    def download_result(student: str) -> None:
        file_name = f"{result.kind}-{result.item}.json"
        ui.download.content(result.with_student(student).to_json(), file_name, "application/json")

    def download_with_typed_name() -> None:
        if student := normalize_student(field.value or ""):
            controller.student = student
            download_result(student)
        else:
            ui.notify(_("Type your name first."), type="negative", position="top")

    label = _("Download the result")
    if controller.is_hosted:  # STAND_STUDENT names the team
        add_button(label, lambda: download_result(controller.student), "download")
        return
    with add_box("line"):
        field = ui.input(_("Your name"), value=controller.student).classes("grow")
        field.props(f"{FIELD_PROPS} maxlength={MAX_STUDENT_LENGTH}")
        add_button(label, download_with_typed_name, "download")
