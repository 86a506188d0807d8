"""A storm's progress and scores in the terminal."""

import sys
from collections.abc import Mapping

from rich.console import Console
from rich.table import Column, Table

from stand.i18n import N_, _
from stand.knobs import format_value
from stand.storm.faults import FaultInterval
from stand.storm.score import Score

# Field of Score -> row title and format.
ROWS = {
    "checkouts": (N_("checkouts started"), "{}"),
    "orders_availability": (N_("  confirmed as paid"), "{:.1%}"),
    "paid_in_the_end": (N_("  paid in the end"), "{:.1%}"),
    "catalogue_requests": (N_("catalogue requests, shop up"), "{}"),
    "catalogue_availability": (N_("  status 200"), "{:.2%}"),
    "order_p95": (N_("order p95, successful"), N_("{:.2f} s")),
    "failed_order_p95": (N_("order p95, failed"), N_("{:.2f} s")),
    "catalogue_p95": (N_("catalogue p95, successful"), N_("{:.2f} s")),
    "failed_catalogue_p95": (N_("catalogue p95, failed"), N_("{:.2f} s")),
    "attempts_an_order": (N_("attempts per order"), "{:.2f}"),
    "seconds_to_recover": (N_("time to recover"), N_("{:.1f} s")),
    "duplicate_charges": (N_("duplicate charges"), "{}"),
    "money_without_order": (N_("charges without an order"), "{}"),
    "orders_without_money": (N_("orders without a charge"), "{}"),
    "pending_orders": (N_("orders left pending"), "{}"),
    "stock_lost": (N_("units of stock lost"), "{}"),
}


def print_fault(interval: FaultInterval) -> None:
    values = " ".join(f"{key}={format_value(value)}" for key, value in interval.knob_values.items())
    restart = f"; {' '.join(interval.restart)}" if interval.restart else ""
    print(
        _(
            "  {seconds:.1f} s of {values}{restart}",
            seconds=interval.seconds,
            values=values,
            restart=restart,
        ),
        file=sys.stderr,
    )


def print_scores(scores: Mapping[str, Score]) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    table = Table("", *(Column(name, justify="right") for name in scores), box=None, pad_edge=False)
    for field, (title, template) in ROWS.items():
        values = (getattr(score, field) for score in scores.values())
        table.add_row(
            _(title),
            *(_("none") if value is None else _(template).format(value) for value in values),
        )
    console.print("", table, "")
    for name, score in scores.items():
        for note in score.notes:
            console.print(f"{name}: {note}", style="yellow")
        violations = "; ".join(score.list_violated_invariants())
        verdict = violations or _("every invariant held")
        console.print(
            f"{name}: {verdict}.",
            style="red" if violations else "green",
        )
