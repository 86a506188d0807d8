"""Carry many TCP connections over one pair of pipes.

Both ends of the tunnel use `Link`. A pod runs this file's text with `python -c`, so it imports
only the standard library, and the image's version does not matter.
"""

import asyncio
import socket
import struct
import sys
from contextlib import suppress
from enum import IntEnum
from typing import IO, Self, cast

HEADER = struct.Struct("!IBI")  # channel ID, frame type, payload length
READY_LINE = b"ready\n"
ZERO_LINGER = struct.pack("ii", 1, 0)  # makes close() send a reset
# A connection that was routed to a pod just as it was deleted gets no response, even after the
# Service has a new pod. This timeout allows two retransmissions.
CONNECT_TIMEOUT_SECONDS = 4


class FrameType(IntEnum):
    OPEN = 0  # the payload is `host:port`
    DATA = 1
    CLOSE = 2
    REFUSED = 3  # the connection that OPEN requested could not be established


class Channel(asyncio.Protocol):
    """One end of a relayed connection."""

    def __init__(self, link: "Link", channel_id: int) -> None:
        self._link, self._id = link, channel_id
        self._transport: asyncio.Transport | None = None
        self._early_data = bytearray()  # received while connecting
        self.connect_task: asyncio.Task[None] | None = None
        link.channels[channel_id] = self

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.write(bytes(self._early_data))

    def data_received(self, data: bytes) -> None:
        self._link.send_frame(self._id, FrameType.DATA, data)

    def connection_lost(self, _error: Exception | None) -> None:
        if self._link.channels.pop(self._id, None):
            self._link.send_frame(self._id, FrameType.CLOSE)

    def write_data(self, data: bytes) -> None:
        if self._transport:
            self._transport.write(data)
        else:
            self._early_data += data

    def close_connection(self) -> None:
        """Not `close()`, which sends a reset if there is unread data. A reset means REFUSED."""
        if self._transport:
            with suppress(OSError):  # the peer has disconnected
                self._transport.write_eof()
        elif self.connect_task:
            self.connect_task.cancel()

    def reset_connection(self) -> None:
        if self._transport and not self._transport.is_closing():
            reset_transport(self._transport)


class Link:
    """One end of the pipes."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.WriteTransport) -> None:
        self.reader, self.writer = reader, writer
        self.channels: dict[int, Channel] = {}
        self._ip_addresses: dict[str, str] = {}  # a Service keeps its address

    @classmethod
    async def connect_pipes(cls, input_pipe: IO[bytes], output_pipe: IO[bytes]) -> Self:
        loop, reader = asyncio.get_running_loop(), asyncio.StreamReader()
        await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), input_pipe)
        writer, _protocol = await loop.connect_write_pipe(asyncio.Protocol, output_pipe)
        return cls(reader, writer)

    def send_frame(self, channel_id: int, frame_type: FrameType, payload: bytes = b"") -> None:
        if not self.writer.is_closing():
            self.writer.write(HEADER.pack(channel_id, frame_type, len(payload)) + payload)

    async def receive_frames(self, *, may_connect: bool) -> None:
        """Returns when the input pipe is closed. Only the pod's end may open connections."""
        with suppress(asyncio.IncompleteReadError):
            while True:
                header = await self.reader.readexactly(HEADER.size)
                channel_id, frame_type, length = HEADER.unpack(header)
                payload = await self.reader.readexactly(length)
                if frame_type == FrameType.OPEN and may_connect:
                    channel = Channel(self, channel_id)
                    connect = self._connect_channel(channel, channel_id, payload.decode())
                    channel.connect_task = asyncio.create_task(connect)
                elif channel_id not in self.channels:
                    continue  # this end has closed it
                elif frame_type == FrameType.DATA:
                    self.channels[channel_id].write_data(payload)
                elif frame_type == FrameType.CLOSE:
                    self.channels.pop(channel_id).close_connection()
                else:
                    self.channels.pop(channel_id).reset_connection()

    async def _connect_channel(self, channel: Channel, channel_id: int, address: str) -> None:
        host, _separator, port = address.rpartition(":")
        loop = asyncio.get_running_loop()
        try:
            if host not in self._ip_addresses:
                records = await loop.getaddrinfo(host, None, type=socket.SOCK_STREAM)
                self._ip_addresses[host] = str(records[0][4][0])
            async with asyncio.timeout(CONNECT_TIMEOUT_SECONDS):
                await loop.create_connection(lambda: channel, self._ip_addresses[host], int(port))
        except OSError:
            self._ip_addresses.pop(host, None)
            self.channels.pop(channel_id, None)
            self.send_frame(channel_id, FrameType.REFUSED)


def reset_transport(transport: asyncio.Transport) -> None:
    transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, ZERO_LINGER)
    transport.abort()


async def serve_standard_streams() -> None:
    link = await Link.connect_pipes(sys.stdin.buffer, sys.stdout.buffer)
    link.writer.write(READY_LINE)
    await link.receive_frames(may_connect=True)


if __name__ == "__main__":
    asyncio.run(serve_standard_streams())
