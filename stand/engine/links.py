"""Links to an experiment's signals: in Grafana if it runs, otherwise in the console."""

from stand.folder import Folder
from stand.i18n import _
from stand.telemetry.client import TelemetryClient
from stand.telemetry.links import Links
from stand.telemetry.time_range import TimeRange

MARGIN_SECONDS = 10


def get_time_range(started: float, finished: float | None = None) -> TimeRange:
    """From Unix times. Without `finished`, the range ends whenever the link is opened."""
    if finished is None:
        return TimeRange(since=f"{started - MARGIN_SECONDS:.0f}")
    return TimeRange.from_seconds(started - MARGIN_SECONDS, finished + MARGIN_SECONDS)


def label_links(links: Links, trace_id: str | None = None) -> dict[str, str]:
    """URLs by label. They have no filter, so they reveal nothing about a hidden fault."""
    urls = {_("Dashboard"): links.get_dashboard_url(), _("Logs"): links.get_logs_url()}
    if trace_id:
        return urls | {_("One trace"): links.get_trace_url(trace_id)}
    return urls | {_("Traces"): links.get_traces_url()}


async def discover_experiment_links(
    stand_directory: Folder,
    started: float,
    finished: float | None = None,
    trace_id: str | None = None,
) -> dict[str, str]:
    async with TelemetryClient(stand_directory) as telemetry:
        return label_links(await telemetry.build_links(get_time_range(started, finished)), trace_id)
