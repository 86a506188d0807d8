"""`stand audit` and `stand dead-letters`."""

import json
from collections.abc import Callable, Coroutine
from typing import Annotated, Any

import typer

from stand import audit
from stand.cli.options import JsonOption
from stand.cli.spinner import show_spinner
from stand.folder import Folder
from stand.i18n import _

app = typer.Typer()
dead_letters_app = typer.Typer()
PANEL = "Check the money"
app.add_typer(dead_letters_app, name="dead-letters", rich_help_panel=PANEL)

MAX_ORDER_ID = 2**62


def _call_shop(request: Callable[..., Coroutine[Any, Any, Any]], *arguments: object) -> Any:
    import asyncio

    from stand.client import StandClient

    return asyncio.run(request(StandClient.of(Folder.find()), *arguments))


@app.command("audit", rich_help_panel=PANEL)
def run_audit(
    after_order: Annotated[
        int,
        typer.Option(
            "--after-order", min=0, max=MAX_ORDER_ID, metavar="ID", help="Only orders after this."
        ),
    ] = 0,
    as_json: JsonOption = False,
) -> None:
    """Compare the shop's orders with the payment ledger. Exits with 1 if they do not balance."""
    with show_spinner(_("Reading the orders and the ledger")):
        figures = _call_shop(audit.read_audit, after_order)
    if as_json:
        print(json.dumps(figures, indent=2))
    else:
        print(" " * 24 + _("count").rjust(8) + _("amount").rjust(18))
        for title, count, amount, examples in audit.format_audit_rows(figures):
            print(f"{title:24}{count:>8}{amount:>18}  {examples}".rstrip())
        print(audit.format_audit_verdict(figures))
    raise typer.Exit(0 if figures["balanced"] else 1)


@dead_letters_app.callback(invoke_without_command=True)
def list_by_default(context: typer.Context, as_json: JsonOption = False) -> None:
    """List the jobs that ran out of attempts, or replay them."""
    if not context.invoked_subcommand:
        list_dead_letters(as_json)


@dead_letters_app.command("list")
def list_dead_letters(as_json: JsonOption = False) -> None:
    """List the jobs that ran out of attempts."""
    jobs = _call_shop(audit.read_dead_letters)
    if as_json or not jobs:
        print(json.dumps(jobs, indent=2) if as_json else _("No dead letters."))
        return
    row_format = "{id:>8}  {kind:6}{order_id:>10}{attempts:>10}  {failed_at:.19}"
    titles = {"id": "id", "kind": _("kind"), "order_id": _("order"), "attempts": _("attempts")}
    print(row_format.format(**titles, failed_at=_("failed, UTC")))
    for job in jobs:
        # A job with a malformed payload has no order.
        print(row_format.format_map({k: "-" if v is None else v for k, v in job.items()}))


@dead_letters_app.command("replay")
def replay_dead_letters(
    ids: Annotated[
        list[int] | None, typer.Argument(metavar="[ID ...]", help="From the list; all if absent.")
    ] = None,
) -> None:
    """Queue dead letters again, with new attempts. A settled order is not charged again."""
    print(_("Replayed {replayed}.", replayed=_call_shop(audit.requeue_dead_letters, ids)))
