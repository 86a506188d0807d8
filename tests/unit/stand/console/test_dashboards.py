"""The console reads Grafana's dashboard files and evaluates their queries as Grafana would."""

import math

import pytest

from devtools.dashboards.catalog import DASHBOARDS
from stand.console.dashboards import (
    expand_labels,
    expand_variables,
    parse_log_selector,
    read_dashboards,
)
from stand.console.ui.views.metrics import QueryWindow, SeriesBuilder
from stand.errors import StandError
from stand.folder import ASSETS_DIRECTORY
from stand.telemetry.prometheus import Series


def test_the_shipped_dashboards_use_only_what_the_console_renders():
    dashboards = read_dashboards(ASSETS_DIRECTORY / "grafana/dashboards")
    assert (len(dashboards), next(iter(dashboards))) == (len(DASHBOARDS), "shop-overview")
    for panel in (panel for dashboard in dashboards.values() for panel in dashboard.panels):
        assert panel.type in {"row", "timeseries", "state-timeline", "logs"}
        assert bool(panel.value_mappings) == (panel.type == "state-timeline")
        for target in panel.targets:
            assert "$" not in expand_variables(target.expr, 2)
            assert panel.type != "logs" or parse_log_selector(target.expr)


def test_an_invalid_file_does_not_hide_the_other_dashboards(tmp_path):
    (tmp_path / "valid.json").write_text('{"uid": "mine", "title": "Mine"}')
    (tmp_path / "draft.json").write_text('{"uid": "draft"}')
    (tmp_path / "._valid.json").write_bytes(b"\0\5\26\7")
    dashboards = read_dashboards(tmp_path)
    assert list(dashboards) == ["draft", "mine"]
    assert str(dashboards["draft"]) == "draft.json: title: Field required"


@pytest.mark.parametrize(("step_seconds", "window"), [(2, "8s"), (12, "14s")])
def test_the_rate_interval_covers_four_scrapes_and_one_step(step_seconds, window):
    assert expand_variables("rate(x[$__rate_interval])", step_seconds) == f"rate(x[{window}])"


def test_a_legend_format_expands_labels_and_omits_missing_ones():
    assert expand_labels("{{method}} {{ route }}{{le}}", {"method": "GET", "route": "/"}) == "GET /"


def test_a_log_selector_becomes_filters_and_anything_more_is_an_error():
    filters = parse_log_selector('{service=~"shop|worker", level="ERROR"}')
    assert [(one.service, one.level) for one in filters] == [("shop", "ERROR"), ("worker", "ERROR")]
    with pytest.raises(StandError, match="only service and level"):
        parse_log_selector('{service="shop"} | json | status="504"')


def test_missing_and_non_finite_values_are_gaps_and_a_stale_series_has_no_current_value():
    results = [
        ("undefined", Series({}, [(100, math.nan)])),
        ("zero", Series({}, [(108, 0)])),
        ("stale", Series({}, [(100, 1), (102, math.inf), (106, 3)])),
    ]
    stale, zero = SeriesBuilder().build_series(results, QueryWindow(101.5, 109, 2))
    assert stale.points == [(100, 1), (102, None), (104, None), (106, 3), (108, None)]
    assert (stale.legend_value, zero.legend_value) == (None, 0)
