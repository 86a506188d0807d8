"""`stand sweep`."""

from typing import Annotated

import typer

from stand.cli.options import JsonOption
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _

app = typer.Typer()


def _parse_numbers(option: str, text: str, minimum: float, maximum: float) -> list[float]:
    try:
        numbers = sorted({float(word) for word in text.replace(",", " ").split()})
    except ValueError:
        numbers = []
    if not numbers or not all(minimum <= number <= maximum for number in numbers):
        raise StandError(
            _(
                "{option} takes numbers from {minimum:g} to {maximum:g}, like 1,2,4, got {text!r}",
                option=option,
                minimum=minimum,
                maximum=maximum,
                text=text,
            )
        )
    return numbers


@app.command("sweep", rich_help_panel="Run an experiment")
def sweep_grid(
    loads: Annotated[str, typer.Option(help="Orders a second.")] = "0.5,1,1.5,2,3,7",
    retries: Annotated[str, typer.Option(help="Values of payment_retries.")] = "0,1,2,3,5",
    capacity: Annotated[int, typer.Option(min=4, max=100, help="Payments a second.")] = 5,
    watch: Annotated[int, typer.Option(min=4, max=60, help="Seconds allowed to recover.")] = 18,
    as_json: JsonOption = False,
) -> None:
    """Measure which loads and retries are stable, vulnerable or collapsed, beside the theory."""
    import json
    import sys
    from dataclasses import asdict

    from stand.cli.interruptible import run_interruptibly
    from stand.cli.sweep_view import render_chart
    from stand.client import StandClient
    from stand.engine.host import find_host
    from stand.sweep.grid import Grid
    from stand.sweep.measure import run_sweep

    retry_counts = _parse_numbers("--retries", retries, 0, 10)
    if not all(count.is_integer() for count in retry_counts):
        raise StandError(_("--retries takes whole numbers, got {retries!r}", retries=retries))
    load_rates = _parse_numbers("--loads", loads, 0.5, 100)
    grid = Grid(load_rates, [int(count) for count in retry_counts], capacity, watch)
    stand_directory = Folder.find()
    result = run_interruptibly(
        run_sweep(
            StandClient.of(stand_directory),
            grid,
            find_host(stand_directory),
            lambda message: print(message, file=sys.stderr),
        )
    )
    if as_json:
        cells = [asdict(cell) | {"measured": cell.measured_state} for cell in result.cells]
        print(json.dumps(cells, indent=2))
    else:
        print(f"\n{render_chart(grid, result.cells)}")
    if result.incomplete_rows:
        raise StandError(
            _(
                "the generator sent less than the requested load, so the rows with payment_retries"
                " {rows} are not valid",
                rows=", ".join(map(str, result.incomplete_rows)),
            )
        )
