"""Hints and the runbook name `stand` commands. A team has no terminal, so it gets their views."""

from stand.console.roles import is_team
from stand.console.ui.widgets import TemplateSection
from stand.i18n import N_, _

# The label and the path of the view that replaces the commands.
COMMAND_VIEWS = {
    ("config", "set", "reset"): (N_("Knobs"), "/"),
    ("logs",): (N_("Logs"), "/logs"),
    ("history",): (N_("History"), "/history"),
    ("release",): (N_("Releases"), "/releases"),
    ("profile",): (N_("Profile"), "/profile"),
    ("psql",): ("SQL", "/sql"),
    ("redis-cli",): ("Redis", "/redis"),
    ("status", "start", "resume", "logs postgres", "provider", "audit", "dead-letters"): (
        N_("Operations"),
        "/operations",
    ),
}


def add_command_guide() -> None:
    if is_team():
        rows = [(commands, _(label), path) for commands, (label, path) in COMMAND_VIEWS.items()]
        TemplateSection("command-guide").render_template("command_guide.html", rows=rows)
