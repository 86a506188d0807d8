"""`stand profile`."""

from pathlib import Path
from typing import Annotated

import typer

from stand.cli.options import JsonOption, print_warnings
from stand.cli.results import check_output_file, write_output_file
from stand.cli.search import PANEL
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _
from stand.profile import DEFAULT_SECONDS

app = typer.Typer()
DEFAULT_FILE_NAME = "shop-profile.html"


@app.command("profile", rich_help_panel=PANEL)
def profile_shop(
    seconds: Annotated[
        float, typer.Option(help="How long to sample, at most 60.")
    ] = DEFAULT_SECONDS,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A .html flame graph, or .txt collapsed stacks. "
            "Default: shop-profile.html in the stand's directory.",
        ),
    ] = None,
    all_frames: Annotated[
        bool, typer.Option("--all-frames", help="Show every frame of the libraries.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Show a flame graph of the running shop. Send it traffic meanwhile."""
    import asyncio
    import json

    from rich.console import Console

    from stand.cli.profile_view import print_profile
    from stand.client import StandClient
    from stand.profile.export import render_collapsed_stacks, render_flame_graph
    from stand.profile.model import Profile

    stand_directory = Folder.find()
    output = output or stand_directory.path / DEFAULT_FILE_NAME
    if output.suffix.lower() not in (".html", ".txt"):
        raise StandError(_("--output must end in .html or .txt, got {path}", path=output))
    check_output_file("--output", output)
    with Console(stderr=True).status(_("Sampling the shop for {seconds:g} s", seconds=seconds)):
        profile = asyncio.run(Profile.record(StandClient.of(stand_directory), seconds))
    if output.suffix.lower() == ".html":
        content = render_flame_graph(profile, all_frames=all_frames, is_page=True)
    else:
        content = render_collapsed_stacks(profile)
    write_output_file("--output", output, content.encode())
    message = _("The profile is in {path}", path=output)
    if as_json:
        stacks = [
            {"frames": [frame._asdict() for frame in stack], "seconds": stack_seconds}
            for stack, stack_seconds in profile.stacks.items()
        ]
        print(json.dumps(vars(profile) | {"stacks": stacks}))
        print_warnings([message])
    else:
        print_profile(profile, all_frames=all_frames)
        print(message)
