import json
import re

import pytest

from devtools.dashboards.catalog import DASHBOARDS, OUTPUT_DIRECTORY, render_files
from devtools.dashboards.render import GRID_COLUMNS, render_dashboard

for_each_dashboard = pytest.mark.parametrize("dashboard", DASHBOARDS, ids=lambda each: each.uid)


def test_committed_dashboards_match_the_generator():
    committed = {path.name: path.read_text("utf-8") for path in OUTPUT_DIRECTORY.glob("*.json")}
    assert committed == render_files(), "run `python -m devtools.dashboards`"


@for_each_dashboard
def test_panels_have_descriptions_and_fill_the_grid_without_overlap(dashboard):
    panels = json.loads(render_dashboard(dashboard))["panels"]
    assert all(panel["description"] for panel in panels if panel["type"] != "row")
    cells = [
        (x, y)
        for position in (panel["gridPos"] for panel in panels)
        for x in range(position["x"], position["x"] + position["w"])
        for y in range(position["y"], position["y"] + position["h"])
    ]
    assert len(set(cells)) == len(cells) == GRID_COLUMNS * (max(y for _, y in cells) + 1)


@for_each_dashboard
def test_links_and_annotations_are_not_hidden_in_the_controls_menu(dashboard):
    document = json.loads(render_dashboard(dashboard))
    (link,), (annotation,) = document["links"], document["annotations"]["list"]
    assert "placement" not in link | annotation


def test_the_runbook_names_only_existing_panels_and_rows():
    runbook = (OUTPUT_DIRECTORY.parents[1] / "docs/runbook.md").read_text("utf-8")
    titles = set(re.findall(r'(?:panel|row) "([^"]+)"', runbook))
    rows = [row for dashboard in DASHBOARDS for row in dashboard.rows.items()]
    existing = {title for title, _ in rows} | {
        panel.title for _, panels in rows for panel in panels
    }
    assert titles
    assert titles <= existing
