"""Read the Grafana dashboards, so that the console renders them from the same definition."""

import re
from collections.abc import Mapping
from pathlib import Path

from pydantic import AliasPath, BaseModel, Field, ValidationError

from stand.errors import StandError
from stand.i18n import _
from stand.telemetry.filters import LogFilter
from stand.telemetry.prometheus import MIN_STEP_SECONDS

DEFAULT_UID = "shop-overview"
GRID_COLUMN_COUNT = 24
_LABEL_REFERENCE = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_LABEL_MATCHER = re.compile(r'(service|level)=~?"([\w|]+)"')


class Target(BaseModel):
    expr: str
    legend_format: str = Field("", alias="legendFormat")


class ValueMapping(BaseModel):
    text: str
    color: str = ""


class Panel(BaseModel):
    type: str
    title: str = ""
    description: str = ""
    width: int = Field(GRID_COLUMN_COUNT, validation_alias=AliasPath("gridPos", "w"))
    unit: str = Field("short", validation_alias=AliasPath("fieldConfig", "defaults", "unit"))
    value_mappings: dict[str, ValueMapping] = Field(
        {}, validation_alias=AliasPath("fieldConfig", "defaults", "mappings", 0, "options")
    )
    targets: list[Target] = []


class AnnotationQuery(BaseModel):
    expr: str = ""
    title_format: str = Field("", alias="titleFormat")
    is_value_time: bool = Field(False, alias="useValueForTime")


class Dashboard(BaseModel):
    uid: str
    title: str
    description: str = ""
    panels: list[Panel] = []
    annotations: list[AnnotationQuery] = Field(
        [], validation_alias=AliasPath("annotations", "list")
    )


def read_dashboards(directory: Path) -> dict[str, Dashboard | StandError]:
    """Return the dashboards by uid, the default first. An invalid file gives an error by name."""
    dashboards: dict[str, Dashboard | StandError] = {}
    for path in sorted(directory.glob("[!.]*.json"), key=lambda p: (p.stem != DEFAULT_UID, p.stem)):
        try:
            dashboard = Dashboard.model_validate_json(path.read_bytes())
            dashboards[dashboard.uid] = dashboard
        except ValidationError as error:
            first = error.errors()[0]
            location = ".".join(map(str, first["loc"])) or "file"
            dashboards[path.stem] = StandError(f"{path.name}: {location}: {first['msg']}")
    return dashboards


def expand_labels(template: str, labels: Mapping[str, str]) -> str:
    """Replace each `{{label}}` of a legend or title format, as Grafana does."""
    return _LABEL_REFERENCE.sub(lambda match: labels.get(match[1], ""), template)


def expand_variables(query: str, step_seconds: int) -> str:
    """Replace `$__rate_interval` by the window that Grafana would choose for this step."""
    window_seconds = max(step_seconds + MIN_STEP_SECONDS, 4 * MIN_STEP_SECONDS)
    return query.replace("$__rate_interval", f"{window_seconds}s")


def parse_log_selector(query: str) -> list[LogFilter]:
    """Convert a logs panel's stream selector into filters whose union selects the same records."""
    matchers = _LABEL_MATCHER.findall(query)
    if not matchers or _LABEL_MATCHER.sub("", query).strip("{}, "):
        raise StandError(
            _("the console supports only service and level matchers, got {query!r}", query=query)
        )
    values = {label: text.split("|") for label, text in matchers}
    return [
        LogFilter(service=service, level=level)
        for service in values.get("service", [""])
        for level in values.get("level", [""])
    ]
