"""Allocate TCP ports that stay the same for as long as they are free."""

import socket
from collections.abc import Callable, Iterable
from itertools import chain
from random import Random

from stand.classroom.model import Classroom
from stand.errors import StandError
from stand.folder import LOOPBACK, PORTS, Folder
from stand.i18n import _


def is_port_free(port: int) -> bool:
    # On macOS, a socket on one of these addresses does not prevent a bind to the other.
    for host in (LOOPBACK, "0.0.0.0"):
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind((host, port))
            except OSError:
                return False
    return True


class PortAllocator:
    def __init__(
        self,
        ports: range,
        reserved: Iterable[int],
        seed: str,
        is_free: Callable[[int], bool] = is_port_free,
    ) -> None:
        """`seed` selects the first candidate, so that stopped classes rarely share ports."""
        self._ports, self._reserved, self._is_free = ports, set(reserved), is_free
        offset = Random(seed).randrange(len(ports))
        self._candidates = chain(ports[offset:], ports[:offset])

    def allocate_port(self, previous_port: int = 0) -> int:
        """`previous_port`, which is one of `reserved`, if it is free; otherwise a new port."""
        if previous_port in self._ports and self._is_free(previous_port):
            return previous_port
        for port in self._candidates:
            if port not in self._reserved and self._is_free(port):
                return port
        raise StandError(
            _(
                "too few ports from {first} to {last} are free, and a team needs {count}: "
                "give a wider range with --ports",
                first=self._ports[0],
                last=self._ports[-1],
                count=len(PORTS),
            )
        )


def create_allocator(classroom: Classroom, instructor: Folder) -> PortAllocator:
    """It avoids the ports of stopped teams and of the instructor's own stand."""
    reserved = [port for team in classroom.teams for port in team.ports.values()]
    reserved += [classroom.scoreboard_port, *map(instructor.get_port, PORTS)]
    first, last = classroom.port_range
    return PortAllocator(range(first, last + 1), reserved, classroom.id)
