"""The tunnel with its real relay. A local process stands in for `kubectl exec`."""

import asyncio
import os
import socket
import subprocess
import sys
from random import Random

import aiohttp
import psutil
import pytest
from aiohttp import web

from stand.client import UnreachableError
from stand.load.shortfalls import ShortfallMonitor
from stand.load.tunnel import create_middleware
from stand.load.visit import RequestNotSentError
from stand.runtime.kubernetes.tunnel import Tunnel, build_relay_command
from stand.runtime.processes import has_exited
from tests.support.waiting import wait_until

RELAY_COMMAND = build_relay_command(sys.executable)
FAILING_COMMAND = ["sh", "-c", "echo no such pod >&2"]


def list_relays(parent):
    children = [child for child in parent.children() if not has_exited(child)]
    return [child for child in children if child.cmdline()[1:] == RELAY_COMMAND[1:]]


@pytest.fixture(autouse=True)
def _stop_relays():
    yield
    for relay in list_relays(psutil.Process()):
        relay.kill()


@pytest.fixture
async def server():
    async def echo_body(request):
        return web.Response(body=await request.read())

    async def wait_for_disconnect(_request):
        events["hanging"].set()
        try:
            await asyncio.Event().wait()
        finally:
            events["disconnected"].set()

    async def drop_first_request(request):
        if not events["dropped"].is_set():
            events["dropped"].set()
            request.transport.abort()
        return web.Response()

    events = {name: asyncio.Event() for name in ("hanging", "disconnected", "dropped")}
    application = web.Application(client_max_size=2**23)
    application.router.add_post("/echo", echo_body)
    application.router.add_get("/hang", wait_for_disconnect)
    application.router.add_get("/drop", drop_first_request)
    runner = web.AppRunner(application, handler_cancellation=True)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    yield events | {"address": f"127.0.0.1:{runner.addresses[0][1]}"}
    await runner.cleanup()


def create_tunnel(address, commands=(RELAY_COMMAND,)):
    return Tunnel(commands, os.environ, {"shop": address})


async def send_body(session, url, body):
    async with session.post(f"{url}/echo", data=body) as response:
        return await response.read()


async def test_concurrent_connections_keep_their_own_data(server):
    url, random = create_tunnel(server["address"]).get_url("shop"), Random(1)
    bodies = [random.randbytes(size) for size in (0, 900_000, *range(1, 100_000, 500))]
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        assert await asyncio.gather(*(send_body(session, url, body) for body in bodies)) == bodies


async def test_the_server_sees_a_client_disconnect(server):
    url = create_tunnel(server["address"]).get_url("shop")
    async with aiohttp.ClientSession() as session:
        request = asyncio.ensure_future(session.get(f"{url}/hang"))
        await server["hanging"].wait()
        request.cancel()
        assert await asyncio.wait_for(server["disconnected"].wait(), 30)


@pytest.mark.parametrize("name", ["shop", "not_in_the_chart"])
async def test_a_refused_get_is_one_failed_attempt(name):
    attempts, monitor = [], ShortfallMonitor()

    async def count_attempt(request, send_request):
        attempts.append(request)
        return await send_request(request)

    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        tunnel = create_tunnel(f"127.0.0.1:{closed_port.getsockname()[1]}")
        middlewares = [count_attempt, create_middleware(tunnel, monitor)]
        async with aiohttp.ClientSession(middlewares=middlewares) as session:
            with pytest.raises(aiohttp.ClientConnectionError):
                await session.get(tunnel.get_url(name))
    assert len(attempts) == 1
    assert monitor.is_complete


async def test_a_get_that_the_server_drops_is_retried_as_without_the_tunnel(server):
    tunnel = create_tunnel(server["address"])
    middlewares = [create_middleware(tunnel, ShortfallMonitor())]
    async with aiohttp.ClientSession(middlewares=middlewares) as session:
        response = await session.get(f"{tunnel.get_url('shop')}/drop")
    assert server["dropped"].is_set()
    assert response.status == 200


async def test_a_lost_relay_is_not_a_failure_of_the_shop_and_is_replaced(server):
    tunnel, monitor = create_tunnel(server["address"]), ShortfallMonitor()
    url = tunnel.get_url("shop")
    async with aiohttp.ClientSession(middlewares=[create_middleware(tunnel, monitor)]) as session:
        request = asyncio.ensure_future(session.get(f"{url}/hang"))
        await server["hanging"].wait()
        (relay,) = list_relays(psutil.Process())
        relay.kill()
        with pytest.raises(RequestNotSentError):
            await request
        assert not monitor.is_complete
        assert await send_body(session, url, b"again") == b"again"


async def test_the_second_pod_relays_if_the_first_cannot(server):
    url = create_tunnel(server["address"], [FAILING_COMMAND, RELAY_COMMAND]).get_url("shop")
    async with aiohttp.ClientSession() as session:
        assert await send_body(session, url, b"text") == b"text"


def test_a_relay_that_cannot_start_reports_the_cause():
    with pytest.raises(UnreachableError, match="no such pod"):
        create_tunnel("unused:1", [FAILING_COMMAND]).get_url("shop")


def test_the_relay_exits_when_the_command_is_killed():
    script = (
        "import sys; from stand.runtime.kubernetes.tunnel import *\n"
        "print(Tunnel([build_relay_command(sys.executable)], {}, {}).get_url('shop')); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-u", "-c", script], **pipes) as command:
        command.stdout.readline()
        (relay,) = list_relays(psutil.Process(command.pid))
        command.kill()
    assert wait_until(lambda: has_exited(relay))
