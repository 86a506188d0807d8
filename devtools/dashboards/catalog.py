"""The list of dashboards, and the JSON files that Grafana and the console read."""

from pathlib import Path

from devtools.dashboards import (
    admission_and_cache,
    compound,
    lessons,
    money,
    overview,
    payment_patterns,
    postgres,
    redis,
    releases,
)
from devtools.dashboards.render import render_dashboard

OUTPUT_DIRECTORY = Path(__file__).parents[2] / "grafana" / "dashboards"
DASHBOARDS = [
    module.DASHBOARD
    for module in (
        overview,
        lessons,
        payment_patterns,
        admission_and_cache,
        money,
        compound,
        postgres,
        redis,
        releases,
    )
]


def render_files() -> dict[str, str]:
    """Return the JSON text of each dashboard by file name."""
    return {f"{dashboard.uid}.json": render_dashboard(dashboard) for dashboard in DASHBOARDS}
