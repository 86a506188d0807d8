"""The shop's signals by release, to compare a canary with the baseline."""

from devtools.dashboards.model import Dashboard, GraphPanel, make_rate_panel
from devtools.dashboards.promql import REQUEST_DURATION, divide_rates, select_percentile, sum_rate

INSTANCE = "job, instance"


def _label_with_version(query: str) -> dict[str, str]:
    """`query` has one series for each instance."""
    return {"{{version}} ({{job}})": f"shop_build_info * on ({INSTANCE}) group_left () ({query})"}


DASHBOARD = Dashboard(
    "shop-releases",
    "Shop: releases",
    "The stable release and the canary, side by side.",
    {
        "By version": [
            make_rate_panel(
                "Requests by version",
                "A canary gets its share of the gateway's requests, and none of those sent "
                "directly to the shop.",
                _label_with_version(sum_rate("http_requests_total", INSTANCE)),
            ),
            GraphPanel(
                "Share of 5xx by version",
                "A canary's errors are diluted in the shop's total, and are clear here.",
                "percentunit",
                _label_with_version(
                    divide_rates(
                        'http_requests_total{status=~"5.."}', "http_requests_total", INSTANCE
                    )
                ),
            ),
            GraphPanel(
                "p95 by version",
                "Over all routes. It is noisy for a canary that has few requests.",
                "s",
                _label_with_version(select_percentile(95, REQUEST_DURATION, by=INSTANCE)),
            ),
            GraphPanel(
                "Memory by version",
                "A deploy starts a new process. A leak is a line that keeps rising afterwards.",
                "bytes",
                _label_with_version("process_resident_memory_bytes"),
            ),
        ]
    },
)
