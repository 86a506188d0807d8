"""Selectors and PromQL builders that several dashboards share."""

RATE_INTERVAL = "$__rate_interval"
ORDER_ROUTE = 'method="POST", route="/api/orders"'
CATALOGUE_ROUTES = 'route=~"/api/(products|categories).*"'
ORDER_REQUESTS = f"http_requests_total{{{ORDER_ROUTE}}}"
REQUEST_DURATION = "http_request_duration_seconds"
PAYMENT_ATTEMPTS = "shop_payment_requests_total"


def sum_rate(counter: str, by: str = "") -> str:
    grouping = f" by ({by}) " if by else ""
    return f"sum{grouping}(rate({counter}[{RATE_INTERVAL}]))"


def divide_rates(numerator: str, denominator: str, by: str = "") -> str:
    """The ratio of two counters' rates. It is 0 while `numerator` has no series."""
    total = sum_rate(denominator, by)
    return f"({sum_rate(numerator, by)} or 0 * {total}) / {total}"


def select_percentile(rank: int, histogram: str, matchers: str = "", by: str = "") -> str:
    buckets = f"{histogram}_bucket" + (f"{{{matchers}}}" if matchers else "")
    return f"histogram_quantile({rank / 100}, {sum_rate(buckets, f'le, {by}' if by else 'le')})"


def select_percentiles(histogram: str, matchers: str = "") -> dict[str, str]:
    """The queries for p50, p95 and p99 by legend."""
    return {f"p{rank}": select_percentile(rank, histogram, matchers) for rank in (50, 95, 99)}


def select_knob(key: str) -> str:
    return f'max(knob_value{{key="{key}"}})'
