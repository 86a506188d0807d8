"""The master's handle on a worker process, and the one-byte messages that the two exchange."""

import math
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from typing import Literal

from shop.rollout.state import MASTER_PID_VARIABLE, VERSION_VARIABLE

READY = b"R"  # worker: it accepts connections
RETIRE = b"Q"  # master: stop accepting, finish the requests in flight, and exit
DRAINING = b"D"  # worker: it will get no new request

START_TIMEOUT_SECONDS = 90
# Above the longest order at default settings: a wait for the pool, and 4 attempts of 10 s.
DRAIN_TIMEOUT_SECONDS = 60

Track = Literal["stable", "canary"]
Phase = Literal["starting", "serving", "retiring", "draining"]


class Worker:
    def __init__(
        self,
        track: Track,
        version: str,
        listener: socket.socket,
        handover: tuple[socket.socket, socket.socket],
    ) -> None:
        self.track, self.version = track, version
        self.phase: Phase = "starting"
        self.deadline = time.monotonic() + START_TIMEOUT_SECONDS
        self._control, worker_control = socket.socketpair()
        self._control.setblocking(False)
        environment = os.environ | {
            VERSION_VARIABLE: version,
            MASTER_PID_VARIABLE: str(os.getpid()),
        }
        if track == "canary":  # Prometheus compares it with the others, so it shares no metrics
            environment.pop("PROMETHEUS_MULTIPROC_DIR", None)
        with worker_control:
            descriptors = [each.fileno() for each in (listener, worker_control, *handover)]
            self.process = subprocess.Popen(
                [sys.executable, "-m", "shop.rollout.server", track, *map(str, descriptors)],
                env=environment,
                pass_fds=descriptors,
            )

    @property
    def is_active(self) -> bool:
        return self.phase in ("starting", "serving")

    def fileno(self) -> int:
        """For `select`: readable when the worker has sent a message or has exited."""
        return self._control.fileno()

    def poll_exit_code(self) -> int | None:
        """Read the worker's messages, and kill it if its deadline has passed."""
        if time.monotonic() >= self.deadline:
            self.process.kill()
        try:
            while message := self._control.recv(1):
                if message == READY and self.phase == "starting":
                    self.phase, self.deadline = "serving", math.inf
                elif message == DRAINING:
                    self.phase = "draining"
        except BlockingIOError:
            return None
        except ConnectionResetError:  # it exited with an unread message
            pass
        self._control.close()
        return self.process.wait()

    def retire_gracefully(self) -> None:
        self.phase, self.deadline = "retiring", time.monotonic() + DRAIN_TIMEOUT_SECONDS
        with suppress(OSError):  # it has just exited
            self._control.send(RETIRE)
