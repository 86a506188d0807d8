"""The shop's latest failed requests, each with links to its log records and its trace."""

from typing import Any

from nicegui import ui

from stand.console.monitor import StandMonitor
from stand.console.ui.location import Location
from stand.console.ui.widgets import TemplateSection, add_box, add_text
from stand.i18n import _

MAX_FAILURE_COUNT = 12
LOG_MARGIN_SECONDS = 300


def get_logs_url(failure: dict[str, Any]) -> str:
    location = Location("/logs").with_params(request_id=failure["request_id"])
    failed_at = failure["time"]
    return location.with_interval(
        failed_at - LOG_MARGIN_SECONDS, failed_at + LOG_MARGIN_SECONDS
    ).url


class FailuresPanel:
    def __init__(self, monitor: StandMonitor) -> None:
        self._shop = monitor.pollers["shop"]
        with add_box("line"):
            add_text(_("The latest 5xx and 429 responses."), "muted")
            self._pause = ui.switch(_("Pause")).props("dense")
        self._list = TemplateSection("failures")

    def refresh(self) -> None:
        if not self._pause.value:
            failures = self._shop.failures[:MAX_FAILURE_COUNT]
            self._list.render_template(
                "failures.html", failures=failures, get_logs_url=get_logs_url
            )
