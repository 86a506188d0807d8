"""`stand load`."""

import re
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stand.cli.options import JsonOption
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _

if TYPE_CHECKING:
    from stand.load.stream import Stream

app = typer.Typer()
DEFAULT_RATE = 10
SECONDS_PER_UNIT = {"": 1, "s": 1, "m": 60, "h": 3600}


def _make_option(panel: str, description: str, *names: str) -> Any:
    return typer.Option(*names, help=description, rich_help_panel=panel, show_default=False)


_schedule_option = partial(_make_option, "Schedule")
_buyer_option = partial(_make_option, "Buyers and products")
_client_option = partial(_make_option, "Client behaviour")


@app.command("load", rich_help_panel="Run an experiment")
def generate_load(
    context: typer.Context,
    scenario: Annotated[
        str,
        typer.Argument(help="product, checkout, mix, double_click, or steps such as list+cart."),
    ] = "mix",
    duration: Annotated[
        str | None,
        typer.Option("--duration", "-d", help="Such as 5m. Default: 30s, or until --visits."),
    ] = None,
    rate: Annotated[
        float | None, _schedule_option("Visits per second. Default: 10.", "--rate", "-r")
    ] = None,
    poisson: Annotated[bool, _schedule_option("Start at random times.", "--poisson")] = False,
    ramp_to: Annotated[float | None, _schedule_option("Ramp from --rate to this rate.")] = None,
    spike_to: Annotated[float | None, _schedule_option("Rate in the middle third.")] = None,
    spike_at: Annotated[float | None, _schedule_option("Second at which the spike starts.")] = None,
    spike_seconds: Annotated[float | None, _schedule_option("Duration of the spike.")] = None,
    herd: Annotated[int | None, _schedule_option("Visits that start at one instant.")] = None,
    every: Annotated[float | None, _schedule_option("Seconds between herds.")] = None,
    users: Annotated[int | None, _schedule_option("Closed loop with this many users.")] = None,
    think: Annotated[float | None, _schedule_option("Seconds between a user's visits.")] = None,
    visits: Annotated[int | None, _schedule_option("Stop after this many visits.")] = None,
    buyers: Annotated[
        str | None,
        _buyer_option("regular, vip, background, new, anonymous, an id, or a range: 1-50."),
    ] = None,
    hot_shard: Annotated[int | None, _buyer_option("The shard that most buyers belong to.")] = None,
    hot_shard_share: Annotated[
        float | None, _buyer_option("The hot shard's share of visits. Default: 0.7.")
    ] = None,
    hot_products: Annotated[
        int | None, _buyer_option("Number of hot products. Default: 200.")
    ] = None,
    hot_share: Annotated[
        float | None, _buyer_option("The hot products' share of views. Default: 0.8.")
    ] = None,
    buy_hot: Annotated[bool, _buyer_option("Buy the viewed product.", "--buy-hot")] = False,
    timeout: Annotated[float | None, _client_option("Seconds for a request. Default: 60.")] = None,
    retries: Annotated[
        int | None, _client_option("Retries after a 5xx, a 429 or no response.")
    ] = None,
    retry_pause: Annotated[float | None, _client_option("Seconds before each retry.")] = None,
    idempotency_key: Annotated[
        bool, _client_option("Send Idempotency-Key with orders.", "--idempotency-key")
    ] = False,
    click_gap: Annotated[
        float | None, _client_option("Seconds between a double click's orders.")
    ] = None,
    gateway: Annotated[bool, _client_option("Send through the gateway.", "--gateway")] = False,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same visits.")] = None,
    url: Annotated[str, typer.Option(help="Base URL of a shop outside this stand.")] = "",
    token: Annotated[str, typer.Option(help="Admin token of the shop at --url.")] = "",
    as_json: JsonOption = False,
) -> None:
    """Send visits at a fixed rate, however slow the shop gets, and print rates and latencies.

    Exits with 1 if the generator could not send the requested load.
    """
    from stand.cli.load_view import run_and_print_load
    from stand.client import StandClient
    from stand.load.limits import resolve_time_limits

    stream = _build_stream(context.params)
    limits = resolve_time_limits(stream, None if duration is None else _parse_duration(duration))
    if url and not re.fullmatch(r"https?://(\[[0-9a-f:]+\]|[\w.-]+)(:\d{1,5})?/?", url):
        raise StandError(_("--url must be like http://127.0.0.1:8000, got {url!r}", url=url))
    # This stand's admin token is never sent to --url.
    client = StandClient(lambda _: url.rstrip("/"), token) if url else StandClient.of(Folder.find())
    summary = run_and_print_load(client, stream, limits, duration is not None, seed, as_json)
    raise typer.Exit(0 if summary.complete else 1)


def _build_stream(parameters: dict[str, Any]) -> "Stream":
    from pydantic import ValidationError

    from stand.load.stream import Stream, format_validation_error

    options = {
        name: value
        for name, value in parameters.items()
        if name in Stream.model_fields and value is not None
    }
    if options.keys().isdisjoint({"rate", "herd", "users"}):
        options["rate"] = DEFAULT_RATE
    try:
        return Stream.model_validate(options)
    except ValidationError as error:
        details = error.errors()[0]
        message = format_validation_error(details)
        if not details["loc"]:
            raise StandError(message) from None
        name = str(details["loc"][0]).replace("_", "-")
        label = name if name == "scenario" else f"--{name}"
        raise StandError(
            _(
                "{label} {message}, got {input!r}",
                label=label,
                message=message,
                input=details["input"],
            )
        ) from None


def _parse_duration(text: str) -> float:
    from stand.load.stream import LONGEST_SECONDS

    match = re.fullmatch(r"(\d+(?:\.\d+)?)([smh]?)", text)
    seconds = float(match[1]) * SECONDS_PER_UNIT[match[2]] if match else 0
    if not 0 < seconds <= LONGEST_SECONDS:
        raise StandError(
            _("--duration must be like 30s or 5m, and at most 24h, got {text!r}", text=text)
        )
    return seconds
