"""A run of load in the terminal."""

import json
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from rich.console import Console, Group
from rich.live import Live
from rich.table import Column, Table
from rich.text import Text

from stand.cli.interruptible import InterruptedBySignalError, run_interruptibly
from stand.client import ResponseError, StandClient
from stand.errors import StandError
from stand.i18n import N_, _, ngettext
from stand.load.limits import TimeLimits
from stand.load.run import Summary, run_load
from stand.load.statistics import PERCENTILES
from stand.load.stream import LONGEST_SECONDS, Stream

RATE_TITLES = {
    "rate": N_("offered/s"),
    "completed_rate": N_("completed/s"),
    "goodput": N_("goodput/s"),
}
HEALTH_TIMEOUT_SECONDS = 5


def run_and_print_load(
    client: StandClient,
    stream: Stream,
    limits: TimeLimits,
    has_duration: bool,
    seed: int | None,
    as_json: bool,
) -> Summary:
    """After a signal or a crash, print the summary so far and re-raise."""
    summary = Summary()
    live = Live(console=Console(stderr=True), auto_refresh=False, transient=True)

    def show_progress(latest: Summary) -> None:
        nonlocal summary
        summary = latest
        if live.is_started:
            live.update(_render_summary(summary, stream, limits), refresh=True)

    async def generate_load() -> None:
        with suppress(ResponseError):  # any response shows that a server is listening
            service = "gateway" if stream.gateway else "shop"
            await client.get_text(service, "/healthz", accept="*/*", timeout=HEALTH_TIMEOUT_SECONDS)
        if live.console.is_terminal:
            live.start()
        try:
            await run_load(
                client,
                {"load": stream},
                limits.seconds,
                limit=limits.limit,
                seed=seed,
                progress=show_progress,
            )
        finally:
            with suppress(OSError):  # after SIGHUP the terminal is gone
                live.stop()

    def print_summary(shortfall: str = "", *, is_complete: bool) -> Summary:
        shortfalls = [*summary.shortfalls, shortfall] if shortfall else summary.shortfalls
        final = replace(summary, shortfalls=shortfalls, complete=is_complete)
        if as_json:
            print(json.dumps(asdict(final), indent=2, ensure_ascii=False))
            for message in shortfalls:
                live.console.print(Text(message, "yellow"), soft_wrap=True)
        else:
            Console().print(_render_summary(final, stream, limits))
        return final

    try:
        run_interruptibly(generate_load())
    except InterruptedBySignalError as error:
        with suppress(OSError):
            print_summary(
                _(
                    "The run is incomplete: {signal_name} ended it after {visits}.",
                    signal_name=error.signal_name,
                    visits=_format_visit_count(summary, stream),
                ),
                is_complete=False,
            )
        raise
    except StandError:
        raise
    except Exception:
        print_summary(_("The run is incomplete: the generator crashed."), is_complete=False)
        raise
    if summary.visits + summary.skipped_visits < (stream.visits or 0):
        # A given --duration is a limit like --visits: the run ends at whichever comes first.
        return print_summary(
            _(
                "The time limit of {limit:g} s ended the run after {visits}.",
                limit=limits.limit,
                visits=_format_visit_count(summary, stream),
            ),
            is_complete=summary.complete and has_duration,
        )
    return print_summary(is_complete=summary.complete)


def _format_visit_count(summary: Summary, stream: Stream) -> str:
    if stream.visits:
        return _("{count} of {total} visits", count=summary.visits, total=stream.visits)
    return ngettext("{count} visit", "{count} visits", summary.visits)


def _render_summary(summary: Summary, stream: Stream, limits: TimeLimits) -> Group:
    if limits.limit == LONGEST_SECONDS:
        heading = _("{seconds:.1f} s", seconds=summary.load_seconds)
    else:
        heading = _(
            "{seconds:.1f} of {limit:g} s", seconds=summary.load_seconds, limit=limits.limit
        )
    if (drain_seconds := summary.seconds - summary.load_seconds) >= 1:
        heading += _(
            " and {drain_seconds:.0f} s for the last responses", drain_seconds=drain_seconds
        )
    heading += _(
        ", {visits}, {in_flight} in flight",
        visits=_format_visit_count(summary, stream),
        in_flight=summary.in_flight,
    )
    return Group(
        Text(heading, "bold"),
        _render_rates(summary.routes),
        "",
        _render_latencies(summary.routes),
        *(Text(shortfall, "yellow") for shortfall in summary.shortfalls),
    )


def _render_rates(routes: dict[str, dict[str, Any]]) -> Table:
    columns = (Column(_(title), justify="right", no_wrap=True) for title in RATE_TITLES.values())
    table = Table(_("route"), *columns, box=None, pad_edge=False)
    for route, row in routes.items():
        table.add_row(route, *(f"{row[key]:.1f}" for key in RATE_TITLES))
    return table


def _render_latencies(routes: dict[str, dict[str, Any]]) -> Table:
    """One row for a route's successes and one for its failures."""
    columns = (
        Column(_("p{percent} ms", percent=percent), justify="right", no_wrap=True)
        for percent in PERCENTILES
    )
    table = Table(_("route"), *columns, _("responses"), box=None, pad_edge=False)
    for route, row in routes.items():
        for prefix, style, is_success in (("", "green", True), ("failure_", "red", False)):
            outcomes = [
                f"{count} × {_(outcome)}"
                for outcome, count in row["outcomes"].items()
                if outcome.startswith("2") == is_success
            ]
            if outcomes:
                latencies = (f"{row[f'{prefix}p{percent}_ms']:.1f}" for percent in PERCENTILES)
                table.add_row(route, *latencies, Text("\n".join(outcomes), style))
    return table
