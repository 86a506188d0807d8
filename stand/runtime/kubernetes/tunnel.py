"""Local ports that lead to the stand's Services.

`kubectl port-forward` connects to one pod, bypasses its Service, and ends with that pod. Here one
`kubectl exec` runs relay.py in a pod that no drill disturbs, and the relay opens each connection to
the Service as any client in the cluster does. When this process ends in any way, the relay reads
the end of its input and exits, and so does kubectl.
"""

import asyncio
import itertools
import subprocess
import tempfile
import threading
from collections.abc import Callable, Coroutine, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

from stand.client import UnreachableError
from stand.folder import LOOPBACK, PORTS, REPLICAS_NAME, Folder
from stand.i18n import _
from stand.runtime.kubernetes import relay
from stand.runtime.kubernetes.chart import read_chart_services
from stand.runtime.kubernetes.kubectl import TIMEOUT_SECONDS, Kubectl, get_last_line
from stand.runtime.kubernetes.relay import READY_LINE, Channel, FrameType, Link, reset_transport

Result = TypeVar("Result")

RELAY_SERVICES = ("console", "telemetry")  # the second is used while the first is stopped
LISTEN_BACKLOG = 4096  # a herd of buyers connects at once

_creation_lock = threading.Lock()


class Tunnel:
    """It has its own thread, so blocking code and any event loop can use its ports.

    A port accepts every connection, and resets one that the Service refuses.
    """

    def __init__(
        self,
        relay_commands: Sequence[list[str]],
        environ: Mapping[str, str],
        addresses: Mapping[str, str],
    ) -> None:
        """Uses the first of `relay_commands` that works. `addresses` are for the relay, by name."""
        self.failure_count = 0  # how often the relay has ended or has failed to start
        self._relay_commands, self._environ, self._addresses = relay_commands, environ, addresses
        self._servers: dict[tuple[str, int], asyncio.Server] = {}
        self._link_task: asyncio.Task[Link] | None = None
        self._background_tasks: set[asyncio.Task[None]] = set()
        self._channel_ids = itertools.count()
        self._lock = threading.Lock()
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="tunnel", daemon=True).start()

    def get_url(self, name: str, port: int = 0) -> str:
        """Listen on `port`, or on a free one, for connections to the address `name`."""
        with self._lock:
            if (name, port) not in self._servers:
                self._servers[name, port] = self._run_in_loop(self._start_server(name, port))
        return f"http://{LOOPBACK}:{self._servers[name, port].sockets[0].getsockname()[1]}"

    def _run_in_loop(self, coroutine: Coroutine[Any, Any, Result]) -> Result:
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def _start_task(self, coroutine: Coroutine[Any, Any, None]) -> None:
        task = self._loop.create_task(coroutine)
        self._background_tasks.add(task)
        task.add_done_callback(self._background_tasks.discard)

    async def _start_server(self, name: str, port: int) -> asyncio.Server:
        await self._get_link()
        accept = partial(_Acceptor, lambda client: self._start_task(self._relay(name, client)))
        return await self._loop.create_server(accept, LOOPBACK, port, backlog=LISTEN_BACKLOG)

    async def _relay(self, name: str, client: asyncio.Transport) -> None:
        try:
            address, link = self._addresses[name], await self._get_link()
        except (KeyError, UnreachableError):
            reset_transport(client)
            return
        channel_id = next(self._channel_ids)
        link.send_frame(channel_id, FrameType.OPEN, address.encode())
        channel = Channel(link, channel_id)
        client.set_protocol(channel)
        channel.connection_made(client)
        client.resume_reading()

    async def _get_link(self) -> Link:
        """Starts the relay if it is not running. Concurrent callers share one attempt."""
        self._link_task = self._link_task or self._loop.create_task(self._start_relay())
        return await self._link_task

    async def _start_relay(self) -> Link:
        causes = []
        for command in self._relay_commands:
            with tempfile.TemporaryFile() as error_file:
                process = subprocess.Popen(
                    command,
                    env=self._environ,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=error_file,
                    start_new_session=True,  # the cleanup after Ctrl-C needs the tunnel
                )
                assert process.stdin
                assert process.stdout
                link = await Link.connect_pipes(process.stdout, process.stdin)
                timer = self._loop.call_later(TIMEOUT_SECONDS, process.kill)
                is_ready = await link.reader.readline() == READY_LINE
                timer.cancel()
                if is_ready:
                    self._start_task(self._serve_link(link, process))
                    return link
                _stop_relay(link, process)
                error_file.seek(0)
                causes.append(get_last_line(error_file.read()))
        self._record_failure()
        raise UnreachableError(
            _(
                "cannot connect to the stand's Services through the console's pod ({cause}); "
                "see `stand status`",
                cause=causes[0],
            )
        )

    async def _serve_link(self, link: Link, process: "subprocess.Popen[bytes]") -> None:
        await link.receive_frames(may_connect=False)
        self._record_failure()
        _stop_relay(link, process)

    def _record_failure(self) -> None:
        self.failure_count += 1
        self._link_task = None


class _Acceptor(asyncio.Protocol):
    """Leaves a new connection's data unread until it has a channel."""

    def __init__(self, on_connection: Callable[[asyncio.Transport], None]) -> None:
        self._on_connection = on_connection

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        client = cast(asyncio.Transport, transport)
        client.pause_reading()
        self._on_connection(client)


def _stop_relay(link: Link, process: "subprocess.Popen[bytes]") -> None:
    link.writer.close()
    process.kill()
    process.wait()
    while link.channels:
        link.channels.popitem()[1].reset_connection()


def list_service_addresses() -> dict[str, str]:
    """The address in the cluster of each HTTP port of the chart, by its name in `PORTS`."""
    return {
        name: f"{port.service}:{port.container_port}"
        for name, port in PORTS.items()
        if port.service in read_chart_services() and not port.is_local_only
    } | {REPLICAS_NAME: f"{REPLICAS_NAME}:{PORTS['shop'].container_port}"}


def build_relay_command(python: str) -> list[str]:
    return [python, "-I", "-S", "-c", Path(relay.__file__).read_text(encoding="utf-8")]


def get_tunnel(folder: Folder) -> Tunnel:
    """The process's tunnel to the namespace. The relay starts with the first `get_url`."""
    with _creation_lock:
        return _create_tunnel(Kubectl.of(folder))


@cache
def _create_tunnel(kubectl: Kubectl) -> Tunnel:
    commands = [
        kubectl.build_command(
            *("exec", "--stdin", "--pod-running-timeout=1s", f"service/{service}", "--"),
            *build_relay_command("python"),
        )
        for service in RELAY_SERVICES
    ]
    return Tunnel(commands, kubectl.environ, list_service_addresses())
