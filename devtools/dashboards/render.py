"""Convert a Dashboard to Grafana's JSON."""

import json
from itertools import count
from string import ascii_uppercase

from grafana_foundation_sdk.builders import (
    common,
    dashboard,
    logs,
    loki,
    prometheus,
    statetimeline,
    timeseries,
)
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models.common import (
    DataSourceRef,
    LegendDisplayMode,
    LegendPlacement,
    SortOrder,
    TooltipDisplayMode,
    VisibilityMode,
)
from grafana_foundation_sdk.models.dashboard import (
    DashboardCursorSync,
    DashboardLinkType,
    ValueMap,
    ValueMappingResult,
)

from devtools.dashboards.model import Dashboard, GraphPanel, LogsPanel

PROMETHEUS = DataSourceRef(type_val="prometheus", uid="prometheus")
LOKI = DataSourceRef(type_val="loki", uid="loki")
TAG = "stand"
GRID_COLUMNS = 24

# With `useValueForTime`, Grafana reads the value as the annotation's time in milliseconds.
CHANGES = "max by (kind, origin, title) (change_time_seconds) * 1000"


def render_dashboard(definition: Dashboard) -> str:
    builder = (
        dashboard.Dashboard(definition.title)
        .uid(definition.uid)
        .description(definition.description)
        .tags([TAG])
        .time("now-5m", "now")
        .refresh("5s")
        .tooltip(DashboardCursorSync.CROSSHAIR)
        .link(
            dashboard.DashboardLink("Dashboards")
            .type(DashboardLinkType.DASHBOARDS)
            .tags([TAG])
            .keep_time(True)
        )
        .annotation(
            dashboard.AnnotationQuery()
            .name("Deploys and changes")
            .datasource(PROMETHEUS)
            .icon_color("orange")
            .expr(CHANGES)
            .step("2s")
            .title_format("{{title}}")
            .text_format("{{kind}} from {{origin}}")
            .use_value_for_time(True)
        )
    )
    panel_ids = count(1)
    for title, panels in definition.rows.items():
        builder.with_row(dashboard.Row(title).id(next(panel_ids)))
        column_count = len(panels) if len(panels) <= 3 else 3 if len(panels) % 3 == 0 else 2
        for panel in panels:
            builder.with_panel(
                _build_panel(panel)
                .id(next(panel_ids))
                .title(panel.title)
                .description(panel.description)
                .span(GRID_COLUMNS // column_count)
                .height(8)
            )
    document = json.loads(json.dumps(builder.build(), cls=JSONEncoder))
    # The SDK always sets placement=inControlsMenu, where Grafana shows no link to dashboards.
    # Without the key, links and the annotation's switch are above the panels.
    for control in (*document["links"], *document["annotations"]["list"]):
        del control["placement"]
    return json.dumps(document, indent=1, sort_keys=True) + "\n"


def _build_panel(
    panel: GraphPanel | LogsPanel,
) -> logs.Panel | statetimeline.Panel | timeseries.Panel:
    if isinstance(panel, LogsPanel):
        return (
            logs.Panel()
            .datasource(LOKI)
            .with_target(loki.Dataquery().ref_id("A").expr(panel.query).max_lines(100))
            .show_time(True)
            .enable_log_details(True)
        )
    builder = _build_state_timeline(panel) if panel.states else _build_time_series(panel)
    for ref_id, (legend, query) in zip(ascii_uppercase, panel.queries.items(), strict=False):
        target = prometheus.Dataquery().ref_id(ref_id).expr(query).legend_format(legend).range()
        # Every percentile of a histogram has the same exemplars, so only p95 requests them.
        builder.with_target(target.exemplar(query.startswith("histogram_quantile(0.95")))
    return builder.datasource(PROMETHEUS)


def _build_time_series(graph: GraphPanel) -> timeseries.Panel:
    return (
        timeseries.Panel()
        .unit(graph.unit)
        .axis_soft_min(0)
        .fill_opacity(8)
        .show_points(VisibilityMode.NEVER)
        .legend(
            common.VizLegendOptions()
            .show_legend(True)
            .display_mode(LegendDisplayMode.LIST)
            .placement(LegendPlacement.BOTTOM)
        )
        .tooltip(
            common.VizTooltipOptions().mode(TooltipDisplayMode.MULTI).sort(SortOrder.DESCENDING)
        )
    )


def _build_state_timeline(graph: GraphPanel) -> statetimeline.Panel:
    names = {
        str(value): ValueMappingResult(text=name, color=color)
        for value, (name, color) in graph.states.items()
    }
    return statetimeline.Panel().mappings([ValueMap(options=names)]).merge_values(True)
