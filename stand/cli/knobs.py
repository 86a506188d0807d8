"""`stand config`, `stand set` and `stand reset`."""

from typing import TYPE_CHECKING, Annotated

import typer

from stand.cli.options import JsonOption
from stand.cli.spinner import show_spinner
from stand.folder import Folder
from stand.i18n import _

if TYPE_CHECKING:
    from stand.knobs import Knob

app = typer.Typer()
PANEL = "Change the knobs"


@app.command("config", rich_help_panel=PANEL)
def show_config(
    word: Annotated[str, typer.Argument(help="Only knobs whose key or group contains this.")] = "",
    changed: Annotated[
        bool, typer.Option("--changed", help="Only knobs that differ from their default.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Show each knob with its value, default, unit, meaning and unmet dependencies."""
    import asyncio
    import json

    from stand.client import StandClient
    from stand.engine.dependencies import add_gateway_dependency
    from stand.knobs import Knobs

    client = StandClient.of(Folder.find())
    knobs = Knobs(
        (key, knob)
        for key, knob in asyncio.run(Knobs.read(client)).items()
        if word.lower() in f"{knob.variable} {knob.group}".lower()
        and (knob.value != knob.default or not changed)
    )
    if as_json:
        print(json.dumps(knobs.get_values(), indent=2))
    elif knobs:
        _print_knob_tables(list(asyncio.run(add_gateway_dependency(client, knobs)).values()))
    else:
        print(_("No knob matches."))


def _print_knob_tables(knobs: "list[Knob]") -> None:
    from itertools import groupby

    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from stand.engine.dependencies import format_unmet
    from stand.knobs import format_value

    console = Console(markup=False, highlight=False)
    for (service, group), members in groupby(knobs, lambda knob: (knob.service, knob.group)):
        console.print(f"{_(group)} ({service})", style="bold cyan")
        table = Table(box=None, pad_edge=False, header_style="dim")
        for title, width in (("  " + _("knob"), 22), (_("value"), 5), (_("default"), 7)):
            table.add_column(title, min_width=width, no_wrap=True)
        table.add_column(_("meaning"))
        for knob in members:
            marker = "*" if knob.value != knob.start else "e" if knob.value != knob.default else " "
            unit = ", ".join(knob.choices) or _(knob.unit)
            meaning = Text(f"{_(knob.sentence)} ({unit})" if unit else _(knob.sentence))
            if knob.unmet:
                meaning.append(
                    "\n" + _("Needs {requirements}.", requirements=format_unmet(knob)), "italic"
                )
            table.add_row(
                f"{marker} {knob.key}",
                format_value(knob.value),
                format_value(knob.default),
                meaning,
                style="bold yellow" if marker.strip() else "",
            )
        console.print(table, "")
    console.print(_("* changed live; e set by the environment"), style="dim")


@app.command("set", rich_help_panel=PANEL)
def set_knobs(changes: Annotated[list[str], typer.Argument(metavar="KEY=value ...")]) -> None:
    """Change knobs live, all or none. A key may also be the name of its environment variable."""
    import asyncio

    from stand.client import StandClient
    from stand.engine.dependencies import list_unmet_dependencies
    from stand.knobs import change, format_change, parse_assignments

    client = StandClient.of(Folder.find())
    applied = asyncio.run(change(client, parse_assignments(changes)))
    for knob, value in applied:
        print(format_change(knob, value))
    for line in asyncio.run(
        list_unmet_dependencies(client, [knob.key for knob, _value in applied])
    ):
        print(line)


@app.command("reset", rich_help_panel=PANEL)
def reset_stand_command() -> None:
    """Return the stand to its start state.

    Stops the console's traffic, starts stopped services, resets the knobs and the breaker, and
    undoes the changes of an experiment that was killed.
    """
    import asyncio

    from stand.client import StandClient
    from stand.engine.host import find_host
    from stand.engine.reset import reset_stand

    stand_directory = Folder.find()
    with show_spinner(_("Waiting for the services")):
        client, host = StandClient.of(stand_directory), find_host(stand_directory)
        lines = asyncio.run(reset_stand(client, host))
    for line in lines:
        print(line)
