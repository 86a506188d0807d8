"""`stand provider`: how the shop connects to the payment provider."""

import json
import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from stand.cli.options import JsonOption
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _

if TYPE_CHECKING:
    from servicekit.provider import ProviderSettings

app = typer.Typer(
    help="Show or change how the shop connects to the payment provider.", no_args_is_help=True
)


class Endpoint(StrEnum):
    primary = "primary"
    standby = "standby"


@app.command("status")
def show_settings(as_json: JsonOption = False) -> None:
    """Show the shop's API key, endpoint and keep-alive."""
    import asyncio

    from stand.client import StandClient
    from stand.provider import read_settings

    settings = asyncio.run(read_settings(StandClient.of(Folder.find())))
    print(settings.model_dump_json(indent=2) if as_json else _format_settings(settings))


@app.command("keys")
def list_keys(as_json: JsonOption = False) -> None:
    """List the API keys that the provider has issued, as its dashboard would."""
    import asyncio

    from stand.client import StandClient
    from stand.provider import list_api_keys

    entries = asyncio.run(list_api_keys(StandClient.of(Folder.find())))
    if as_json:
        print(json.dumps(entries, indent=2))
        return
    for entry in entries:
        if entry["revoked_at"]:
            print(_("{key}  revoked at {time}", key=entry["key"], time=entry["revoked_at"]))
        else:
            print(_("{key}  active since {time}", key=entry["key"], time=entry["created_at"]))


@app.command("set")
def set_settings(
    api_key: Annotated[
        str | None, typer.Option(metavar="KEY", help="An active key from `stand provider keys`.")
    ] = None,
    endpoint: Annotated[
        Endpoint | None, typer.Option(help="Which of the provider's two endpoints to call.")
    ] = None,
    keep_alive: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            help="Do not reuse a connection that was idle for longer; 0 never reuses one.",
        ),
    ] = None,
) -> None:
    """Change the settings of the shop and the worker, without a restart."""
    import asyncio

    from stand.client import StandClient
    from stand.provider import change_settings

    options = {
        "api_key": api_key and api_key.strip(),
        "endpoint": endpoint and endpoint.value,
        "keep_alive_seconds": keep_alive,
    }
    if not (changes := {key: value for key, value in options.items() if value is not None}):
        raise StandError(_("give --api-key, --endpoint or --keep-alive"))
    print(_("Applying the settings to the shop and the worker..."), file=sys.stderr)
    print(_format_settings(asyncio.run(change_settings(StandClient.of(Folder.find()), changes))))


def _format_settings(settings: "ProviderSettings") -> str:
    return _(
        "API key: {api_key}\nEndpoint: {endpoint}\nKeep-alive: {keep_alive_seconds:g} s",
        **settings.model_dump(),
    )
