"""The browser's side of a login on a hosted stand."""

import json
from pathlib import Path

from nicegui import ui

from stand.console.roles import Role
from stand.console.ui.widgets import add_button
from stand.i18n import _

SCRIPT = Path(__file__).with_name("static").joinpath("session.js").read_text(encoding="utf-8")


def render_session_script(role: Role | None) -> str:
    return f"<script>{SCRIPT}announceRole({json.dumps(role or '')});</script>"


def add_logout_button() -> None:
    button = add_button("", lambda: ui.run_javascript("postForm('/logout')"), "logout")
    button.props.update({"aria-label": _("Log out"), "title": _("Log out")})
