"""`stand bench`."""

from typing import Annotated, Any

import typer

from stand.cli.options import JsonOption
from stand.folder import Folder
from stand.i18n import N_, _

app = typer.Typer()
# Column title -> template for a case's figures.
COLUMNS = {
    N_("× bare"): "{times_bare:.1f}",
    N_("range"): "{times_bare_min:.1f}-{times_bare_max:.1f}",
    N_("CPU µs"): "{cpu_us:.0f}",
    N_("visits/s"): "{per_second:.0f}",
    N_("p50 ms"): "{p50_ms:.1f}",
    N_("p99 ms"): "{p99_ms:.1f}",
}


@app.command("bench", rich_help_panel="Run an experiment")
def run_benchmark(
    changes: Annotated[
        list[str] | None, typer.Argument(metavar="[KEY=value ...]", help="Knobs to measure with.")
    ] = None,
    rounds: Annotated[int, typer.Option(min=1, max=50, help="The median is reported.")] = 3,
    seconds: Annotated[
        float, typer.Option(min=0.1, max=60, help="Duration of one case in one round.")
    ] = 2,
    as_json: JsonOption = False,
) -> None:
    """Measure the shop's CPU time per request against a bare FastAPI route, on a temporary stand.

    Exits with 1 if a request failed, telemetry was lost or the load generator fell short.
    """
    import json

    from rich.console import Console

    from stand.bench.environment import start_environment
    from stand.bench.measure import Benchmark
    from stand.cli.interruptible import run_interruptibly
    from stand.knobs import parse_assignments

    knob_values = parse_assignments(changes or ())
    with (
        Console(stderr=True).status(_("starting a stand")) as status,
        start_environment(Folder.find()) as environment,
    ):
        benchmark = Benchmark(environment, seconds)
        report = run_interruptibly(benchmark.run_rounds(rounds, knob_values, status.update))
    if as_json:
        print(json.dumps(report, indent=2))
    else:
        _print_report(report)
    raise typer.Exit(1 if report["problems"] else 0)


def _print_report(report: dict[str, Any]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    table = Table("", *(Column(_(title), justify="right") for title in COLUMNS), box=None)
    for name, figures in report["cases"].items():
        table.add_row(_(name), *(template.format(**figures) for template in COLUMNS.values()))
    Console().print(table)
    print(
        _(
            "\nThe shop's memory peaked at {shop_memory_mib:.0f} MiB.",
            shop_memory_mib=report["shop_memory_mib"],
        )
    )
    for signal, delivery in report["telemetry"].items():
        values = delivery | {"signal": _(signal), "to": _(delivery["to"])}
        print(_("{delivered} {signal} went to {to}; {dropped} were dropped.", **values))
    for problem in report["problems"]:
        print(_("The run is not valid: {problem}.", problem=problem))
