"""`stand alerts`."""

from typing import Annotated

import typer

from stand.cli.options import JsonOption
from stand.cli.search import PANEL
from stand.folder import Folder
from stand.i18n import N_, _

app = typer.Typer()
STATE_NAMES = {"firing": N_("firing"), "pending": N_("pending")}


@app.command("alerts", rich_help_panel=PANEL)
def list_alerts(
    runbook: Annotated[
        bool, typer.Option("--runbook", help="Also print each alert's runbook entry.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """List the alerts that are firing or pending."""
    import asyncio
    import time
    from dataclasses import asdict

    from rich.console import Console
    from rich.markdown import Markdown

    from stand.cli.search_view import format_pairs, make_text, print_json, print_lines, print_note
    from stand.telemetry.client import TelemetryClient
    from stand.telemetry.prometheus import Alert
    from stand.telemetry.runbook import load_runbook

    stand_directory = Folder.find()

    async def fetch_alerts() -> list[Alert]:
        async with TelemetryClient(stand_directory) as telemetry:
            return await telemetry.prometheus.list_alerts()

    alerts, entries = asyncio.run(fetch_alerts()), load_runbook(stand_directory)
    if as_json:
        return print_json([asdict(item) | {"runbook": entries.get(item.name)} for item in alerts])
    if not alerts:
        return print(_("No alerts are firing or pending."))
    for alert in alerts:
        state = _(
            "active for {seconds:.0f} s", seconds=max(0, time.time() - alert.active_since_seconds)
        )
        if alert.state == "pending":
            state += _(", fires at {for_seconds:.0f} s", for_seconds=alert.for_seconds)
        state_name = f"{_(STATE_NAMES[alert.state]):7} "
        headline = f"{state_name}{alert.name} ({alert.severity}; {state})"
        style = "bold red" if alert.state == "firing" else "bold yellow"
        details = filter(None, (alert.summary, format_pairs(alert.labels)))
        print_lines(
            [
                make_text(headline, style),
                *(make_text(" " * len(state_name) + text) for text in details),
            ]
        )
    if not runbook:
        return print_note(_("Add --runbook to see what to do about each alert."))
    for name in dict.fromkeys(alert.name for alert in alerts if alert.name in entries):
        Console().print(Markdown(f"## {name}\n\n{entries[name]}", hyperlinks=False))
