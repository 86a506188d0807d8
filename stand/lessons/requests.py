"""The requests behind order.sh and promq.sh."""

import random
import time
from collections.abc import Iterator
from typing import Any

from stand.client import StandClient
from stand.errors import StandError
from stand.i18n import _
from stand.load.stream import PRODUCTS, get_credentials


def place_orders(client: StandClient, buyer: int, count: int) -> Iterator[tuple[int, float]]:
    """Place `count` orders in sequence. Yield the status and the seconds of each."""
    # No timeouts: a slow response is often what the lesson shows.
    credentials = get_credentials(buyer)
    login = client.send_request("shop", "POST", "/api/login", json=credentials, timeout=None)
    if login.is_error:
        raise StandError(
            _(
                "{email} cannot log in: {status_code} {text}",
                email=credentials["email"],
                status_code=login.status_code,
                text=login.text,
            )
        )
    headers = {"Authorization": f"Bearer {login.json()['token']}"}
    for _index in range(count):
        item = {"product_id": random.randint(1, PRODUCTS), "qty": 1}
        client.send_request(
            "shop", "POST", "/api/cart/items", json=item, headers=headers, timeout=None
        )
        started_at = time.perf_counter()
        response = client.send_request("shop", "POST", "/api/orders", headers=headers, timeout=None)
        yield response.status_code, time.perf_counter() - started_at


def query_prometheus(client: StandClient, query: str) -> list[tuple[str, str]]:
    """Run an instant query. Return each series, as `name{labels}`, with its value."""
    response = client.send_request(
        "prometheus", "POST", "/api/v1/query", data={"query": query}, timeout=None
    )
    if response.is_error:
        is_json = response.headers.get("content-type") == "application/json"
        reason = response.json()["error"] if is_json else response.text
        raise StandError(_("Prometheus rejected the query: {reason}", reason=reason))
    data = response.json()["data"]
    if data["resultType"] == "matrix":
        raise StandError(_("the query returns a range vector: wrap it in rate() or increase()"))
    if data["resultType"] != "vector":
        return [("", data["result"][1])]
    return [(_format_series(series["metric"]), series["value"][1]) for series in data["result"]]


def _format_series(metric: dict[str, Any]) -> str:
    name = str(metric.get("__name__", ""))
    labels = ",".join(f'{key}="{value}"' for key, value in metric.items() if key != "__name__")
    return f"{name}{{{labels}}}" if labels else name
