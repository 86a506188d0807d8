"""Compare the totals that buyers were given with the prices in the database."""

from collections.abc import Iterable

from stand.client import StandClient
from stand.load.visit import RequestResult

MAX_ORDER_COUNT = 50
HALF_CENT = 0.005


async def count_wrong_totals(client: StandClient, results: Iterable[RequestResult]) -> int:
    """Covers the first MAX_ORDER_COUNT accepted orders of `results`."""
    orders = [result.body for result in results if result.route == "order" and result.ok]
    orders = [order for order in orders if order][:MAX_ORDER_COUNT]
    product_ids = list({item["product_id"] for order in orders for item in order["items"]})
    prices = {}
    for product_id in product_ids:  # in sequence: a burst would be load of its own
        path = f"/admin/lab/price?product_id={product_id}"
        prices[product_id] = (await client.request_json("shop", "GET", path))["price"]
    return sum(
        abs(order["total"] - sum(prices[i["product_id"]] * i["qty"] for i in order["items"]))
        > HALF_CENT
        for order in orders
    )
