"""A PostgreSQL connection that returns text, as psql does, and receives a limited number of bytes.

It uses pg8000, in a thread. asyncpg buffers a row of any size, and it returns rows only through the
extended protocol, which a replication connection does not accept.
"""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Self, TypeVar

import pg8000.native

from stand.console.terminal.output_limit import OutputLimit
from stand.console.terminal.results import StatementError, StatementResult

# A replication connection runs a query as a replication command, such as BASE_BACKUP, if its
# first token is the name of one. After this comment, every query is SQL.
QUERY_PREFIX = "/* console */ "

T = TypeVar("T")


class _LimitedSocket(socket.socket):
    def __init__(self, connected: socket.socket) -> None:
        super().__init__(fileno=connected.detach())
        self._limit = OutputLimit()

    def recv_into(self, *arguments: Any, **options: Any) -> int:
        byte_count = super().recv_into(*arguments, **options)
        self._limit.count_bytes(byte_count)
        return byte_count


class _Driver(pg8000.native.Connection):  # type: ignore[misc]
    """Fills `result` as the response arrives, so that it keeps the rows before an error."""

    result: StatementResult

    def handle_BACKEND_KEY_DATA(self, data: bytes, context: Any) -> None:
        self.backend_pid = int.from_bytes(data[:4])

    def handle_READY_FOR_QUERY(self, data: bytes, context: Any) -> None:
        self.is_busy, self.is_in_transaction = False, data != b"I"

    def handle_ROW_DESCRIPTION(self, data: bytes, context: Any) -> None:
        super().handle_ROW_DESCRIPTION(data, context)
        self.result.columns = [column["name"] for column in context.columns]

    def handle_DATA_ROW(self, data: bytes, context: Any) -> None:
        super().handle_DATA_ROW(data, context)
        self.result.add_row(context.rows.pop())

    def handle_COPY_OUT_RESPONSE(self, data: bytes, context: Any) -> None:
        context.stream_write = lambda line: self.result.add_row([_decode_text(line).rstrip("\n")])

    def handle_COMMAND_COMPLETE(self, data: bytes, context: Any) -> None:
        self.result.status = _decode_text(data[:-1])

    def handle_NOTICE_RESPONSE(self, data: bytes, context: Any) -> None:
        super().handle_NOTICE_RESPONSE(data, context)
        if context.statement:  # not during the login
            notice = self.notices.pop()
            lines = (notice[b"S"] + b": " + notice[b"M"], notice.get(b"D"), notice.get(b"H"))
            self.result.notices.append(_decode_text(b"\n".join(filter(None, lines))))


class PostgresConnection:
    """Raises StatementError for a server's error, and OSError or EOFError on a disconnect."""

    def __init__(self, driver: _Driver, sock: socket.socket) -> None:
        self._driver, self._socket = driver, sock
        self.backend_pid = driver.backend_pid
        driver.pg_types.clear()  # no conversions: every value stays text

    @classmethod
    async def connect(cls, address: str, settings: dict[str, str], **login: str) -> Self:
        """`login` has arguments of pg8000's Connection, such as `user` and `replication`."""
        host, _separator, port = address.rpartition(":")
        sock = _LimitedSocket(await asyncio.to_thread(socket.create_connection, (host, int(port))))
        log_in = partial(_Driver, sock=sock, ssl_context=False, startup_params=settings, **login)
        try:
            return cls(await _call_driver(log_in), sock)
        except BaseException:
            _close_socket(sock)
            raise

    @property
    def is_in_transaction(self) -> bool:
        return self._driver.is_in_transaction

    @property
    def is_busy(self) -> bool:
        """Whether the server may still be executing a query."""
        return self._driver.is_busy

    async def execute_query(self, query: str, result: StatementResult) -> None:
        self._driver.result, self._driver.is_busy = result, True
        await _call_driver(partial(self._driver.run, QUERY_PREFIX + query))

    async def fetch_values(self, query: str) -> list[str]:
        """The first column of each row, without nulls."""
        await self.execute_query(query, result := StatementResult(query))
        return [row[0] for row in result.rows if row[0] is not None]

    def close(self) -> None:
        _close_socket(self._socket)


async def _call_driver(function: Callable[[], T]) -> T:
    try:
        return await asyncio.to_thread(function)
    except pg8000.native.DatabaseError as error:
        message, code, detail, hint = (error.args[0].get(key, "") for key in "MCDH")
        raise StatementError(message, code=code, detail=detail, hint=hint) from None
    except pg8000.native.InterfaceError:
        raise EOFError from None
    except (UnicodeError, LookupError, TypeError) as error:  # a script has set client_encoding
        raise StatementError(str(error)) from None


def _close_socket(sock: socket.socket) -> None:
    """`shutdown` also wakes a thread that waits for a response."""
    with suppress(OSError):
        sock.shutdown(socket.SHUT_RDWR)
    sock.close()


def _decode_text(data: bytes) -> str:
    return data.decode(errors="replace")
