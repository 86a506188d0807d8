"""What is shared between workers, and what is not."""

from contextlib import ExitStack
from functools import partial

import httpx
import psutil

from tests.support import wait_until
from tests.support.helpers import get_status_and_detail, log_in_with_cart, run_concurrently

PRODUCT_PATH = "/api/products/1"


def get_worker_pid(stand, response):
    port = response.extensions["network_stream"].get_extra_info("client_addr")[1]
    for worker in psutil.Process(stand.runtime.supervisor.get_pids()["shop"]).children():
        if any(
            entry.raddr and entry.raddr.port == port for entry in worker.net_connections("tcp4")
        ):
            return worker.pid
    raise AssertionError("no worker has this connection")


def connect_to_each_worker(stand, cleanup):
    """Clients that each keep their one connection open."""
    clients, limits = {}, httpx.Limits(keepalive_expiry=None)

    def connect_once_more():
        client = httpx.Client(
            base_url=stand.get_url("shop"), limits=limits, timeout=60, verify=False
        )
        cleanup.enter_context(client)
        clients[get_worker_pid(stand, client.get("/healthz"))] = client
        return len(clients) == 2

    wait_until(connect_once_more, seconds=60, pause=0.2)
    return list(clients.values())


def test_limits_and_knobs_are_shared_and_each_worker_has_its_own_breaker(start_stand):
    stand = start_stand(WEB_CONCURRENCY=2)
    stand.start_recording()
    with ExitStack() as cleanup:
        workers = connect_to_each_worker(stand, cleanup)

        def change_knobs(**knobs):
            workers[0].post("/admin/config", json=knobs).raise_for_status()
            [(key, value), *_] = knobs.items()
            # Unlike /admin/config, /metrics shows what a worker has picked up by itself.
            sample = f'knob_value{{key="{key}"}} {float(value)}'
            wait_until(lambda: sample in workers[1].get("/metrics").text)

        def get_auth_headers(user_id):
            return {"Authorization": f"Bearer {stand.log_in_buyer(user_id).token}"}

        def get_statuses(worker, headers):
            return [worker.get(PRODUCT_PATH, headers=headers).status_code for _ in range(10)]

        change_knobs(rate_limit=0.001, rate_limit_burst=7)
        first, second = run_concurrently(
            *(partial(get_statuses, worker, get_auth_headers(1)) for worker in workers)
        )
        assert (first + second).count(200) == 7
        assert stand.get_counter_increase("shop_rate_limit_total", result="limited") == 13

        change_knobs(waiting_room_rate=0.001, rate_limit=0)
        responses = [
            workers[number % 2].get(PRODUCT_PATH, headers=get_auth_headers(number))
            for number in (2, 3, 4)
        ]
        assert [response.json().get("position") for response in responses] == [None, 1, 2]
        assert workers[1].get(PRODUCT_PATH, headers=get_auth_headers(2)).status_code == 200

        change_knobs(breaker_enabled=1, breaker_min_calls=1, waiting_room_rate=0)
        change_knobs(breaker_open_seconds=600)
        log_in_with_cart(stand, 5)
        order = [
            partial(worker.post, "/api/orders", headers=get_auth_headers(5)) for worker in workers
        ]
        stand.set_knobs(fail_rate=1)
        assert get_status_and_detail(order[0]()) == (503, "circuit open")
        stand.set_knobs(fail_rate=0)
        assert order[1]().status_code == 201
        workers[1].post("/admin/breaker/reset").raise_for_status()
        wait_until(lambda: stand.get_metric("shop_breaker_state") == 0)
