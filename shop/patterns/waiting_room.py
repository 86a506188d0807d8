"""Waiting room.

Problem: a sale brings all buyers at once, and random shedding lets none of them finish a purchase.

Rule: a new client receives the next ticket number. The number being served advances by `rate` each
second, up to one second's worth beyond the last ticket. A client whose number has been reached is
admitted, and stays admitted while it is active. The ticket arithmetic is in waiting_room.lua. If
the ticket storage fails, admit every client (fail open).

Signals: 503 `waiting room` with a `position`; `shop_waiting_room_line` grows while the admitted
rate is constant; log field `waiting_room`.
"""

from typing import Protocol

from servicekit.errors import ServiceError
from shop.domain.errors import StorageError

TICKET_TTL_SECONDS = 300  # a ticket expires after this long without a request


class WaitingRoomError(ServiceError):
    detail = "waiting room"


class TicketQueue(Protocol):
    async def get_position(self, client_key: str, rate: float) -> int:
        """Issue a ticket if the client has none, and return its position; 0 means admitted."""

    async def get_length(self, rate: float) -> int: ...


class WaitingRoomHooks(Protocol):
    def on_admitted(self) -> None: ...
    def on_waiting(self, position: int) -> None: ...
    def on_failed_open(self) -> None: ...
    def on_length_measured(self, length: int) -> None: ...


class WaitingRoom:
    def __init__(self, queue: TicketQueue, hooks: WaitingRoomHooks) -> None:
        self._queue = queue
        self._hooks = hooks
        self._recently_admitted: set[str] = set()  # avoids a storage call for most requests

    async def admit_client(self, client_key: str, rate: float) -> None:
        """Raise WaitingRoomError if the client must wait."""
        if client_key not in self._recently_admitted:
            try:
                position = await self._queue.get_position(client_key, rate)
            except StorageError:
                self._hooks.on_failed_open()
                return
            if position:
                self._hooks.on_waiting(position)
                raise WaitingRoomError(retry_after=position / rate, position=position)
            self._recently_admitted.add(client_key)
        self._hooks.on_admitted()

    async def refresh_state(self, rate: float) -> None:
        """Call once a second, so that active clients renew their tickets. `rate` 0 means off."""
        self._recently_admitted.clear()
        self._hooks.on_length_measured(await self._queue.get_length(rate) if rate else 0)
