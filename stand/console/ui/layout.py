"""The page: the header, the navigation, the view that the URL selects, and the control panel."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol
from urllib.parse import unquote

from fastapi import Request
from nicegui import PageArguments, ui

from stand.console.controller import ConsoleController
from stand.console.dashboards import DEFAULT_UID
from stand.console.roles import get_role, is_team, use_role
from stand.console.ui.header import Header
from stand.console.ui.location import Location
from stand.console.ui.navigation import Navigation
from stand.console.ui.overview.charts import OverviewCharts
from stand.console.ui.overview.guide import DISMISSED_COOKIE, Guide, GuideProgress
from stand.console.ui.overview.service_map import ServiceMap
from stand.console.ui.panels.drills import DrillsPanel
from stand.console.ui.panels.failures import FailuresPanel
from stand.console.ui.panels.incident import IncidentPanel
from stand.console.ui.panels.knobs import KnobsPanel
from stand.console.ui.session import render_session_script
from stand.console.ui.views.alerts import AlertsView, RunbookView
from stand.console.ui.views.course import CourseView
from stand.console.ui.views.dashboard import DashboardView
from stand.console.ui.views.graph import GraphView
from stand.console.ui.views.history import HistoryView
from stand.console.ui.views.logs import LogsView
from stand.console.ui.views.operations import add_operations_view
from stand.console.ui.views.profile import ProfileView
from stand.console.ui.views.releases import ReleasesView
from stand.console.ui.views.terminal import TerminalView
from stand.console.ui.views.traces import TracesView
from stand.console.ui.views.waterfall import WaterfallView
from stand.console.ui.widgets import add_box, set_data_attribute
from stand.course.status import ItemStatus
from stand.i18n import N_, _, get_language, use_language

STATIC_DIRECTORY = Path(__file__).with_name("static")
HEAD_HTML = "".join(
    f"<{tag}>{(STATIC_DIRECTORY / name).read_text(encoding='utf-8')}</{tag}>"
    for tag, name in (
        ("style", "console.css"),
        ("style", "views.css"),
        ("style", "course.css"),
        ("style", "changes.css"),
        ("style", "operations.css"),
        ("style", "terminal.css"),
        ("script", "console.js"),
    )
)
# For each path: its item in the navigation, and its default time range in seconds.
ROUTES = {
    "/": ("Overview", 0),
    "/course": ("Course", 0),
    "/logs": ("Logs", 900),
    "/traces": ("Traces", 900),
    "/traces/{name}": ("Traces", 0),
    "/graph": ("Metrics", 300),
    "/dashboards": ("Dashboards", 300),
    "/dashboards/{name}": ("Dashboards", 300),
    "/alerts": ("Alerts", 0),
    "/runbook/{name}": ("Alerts", 0),
    "/releases": ("Releases", 0),
    "/releases/{name}": ("Releases", 0),
    "/history": ("History", 0),
    "/operations": ("Operations", 0),
    "/sql": ("SQL", 0),
    "/redis": ("Redis", 0),
    "/profile": ("Profile", 0),
}


class Component(Protocol):
    def refresh(self) -> None:
        """Show the monitor's current state. It is called once a second and after each action."""


