"""A worker process of the shop. The master starts it with a version and its sockets.

Closing an idle keep-alive connection races with the client's next request, which is then lost. So
a retiring worker closes none: it passes their descriptors to a stable worker, which adopts them.
"""

import asyncio
import os
import signal
import socket
import sys
from contextlib import suppress

import psutil
import uvicorn

from servicekit.background import run_background_tasks, run_periodically
from servicekit.http.limits import BoundedHeadProtocol
from servicekit.http.server import get_uvicorn_options
from servicekit.telemetry.logs import log
from shop.rollout.catalog import ReleaseError
from shop.rollout.overlay import install_release
from shop.rollout.state import BASE_VERSION, get_running_version
from shop.rollout.workers import DRAINING, READY, RETIRE

VERSION_HEADER = "X-Shop-Version"
HANDOVER_INTERVAL_SECONDS = 0.02
# The container's `mem_limit`. The local runner has no limit, and a release may leak.
MEMORY_LIMIT_BYTES = 512 * 2**20
MEMORY_CHECK_SECONDS = 5


class WorkerServer(uvicorn.Server):
    def __init__(
        self,
        config: uvicorn.Config,
        control: socket.socket,
        handover_writer: socket.socket,
        handover_reader: socket.socket | None,
    ) -> None:
        """A canary has no `handover_reader`: it must get only the gateway's share."""
        super().__init__(config)
        self._control = control
        self._handover_writer, self._handover_reader = handover_writer, handover_reader
        self._adoptions: set[asyncio.Task[object]] = set()

    async def main_loop(self) -> None:
        coroutines = [self._follow_master()]
        if get_running_version() != BASE_VERSION:
            coroutines.append(run_periodically(MEMORY_CHECK_SECONDS, _enforce_memory_limit))
        async with run_background_tasks(*coroutines):
            await super().main_loop()

    async def _follow_master(self) -> None:
        loop = asyncio.get_running_loop()
        if reader := self._handover_reader:
            loop.add_reader(reader, self._adopt_connection, reader)
        with suppress(ConnectionError):
            self._control.send(READY)
            if await loop.sock_recv(self._control, 1) == RETIRE:
                if reader:
                    loop.remove_reader(reader)
                return await self._drain_connections()
        signal.raise_signal(
            signal.SIGKILL
        )  # the master was killed, and its successor needs the port

    async def _drain_connections(self) -> None:
        for server in self.servers:
            server.close()
        await asyncio.sleep(HANDOVER_INTERVAL_SECONDS)  # for connections that were just accepted
        while not self._hand_over_connections() or self._adoptions:
            await asyncio.sleep(HANDOVER_INTERVAL_SECONDS)
        self._control.send(DRAINING)
        while self.server_state.connections or self.server_state.tasks:
            await asyncio.sleep(HANDOVER_INTERVAL_SECONDS)
            self._hand_over_connections()
        self.should_exit = True

    def _hand_over_connections(self) -> bool:
        """Pass on the idle connections. Return False if the channel was too full for all."""
        for connection in list(self.server_state.connections):
            assert isinstance(connection, BoundedHeadProtocol)
            if not connection.is_idle:
                connection.retire(within=0)  # its response will have `Connection: close`
                continue
            descriptor = connection.transport.get_extra_info("socket").fileno()
            try:
                socket.send_fds(self._handover_writer, [b"."], [descriptor])
            except OSError:
                return False
            connection.transport.abort()  # closes only this process's descriptor
        return True

    def _adopt_connection(self, reader: socket.socket) -> None:
        def create_protocol() -> asyncio.Protocol:
            return BoundedHeadProtocol(self.config, self.server_state, self.lifespan.state)

        loop = asyncio.get_running_loop()
        with suppress(BlockingIOError):  # another worker was first
            for descriptor in socket.recv_fds(reader, 1, 1)[1]:
                connection = socket.socket(fileno=descriptor)
                task = loop.create_task(loop.connect_accepted_socket(create_protocol, connection))
                self._adoptions.add(task)
                task.add_done_callback(self._adoptions.discard)


def _enforce_memory_limit() -> None:
    if (resident_bytes := psutil.Process().memory_info().rss) > MEMORY_LIMIT_BYTES:
        log.error("out of memory", resident_bytes=resident_bytes, limit_bytes=MEMORY_LIMIT_BYTES)
        signal.raise_signal(signal.SIGKILL)


def run_worker(track: str, *descriptors: str) -> None:
    sockets = [socket.socket(fileno=int(descriptor)) for descriptor in descriptors]
    for each in sockets:
        each.setblocking(False)
        os.set_inheritable(each.fileno(), False)
    listener, control, handover_writer, handover_reader = sockets
    version = get_running_version()
    try:
        install_release(version)
    except ReleaseError as error:
        log.error("cannot load the release", error=str(error))
        sys.exit(1)
    config = uvicorn.Config(
        "shop.app:create_app", headers=[(VERSION_HEADER, version)], **get_uvicorn_options()
    )
    reader = handover_reader if track == "stable" else None
    with suppress(KeyboardInterrupt):
        WorkerServer(config, control, handover_writer, reader).run([listener])


if __name__ == "__main__":
    run_worker(*sys.argv[1:])
