"""`stand trace`."""

from typing import Annotated

import typer

from stand.cli.options import JsonOption
from stand.cli.search import PANEL, UseEmbedded
from stand.folder import Folder

app = typer.Typer()


@app.command("trace", rich_help_panel=PANEL)
def show_trace(
    trace_id: Annotated[str, typer.Argument(metavar="ID", help="The `trace_id` of a log record.")],
    attributes: Annotated[
        bool, typer.Option("--attributes", "-a", help="Also print each span's attributes.")
    ] = False,
    embedded: UseEmbedded = False,
    as_json: JsonOption = False,
) -> None:
    """Draw a trace as a waterfall."""
    import asyncio

    from stand.cli.search_view import print_json
    from stand.cli.trace_view import print_waterfall
    from stand.telemetry.client import TelemetryClient
    from stand.telemetry.models import Span
    from stand.telemetry.waterfall import build_waterfall

    async def fetch_spans() -> list[Span]:
        async with TelemetryClient(Folder.find()) as telemetry:
            traces = (
                telemetry.embedded_backend if embedded else await telemetry.select_trace_backend()
            )
            return await traces.get_trace(trace_id)

    waterfall = build_waterfall(asyncio.run(fetch_spans()))
    if as_json:
        print_json([row.span.to_json() for row in waterfall.rows])
    else:
        print_waterfall(waterfall, show_attributes=attributes)