class ConsolePage:
    def __init__(self, controller: ConsoleController, request: Request) -> None:
        self._controller, self._language = controller, get_language()
        self._role = get_role()
        self._guide_progress = GuideProgress(is_dismissed=DISMISSED_COOKIE in request.cookies)
        self._view_components: list[Component] = []
        self._is_panel_open = False  # beside the telemetry views; the overview always has it
        # The browser's address of Grafana, which differs from the console's own in a container.
        grafana_port = controller.stand_directory.get_port("grafana")
        grafana_url: str | None = str(request.base_url.replace(port=grafana_port)).rstrip("/")
        if is_team():  # Grafana's password is ADMIN_TOKEN
            grafana_url = None

        ui.add_head_html(HEAD_HTML)
        if controller.is_hosted:
            ui.add_head_html(render_session_script(self._role))
        ui.colors(primary="#2f6fed", negative="#d93a40")
        with add_box("console") as self._root:
            header = Header(controller, self._toggle_panel)
            self._navigation = Navigation(controller.monitor, grafana_url)
            self._components: list[Component] = [header, self._navigation]
            with add_box(tag="main"):
                ui.sub_pages({route: self._make_builder(route) for route in ROUTES}).classes("view")
            self._add_control_panel(grafana_url)
        self._refresh_components()
        controller.monitor.changed.subscribe(self._refresh_components)

    def _add_control_panel(self, grafana_url: str | None) -> None:
        controller = self._controller
        panels: dict[str, Callable[[], Component]] = {
            N_("Knobs"): lambda: KnobsPanel(controller),
            N_("Failures"): lambda: FailuresPanel(controller.monitor),
            N_("Drills"): lambda: self._add_drills_panel(grafana_url),
            N_("Incident"): lambda: IncidentPanel(controller, grafana_url),
        }
        selected = "Incident" if controller.incidents.active else "Knobs"
        with add_box("side card", "aside"):
            tabs = self._tabs = ui.tabs().props("dense no-caps align=justify")
            with ui.tab_panels(tabs, value=selected, animated=False):
                for name, build_panel in panels.items():
                    with tabs:
                        ui.tab(name, label=_(name))
                    with ui.tab_panel(name):
                        self._components.append(build_panel())

    def _add_drills_panel(self, grafana_url: str | None) -> DrillsPanel:
        self._drills_panel = DrillsPanel(self._controller, grafana_url)
        return self._drills_panel

    def _show_course_item(self, item: ItemStatus) -> None:
        if item.kind == "drill":
            self._drills_panel.select_drill(item.name)
        self._tabs.value = "Drills" if item.kind == "drill" else "Incident"
        if not self._is_panel_open:
            self._toggle_panel()

    def _make_builder(self, route: str) -> Callable[[PageArguments], None]:
        def build_view(arguments: PageArguments) -> None:
            label, default_age_seconds = ROUTES[route]
            location = Location(arguments.path, tuple(arguments.query_parameters.multi_items()))
            if default_age_seconds and not location.get_value("since"):
                since = self._controller.get_default_since(default_age_seconds)
                location = location.with_params(since=since)
            self._navigation.select_item(label)
            ui.page_title(("" if route == "/" else f"{_(label)} · ") + _("Shop stand"))
            set_data_attribute(self._root, "view", label.lower())
            self._view_components = []
            self._add_view(route, location, unquote(arguments.path_parameters.get("name", "")))

        return build_view

    def _add_view(self, route: str, location: Location, name: str) -> None:
        controller = self._controller
        match route:
            case "/":
                self._add_overview()
            case "/course":
                self._view_components.append(CourseView(controller, self._show_course_item))
            case "/logs":
                LogsView(controller, location)
            case "/traces":
                TracesView(controller, location)
            case "/traces/{name}":
                WaterfallView(controller, name)
            case "/graph":
                GraphView(controller, location)
            case "/dashboards" | "/dashboards/{name}":
                DashboardView(controller, location, name or DEFAULT_UID)
            case "/alerts":
                AlertsView(controller)
            case "/runbook/{name}":
                RunbookView(controller, name)
            case "/releases" | "/releases/{name}":
                ReleasesView(controller, name)
            case "/history":
                HistoryView(controller, location)
            case "/operations":
                add_operations_view(controller)
            case "/sql":
                self._view_components.append(TerminalView(controller, "sql"))
            case "/redis":
                self._view_components.append(TerminalView(controller, "redis"))
            case "/profile":
                ProfileView(controller)

    def _add_overview(self) -> None:
        monitor = self._controller.monitor
        if not self._guide_progress.is_dismissed:
            self._view_components.append(Guide(self._controller, self._guide_progress))
        self._view_components += [ServiceMap(monitor), OverviewCharts(monitor)]
        for component in self._view_components:
            component.refresh()

    def _toggle_panel(self) -> None:
        self._is_panel_open = not self._is_panel_open
        set_data_attribute(self._root, "panel-open", self._is_panel_open)

    def _refresh_components(self) -> None:
        # One task of the monitor refreshes every page.
        with use_language(self._language), use_role(self._role):
            for component in (*self._components, *self._view_components):
                component.refresh()
