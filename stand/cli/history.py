"""`stand history` and `stand history revert`."""

from typing import TYPE_CHECKING, Annotated

import typer

from stand.cli.options import JsonOption
from stand.folder import Folder
from stand.i18n import _, ngettext

if TYPE_CHECKING:
    from servicekit.history.model import HistoryEntry

app = typer.Typer()
PANEL = "Change the knobs"
DEFAULT_ROW_COUNT = 30


@app.callback(invoke_without_command=True)
def show_history(
    context: typer.Context,
    limit: Annotated[
        int | None,
        typer.Option(min=1, help="Only the latest changes. Default: 30, or all with --json."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """List deploys and configuration changes with their time, origin and diff, oldest first."""
    if context.invoked_subcommand:
        return
    import asyncio
    import json
    from dataclasses import asdict

    from stand.client import StandClient
    from stand.history.entries import read_history

    entries = asyncio.run(read_history(StandClient.of(Folder.find())))
    shown = entries[-(limit or (len(entries) if as_json else DEFAULT_ROW_COUNT)) :]
    if as_json:
        print(json.dumps([asdict(entry) for entry in shown], indent=2, ensure_ascii=False))
    elif not entries:
        print(_("No deploys or configuration changes yet."))
    else:
        _print_table(shown)
        if hidden_count := len(entries) - len(shown):
            print(
                ngettext(
                    "{count} earlier change is not shown; use --limit.",
                    "{count} earlier changes are not shown; use --limit.",
                    hidden_count,
                )
            )


def _print_table(entries: "list[HistoryEntry]") -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from stand.history.entries import describe_entry, format_difference, format_time

    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("N", justify="right", no_wrap=True)
    table.add_column(_("time"), no_wrap=True)
    table.add_column(_("origin"), overflow="fold", max_width=24)
    table.add_column(_("change"), overflow="fold")
    for entry in entries:
        lines = [Text(f"{entry.service}: {format_difference(each)}") for each in entry.diff]
        lines += [Text(remark, "dim italic") for remark in describe_entry(entry)]
        table.add_row(str(entry.id), format_time(entry), Text(entry.origin), Text("\n").join(lines))
    Console(markup=False, highlight=False).print(table)


@app.command("revert")
def revert_entry(
    entry_id: Annotated[int, typer.Argument(metavar="N", help="Its number in `stand history`.")],
) -> None:
    """Undo one change, and keep the later ones. It fails if a later change conflicts with it."""
    import asyncio
    from dataclasses import replace

    from rich.console import Console

    from stand.client import StandClient
    from stand.engine.revert import revert_change
    from stand.history.entries import format_difference

    with Console(stderr=True).status(_("Reverting change {id}", id=entry_id)):
        entry = asyncio.run(revert_change(StandClient.of(Folder.find()), entry_id))
    for each in entry.diff:
        print(f"{entry.service}: {format_difference(replace(each, old=each.new, new=each.old))}")
    print(_("Reverted change {id}.", id=entry.id))
