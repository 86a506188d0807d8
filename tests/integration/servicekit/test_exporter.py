"""A back end that is slow or absent costs some telemetry and nothing else."""

import asyncio
import socket
import threading

import pytest
import uvloop
from aiohttp import web
from prometheus_client import REGISTRY

from servicekit.http.client import create_http_client
from servicekit.telemetry.exporter import BACKLOG_BYTES, BATCH_ITEMS, BatchExporter
from tests.support import wait_until


def test_requests_do_not_wait_for_a_stalled_backend_and_delivery_resumes(stand, monkeypatch):
    handler, stalled_paths, resumed = stand.telemetry.RequestHandlerClass, set(), threading.Event()
    handle_post = handler.do_POST

    def stall_request(request):
        stalled_paths.add(request.path)
        resumed.wait(60)
        handle_post(request)

    monkeypatch.setattr(handler, "do_POST", stall_request)
    stand.shop.get("/api/products/1")
    wait_until(lambda: len(stalled_paths) == 2)
    # Over two batches of spans, so a full batch would have to wait if anything did.
    assert {stand.shop.get("/api/products/2").status_code for _ in range(200)} == {200}
    assert not stand.telemetry.get_spans(name="GET /api/categories")

    stand.shop.get("/api/categories")
    resumed.set()
    wait_until(lambda: stand.telemetry.get_spans(name="GET /api/categories"))
    wait_until(lambda: any("/api/categories" in line for line in stand.telemetry.get_log_lines()))
    assert stand.get_counter_increase("telemetry_dropped_total") == 0


class Backend:
    """An HTTP server that responds with `status` and keeps the bodies that it accepted."""

    async def __aenter__(self):
        self.status, self.bodies = 204, []
        self._runner = web.ServerRunner(web.Server(self._handle_request))
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.port = self._runner.addresses[0][1]
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def _handle_request(self, request):
        body = await request.read()
        if self.status == 204:
            self.bodies.append(body)
        return web.Response(status=self.status)


@pytest.fixture
async def setup(request):
    async with Backend() as primary, Backend() as fallback, create_http_client() as client:
        exporter = BatchExporter(request.node.name, primary.url, fallback.url, "a/b", b"".join)

        def get_count(outcome):
            labels = {"signal": request.node.name}
            return REGISTRY.get_sample_value(f"telemetry_{outcome}_total", labels)

        yield exporter, client, primary, fallback, get_count


async def test_a_long_outage_drops_the_oldest_batches_and_counts_them(setup):
    exporter, client, primary, _, get_count = setup
    items = [b"%01000d" % number for number in range(40 * BATCH_ITEMS)]
    primary.status = 503
    for number, item in enumerate(items):
        exporter.add_item(item)
        if number % (5 * BATCH_ITEMS) == 0:
            assert not await exporter.flush_to_primary(client)
    primary.status = 204
    assert await exporter.flush_to_primary(client)

    delivered = b"".join(primary.bodies)
    assert BACKLOG_BYTES * 0.9 < len(delivered) <= BACKLOG_BYTES
    assert b"".join(items).endswith(delivered)
    assert get_count("sent") == len(delivered) / 1000
    assert get_count("dropped") == len(items) - len(delivered) / 1000


async def test_a_rejected_batch_does_not_block_the_next(setup):
    exporter, client, primary, _, get_count = setup
    for primary.status, item in ((400, b"bad"), (204, b"good")):
        exporter.add_item(item)
        assert await exporter.flush_to_primary(client)
    assert (primary.bodies, get_count("dropped")) == ([b"good"], 1)


async def test_the_fallback_gets_one_copy_and_the_primary_still_gets_everything(setup):
    exporter, client, primary, fallback, get_count = setup
    for primary.status, item in ((204, b"before"), (503, b"a"), (503, b"b"), (204, b"after")):
        exporter.add_item(item)
        await exporter.flush_to_primary(client)
        await exporter.flush_to_fallback(client)
    assert primary.bodies == [b"before", b"a", b"b", b"after"]
    assert fallback.bodies == [b"a", b"b"]
    assert (get_count("sent"), get_count("dropped")) == (4, 0)


async def test_a_batch_that_reached_the_fallback_is_not_counted_as_dropped(setup):
    exporter, client, primary, fallback, get_count = setup
    primary.status = 503
    for _ in range(6):
        exporter.add_item(b"x" * (BACKLOG_BYTES // 5))
        await exporter.flush_to_primary(client)
        await exporter.flush_to_fallback(client)
    assert (len(fallback.bodies), get_count("sent"), get_count("dropped")) == (6, 6, 0)


def test_stalled_lookups_of_absent_backends_delay_no_other_lookup(monkeypatch):
    stalled_hosts, released, real_lookup = set(), threading.Event(), socket.getaddrinfo

    def look_up_host(host, *arguments):
        if host == "payment":
            return real_lookup("127.0.0.1", *arguments)
        stalled_hosts.add(host)
        released.wait(60)
        raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")

    async def call_services():
        async with Backend() as payment, create_http_client() as client:
            exporters = [
                BatchExporter(host, f"http://{host}", "", "a/b", b"".join)
                for host in ("loki", "tempo")
            ]
            for exporter in exporters:
                exporter.add_item(b"item")
            flushes = asyncio.gather(*(each.flush_to_primary(client) for each in exporters))
            # The mock sees both lookups only if they bypass libuv, whose slots the drivers use.
            await asyncio.to_thread(wait_until, lambda: len(stalled_hosts) == 2)
            response = await client.get(f"http://payment:{payment.port}")
            assert (response.status_code, flushes.done()) == (204, False)
            released.set()
            assert await flushes == [False, False]

    monkeypatch.setattr(socket, "getaddrinfo", look_up_host)
    try:
        uvloop.run(call_services())
    finally:
        released.set()
