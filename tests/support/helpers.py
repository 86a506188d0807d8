"""Helpers for the tests of the resilience patterns."""

import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import count

from tests.support import wait_until

STALLED_CAPACITY = 1e-12  # payments per second; no queued payment is ever served
ORDER_IDS = count(time.time_ns() // 1000)


class Clock:
    def __init__(self):
        self.now = 1_000_000.0

    def __call__(self):
        return self.now

    async def sleep(self, seconds):
        self.now += seconds


async def yield_to_event_loop(times):
    for _ in range(times):
        await asyncio.sleep(0)


def get_status_and_detail(response):
    return response.status_code, response.json().get("detail")


def run_concurrently(*calls):
    with ThreadPoolExecutor(len(calls)) as executor:
        return list(executor.map(lambda call: call(), calls))


def log_in_with_cart(stand, user_id=1):
    """A buyer with a product of their own in the cart, so that orders share no row lock."""
    buyer = stand.log_in_buyer(user_id)
    buyer.add_item(user_id).raise_for_status()
    return buyer


def submit_order(buyer, **request):
    return buyer.post("/api/orders", **request)


def count_payment_attempts(stand):
    return stand.get_counter_increase("shop_payment_requests_total")


def get_request_telemetry(stand, response):
    """The request's log line, and the names of its trace's spans and events."""
    [line] = wait_until(lambda: stand.get_logs(request_id=response.headers["x-request-id"]))
    root = f"{line['method']} {line['route']}"
    wait_until(lambda: stand.telemetry.get_spans(trace_id=line["trace_id"], name=root))
    spans = stand.telemetry.get_spans(trace_id=line["trace_id"], service="shop")
    events = [name for span in spans for name, _ in span.events]
    return line, [span.name for span in spans] + events


@contextmanager
def block_orders_at_payment(stand, *user_ids):
    """Yield futures of orders that each hold a connection and wait at payment until exit."""
    buyers = [log_in_with_cart(stand, user_id) for user_id in user_ids]
    stand.set_knobs(capacity=STALLED_CAPACITY, payment_timeout=60)
    with ThreadPoolExecutor(len(buyers)) as executor:
        try:
            orders = [executor.submit(submit_order, buyer) for buyer in buyers]
            wait_until(lambda: stand.get_metric("payment_queue_depth", "payment") == len(buyers))
            yield orders
        finally:
            stand.set_knobs(capacity=0)


@contextmanager
def waiting_caller(stand):
    """Send POST /pay, yield the socket, and disconnect on exit."""
    with closing(HTTPConnection(stand.folder.get_address("payment"))) as caller:
        body = json.dumps({"order_id": next(ORDER_IDS), "amount": 1})
        caller.request("POST", "/pay", body, {"Content-Type": "application/json"})
        yield caller.sock
