"""The links to the views, with the number of active alerts."""

from nicegui import ui

from stand.console.monitor import StandMonitor
from stand.console.ui.widgets import add_box, add_link, add_text, set_data_attribute
from stand.i18n import N_, _

# The label, path and Material icon of each view.
VIEWS = (
    (N_("Overview"), "/", "hub"),
    (N_("Course"), "/course", "school"),
    (N_("Logs"), "/logs", "subject"),
    (N_("Traces"), "/traces", "account_tree"),
    (N_("Metrics"), "/graph", "show_chart"),
    (N_("Dashboards"), "/dashboards", "dashboard"),
    (N_("Alerts"), "/alerts", "notifications"),
    (N_("Releases"), "/releases", "rocket_launch"),
    (N_("History"), "/history", "history"),
    (N_("Operations"), "/operations", "build"),
    (N_("SQL"), "/sql", "storage"),
    (N_("Redis"), "/redis", "memory"),
    (N_("Profile"), "/profile", "local_fire_department"),
)


class Navigation:
    def __init__(self, monitor: StandMonitor, grafana_url: str | None) -> None:
        self._monitor = monitor
        with add_box("navigation", "nav"):
            self._links = {label: _add_item(label, path, icon) for label, path, icon in VIEWS}
            with self._links["Alerts"]:
                self._badge = add_text(classes="badge")
            self._grafana = (
                _add_item("Grafana", grafana_url, "open_in_new") if grafana_url else None
            )

    def select_item(self, selected_label: str) -> None:
        for label, link in self._links.items():
            link.props["aria-current"] = "page" if label == selected_label else "false"

    def refresh(self) -> None:
        alerts = self._monitor.alerts
        self._badge.text = str(len(alerts) or "")
        is_firing = any(alert.state == "firing" for alert in alerts)
        set_data_attribute(self._badge, "severity", "error" if is_firing else "warning")
        if self._grafana:
            self._grafana.visible = self._monitor.has_grafana


def _add_item(label: str, url: str, icon: str) -> ui.link:
    with add_link("", url) as link:
        ui.icon(icon)
        add_text(_(label))
    return link
