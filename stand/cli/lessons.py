"""`stand lessons`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from stand.folder import Folder
from stand.i18n import _

K6_STOP_SECONDS = 2

app = typer.Typer(
    no_args_is_help=True, help="The files, scripts and starting states that the lessons assume."
)


@app.command("link")
def install_files() -> None:
    """Create the lessons' directories and scripts in your home directory. Overwrites nothing."""
    from stand.lessons.layout import BIN_DIRECTORY, install_lesson_files

    results = install_lesson_files(Folder.find())
    for result in results:
        print(f"{result.path}: {result.description}")
    if str(Path.home() / BIN_DIRECTORY) not in os.get_exec_path():
        print(
            _(
                "For psqlshop, add to your shell profile: export "
                'PATH="$HOME/{bin_directory}:$PATH"',
                bin_directory=BIN_DIRECTORY,
            )
        )
    raise typer.Exit(0 if all(result.succeeded for result in results) else 1)


@app.command("prepare")
def set_starting_state(
    name: Annotated[str, typer.Argument(help="A lesson's name. Lists all if absent.")] = "",
) -> None:
    """Set a lesson's starting state: variables, knobs and database. Prints each change."""
    from stand.cli.interruptible import run_interruptibly
    from stand.lessons.prepare import LESSONS, get_lesson, prepare_lesson

    if not name:
        for lesson_name, lesson in LESSONS.items():
            print(f"{lesson_name:<10}{_(lesson.description)}")
        return
    lesson = get_lesson(name)
    run_interruptibly(prepare_lesson(Folder.find(), lesson, print))
    print(_("The stand is in the starting state of `{name}`.", name=name))
    if lesson.next_steps:
        print(_(lesson.next_steps))


@app.command("order")
def print_orders(
    buyer: Annotated[int, typer.Argument(min=1, max=1000, help="1 is user0001@shop.lab.")],
    count: Annotated[int, typer.Argument(min=1)] = 1,
) -> None:
    """order.sh: place orders in sequence, and print the status and time of each."""
    from stand.client import StandClient
    from stand.lessons.requests import place_orders

    orders = place_orders(StandClient.of(Folder.find()), buyer, count)
    for number, (status, seconds) in enumerate(orders, 1):
        print(
            _(
                "order {number}: {status} in {seconds:.3f} s",
                number=number,
                status=status,
                seconds=seconds,
            ),
            flush=True,
        )


@app.command("counters")
def print_counters() -> None:
    """counters.sh: print the increase of the order and payment counters since the last call."""
    from stand.lessons.counters import read_counter_increases

    for series, increase in read_counter_increases(Folder.find()).items():
        print(f"{series:<52} +{increase:.0f}")


@app.command("promq")
def print_query(query: str) -> None:
    """promq.sh: run an instant Prometheus query, and print one line for each series."""
    from stand.client import StandClient
    from stand.lessons.requests import query_prometheus

    samples = query_prometheus(StandClient.of(Folder.find()), query)
    print("\n".join(f"{series}  {value}" for series, value in samples) or _("no series"))


@app.command("set-env")
def set_env(assignments: Annotated[list[str], typer.Argument(help="KEY=value")]) -> None:
    """set-env.sh: write the variables to .env and recreate the shop."""
    from stand.lessons.set_env import set_variables

    services = set_variables(Folder.find(), assignments)
    print(
        _(
            "{services} recreated with {assignments}",
            services=" and ".join(services),
            assignments=" ".join(assignments),
        )
    )


@app.command("run")
def run_k6(
    label: str,
    options: Annotated[
        list[str] | None, typer.Argument(help="SCENARIO=mix RATE=10 DURATION=60s")
    ] = None,
) -> None:
    """run.sh: generate load with k6, and save the summary to ~/perf-lab/results/11-LABEL.txt."""
    import subprocess
    import threading

    from stand.cli.interruptible import InterruptedBySignalError, intercept_signals
    from stand.lessons.k6 import prepare_k6_run

    run = prepare_k6_run(Folder.find(), label, options or [])
    print(run.heading, flush=True)
    process = subprocess.Popen(
        run.command,
        env=run.environ,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    )
    # k6 prints a summary after its first SIGINT or SIGTERM, and aborts on the second. Ctrl-C
    # reaches it directly, so a signal is forwarded only if k6 is still running a moment later.
    forwarder = threading.Timer(K6_STOP_SECONDS, process.terminate)
    forwarder.daemon = True
    with intercept_signals(lambda _: forwarder.start()) as received:
        summary, _stderr = process.communicate()
    run.result_file.write_text(f"{run.heading}\n{summary}", encoding="utf-8")
    print(_("{summary}Saved to {result_file}", summary=summary, result_file=run.result_file))
    if received:
        raise InterruptedBySignalError(received[0])
    raise typer.Exit(process.returncode if process.returncode >= 0 else 128 - process.returncode)
