"""Reserve TCP ports for a test, so that parallel tests do not collide."""

import random
import socket
from contextlib import ExitStack, contextmanager

# Below the ephemeral range, so that no outgoing connection takes a port while its service is down.
BLOCK_SIZE = 25
FIRST_PORTS = range(10_000, 15_000, BLOCK_SIZE)


def _listen(port):
    listener = socket.socket()
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(("127.0.0.1", port))
        listener.listen()
    except OSError:
        listener.close()
        raise
    return listener


@contextmanager
def reserve_ports(block_count=1):
    """Yield the free ports of adjacent blocks. A listener on a block's first port locks it."""
    candidates = FIRST_PORTS[: len(FIRST_PORTS) - block_count + 1]
    for first in random.SystemRandom().sample(candidates, len(candidates)):
        all_ports = range(first, first + BLOCK_SIZE * block_count)
        lock_ports = all_ports[::BLOCK_SIZE]
        ports = [port for port in all_ports if port not in lock_ports]
        with ExitStack() as listeners:
            try:
                for port in lock_ports:
                    listeners.enter_context(_listen(port))
                for port in ports:
                    _listen(port).close()
            except OSError:
                continue
            yield ports
            return
    raise RuntimeError(f"no block of {BLOCK_SIZE} ports is free in {FIRST_PORTS}")
