"""A number on a chart is shown whole, and no label covers the plot."""

from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.support import wait_until

pytestmark = pytest.mark.slow

# One call, because the chart moves every second. The plot's top is its highest grid line.
MEASURE_CHART = """chart => {
    const measure = element => {
        const {left, right, top, bottom} = element.getBoundingClientRect()
        return {text: element.textContent, left, right, top, bottom}
    }
    const texts = [...chart.querySelectorAll('text')].map(measure)
    const ticks = texts.filter(({text}) => /^[0-9.]+$/.test(text))
    return {
        labels: texts.filter(({text}) => text.includes('=')),
        axis_right: Math.max(...ticks.map(tick => tick.right)),
        plot_top: Math.min(...ticks.map(tick => (tick.top + tick.bottom) / 2)),
        chart: measure(chart),
    }
}"""


def is_overlapping(first, second):
    return all(
        first[start] < second[end] and second[start] < first[end]
        for start, end in (("left", "right"), ("top", "bottom"))
    )


def test_on_a_phone_knob_labels_cover_neither_the_plot_nor_each_other(
    stand, start_console, open_page
):
    start_console()
    page = open_page()
    page.set_viewport_size({"width": 320, "height": 720})
    chart = page.locator(".chart svg").first
    expect(page.locator(".status")).to_have_text("No traffic")
    for delay_ms in (3000, 4000, 5000):
        stand.set_knobs(delay_ms=delay_ms)
        expect(chart).to_contain_text(f"delay_ms={delay_ms}")
    stand.set_knobs(adaptive_timeout_percentile=0.912345)
    expect(chart).to_contain_text("adaptive_timeout_percentile=0.912345")

    def measure_with_a_label_at_the_axis():
        measured = chart.evaluate(MEASURE_CHART)
        left = min(label["left"] for label in measured["labels"])
        return left < measured["axis_right"] + 18 and measured

    measured = wait_until(measure_with_a_label_at_the_axis, 90)
    labels = measured["labels"]
    assert len(labels) >= 2
    assert not [pair for pair in combinations(labels, 2) if is_overlapping(*pair)]
    for label in labels:
        assert measured["chart"]["top"] <= label["top"] < label["bottom"] <= measured["plot_top"]
        assert (
            measured["axis_right"] <= label["left"] < label["right"] <= measured["chart"]["right"]
        )
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_the_tooltip_does_not_round_money(stand, start_console, open_page):
    def get_money():
        return stand.get_metric("shop_money_without_order", "worker")

    stand.set_knobs(lose_reply_rate=1, payment_timeout=0.5, payment_retries=0)
    assert stand.log_in_buyer().place_order(qty=901).status_code == 504
    wait_until(lambda: get_money() >= 901 * 137, 60)
    start_console()
    plot = open_page().locator(".chart .nicegui-echart").last

    def is_shown_at_the_newest_point():
        plot.hover(position={"x": plot.bounding_box()["width"] - 16, "y": 40})
        return f"{int(get_money()):,}" in plot.inner_text()

    wait_until(is_shown_at_the_newest_point)
