"""/alerts and /runbook/{name}: pending and firing alerts, with their runbook entries."""

import re
import time
from functools import partial

from nicegui import ui

from stand.console.controller import ConsoleController
from stand.console.ui.command_guide import add_command_guide
from stand.console.ui.location import Location
from stand.console.ui.views.base import Loader
from stand.console.ui.widgets import DynamicSection, TemplateSection, add_box, add_notice, add_text
from stand.i18n import _
from stand.telemetry.prometheus import Alert
from stand.telemetry.runbook import load_runbook

REFRESH_SECONDS = 2
# An alert's links open this long before its condition became true.
LEAD_SECONDS = 60
_MARKDOWN_LINK = re.compile(r"\[([^]]+)\]\(([^)]+)\)")


def rewrite_links(markdown: str, alert_names: list[str]) -> str:
    """Point links to other entries at /runbook. The console serves no other page of the docs."""
    names = {f"#{name.lower()}": name for name in alert_names}

    def rewrite_link(match: re.Match[str]) -> str:
        label, target = match.groups()
        if target in names:
            return f"[{label}](/runbook/{names[target]})"
        return match[0] if "://" in target else f"{label} (`docs/{target.partition('#')[0]}`)"

    return _MARKDOWN_LINK.sub(rewrite_link, markdown)


def add_runbook_entry(runbook: dict[str, str], name: str) -> None:
    if name in runbook:
        ui.markdown(rewrite_links(runbook[name], list(runbook))).classes("runbook")
    else:
        add_notice(
            _("docs/runbook.md has no entry for the alert {name!r:.60}", name=name), "warning"
        )


def add_runbook_index(runbook: dict[str, str], selected: str = "") -> None:
    with add_box("card padded stack"):
        add_text(_("Runbook"), "title")
        tabs = {name: (name, f"/runbook/{name}") for name in runbook}
        TemplateSection("tabs").render_template("tabs.html", tabs=tabs, selected=selected)
        add_command_guide()


class RunbookView:
    def __init__(self, controller: ConsoleController, name: str) -> None:
        runbook = load_runbook(controller.stand_directory)
        add_runbook_index(runbook, name)
        with add_box("card padded"):
            add_text(name, "page-title")
            add_runbook_entry(runbook, name)


class AlertsView:
    def __init__(self, controller: ConsoleController) -> None:
        self._telemetry = controller.telemetry
        self._runbook = load_runbook(controller.stand_directory)
        self._summaries: list[TemplateSection] = []
        loader = Loader(self._load_alerts)
        with loader.results:
            self._list = DynamicSection("stack")
        add_runbook_index(self._runbook)
        loader.start_loading(REFRESH_SECONDS)

    async def _load_alerts(self) -> None:
        alerts = await self._telemetry.prometheus.list_alerts()
        names = [alert.name for alert in alerts]
        self._list.render_if_changed(names, partial(self._render_cards, names))
        for alert, summary in zip(alerts, self._summaries, strict=True):
            summary.render_template(
                "alert.html",
                alert=alert,
                age_seconds=time.time() - alert.active_since_seconds,
                links=_build_links(alert),
            )

    def _render_cards(self, names: list[str]) -> None:
        self._summaries = []
        if not names:
            add_text(_("No alert is pending or firing."), "card empty")
        for name in names:
            with add_box("card alert"):
                self._summaries.append(TemplateSection("stack"))
                add_runbook_entry(self._runbook, name)


def _build_links(alert: Alert) -> dict[str, str]:
    since = f"{alert.active_since_seconds - LEAD_SECONDS:.0f}"
    return {
        _("Graph"): Location("/graph").with_params(expr=alert.expression, since=since).url,
        _("Logs"): Location("/logs").with_params(since=since).url,
        _("Slowest traces"): Location("/traces").with_params(since=since, order="slowest").url,
    }
