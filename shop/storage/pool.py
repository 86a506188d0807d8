"""A connection pool that can be resized while in use and reports its waiters.

asyncpg's own pool can do neither, and the lessons are about both.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Generic, Protocol, TypeVar


class PooledConnection(Protocol):
    def is_closed(self) -> bool: ...
    def terminate(self) -> None: ...


ConnectionT = TypeVar("ConnectionT", bound=PooledConnection)


class ConnectionPool(Generic[ConnectionT]):
    def __init__(
        self,
        open_connection: Callable[[], Awaitable[ConnectionT]],
        max_size: int,
        on_change: Callable[[], None] = lambda: None,
    ) -> None:
        """`on_change` is called whenever one of the counts may have changed."""
        self._open_connection = open_connection
        self._max_size = max_size
        self._on_change = on_change
        self._idle_connections: list[ConnectionT] = []
        self._waiters: deque[asyncio.Future[None]] = deque()
        # _checked_out_count <= _reserved_count: a slot is reserved before its connection opens.
        self._reserved_count = 0
        self._checked_out_count = 0

    @property
    def open_count(self) -> int:
        return self._checked_out_count + len(self._idle_connections)

    @property
    def idle_count(self) -> int:
        return len(self._idle_connections)

    @property
    def waiter_count(self) -> int:
        return len(self._waiters)

    @property
    def is_exhausted(self) -> bool:
        return self._reserved_count >= self._max_size

    async def acquire_connection(self, timeout_seconds: float) -> ConnectionT:
        """Return a connection, serving waiters in FIFO order, or raise TimeoutError."""
        if not self.is_exhausted and (connection := self._pop_idle_connection()):
            self._reserved_count += 1
            self._checked_out_count += 1
            self._on_change()
            return connection
        async with asyncio.timeout(timeout_seconds):
            await self._acquire_slot()
            try:
                connection = self._pop_idle_connection() or await self._open_connection()
                self._checked_out_count += 1
                return connection
            except BaseException:
                self._reserved_count -= 1
                raise
            finally:
                self._rebalance_slots()

    def release_connection(self, connection: ConnectionT, *, is_reusable: bool = True) -> None:
        """Free the connection's slot. Without `is_reusable`, the caller closes the connection."""
        self._reserved_count -= 1
        self._checked_out_count -= 1
        if is_reusable and not connection.is_closed():
            self._idle_connections.append(connection)
        self._rebalance_slots()

    def set_max_size(self, max_size: int) -> None:
        """Shrinking interrupts no query: connections above `max_size` close when released."""
        self._max_size = max_size
        self._rebalance_slots()

    async def ensure_min_size(self, min_size: int, timeout_seconds: float) -> None:
        self._idle_connections = [
            connection for connection in self._idle_connections if not connection.is_closed()
        ]
        try:
            while self._reserved_count + self.idle_count < min(min_size, self._max_size):
                async with asyncio.timeout(timeout_seconds):
                    connection = await self._open_connection()
                self._idle_connections.append(connection)
        finally:
            self._rebalance_slots()

    def close_idle_connections(self) -> None:
        while self._idle_connections:
            self._idle_connections.pop().terminate()
        self._on_change()

    def _pop_idle_connection(self) -> ConnectionT | None:
        while self._idle_connections:
            # A server that restarted has closed its connections.
            if not (connection := self._idle_connections.pop()).is_closed():
                return connection
        return None

    async def _acquire_slot(self) -> None:
        if not self.is_exhausted:
            self._reserved_count += 1
            return
        waiter = asyncio.get_running_loop().create_future()
        self._waiters.append(waiter)
        self._on_change()
        try:
            await waiter
        except BaseException:
            if not waiter.cancelled():
                self._reserved_count -= 1  # the slot was granted just before the cancellation
            elif waiter in self._waiters:
                self._waiters.remove(waiter)
            self._rebalance_slots()
            raise

    def _rebalance_slots(self) -> None:
        """Grant free slots to waiters, and close idle connections above the maximum size."""
        while self._waiters and not self.is_exhausted:
            if not (waiter := self._waiters.popleft()).done():
                self._reserved_count += 1
                waiter.set_result(None)
        while self._idle_connections and self.open_count > self._max_size:
            self._idle_connections.pop(0).terminate()
        self._on_change()
