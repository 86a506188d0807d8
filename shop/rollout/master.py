"""The shop's main process. It owns the listening socket, which all stable workers share.

A rollout replaces the workers one at a time: it starts a new one, and retires an old one only when
the new one is ready. The port never closes, and one extra process is all the memory that it needs.
A canary is one more worker with a port of its own.
"""

import json
import math
import os
import select
import signal
import socket
import sys
import time
from typing import NoReturn

from shop.rollout.state import (
    BASE_VERSION,
    Deployment,
    StatusFile,
    create_base_deployment,
)
from shop.rollout.workers import Track, Worker

WAKE_SIGNAL = signal.SIGUSR1  # from the admin API: the status file has a new target
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)


class Master:
    def __init__(self, listener: socket.socket, canary_host: str, worker_count: int) -> None:
        self._listener, self._canary_host = listener, canary_host
        self._canary_listener: socket.socket | None = None
        self._worker_count = worker_count
        self._workers: list[Worker] = []
        # Retiring workers send their idle connections through it to the stable ones.
        self._handover = socket.socketpair(type=socket.SOCK_DGRAM)
        self._file = StatusFile()

    def run_forever(self) -> NoReturn:
        signal_reader, signal_writer = socket.socketpair()
        signal_writer.setblocking(False)
        signal.set_wakeup_fd(signal_writer.fileno())
        for number in (WAKE_SIGNAL, *STOP_SIGNALS):
            signal.signal(number, lambda *_: None)
        self._file.prepare_file()
        with self._file.edit_status() as status:
            status["canary_port"] = 0
        self._abandon_target("the shop restarted during the rollout")
        while True:
            self._reconcile_workers()
            deadline = min(worker.deadline for worker in self._workers)
            timeout = None if deadline == math.inf else max(0.1, deadline - time.monotonic())
            descriptors = [signal_reader.fileno(), *(worker.fileno() for worker in self._workers)]
            has_signal = signal_reader.fileno() in select.select(descriptors, [], [], timeout)[0]
            if has_signal and set(signal_reader.recv(1024)) & set(STOP_SIGNALS):
                self._stop_workers()
            for worker in list(self._workers):
                if (exit_code := worker.poll_exit_code()) is not None:
                    self._workers.remove(worker)
                    self._on_worker_exit(worker, exit_code)

    def _reconcile_workers(self) -> None:
        """Take the next step towards the target, and record the target once it is reached."""
        status = self._file.read_status()
        expected = status["target"] or status["current"]
        if not self._reconcile_track("stable", expected["stable"], self._worker_count):
            return  # a promoted canary serves its share until the stable workers have its version
        canary = expected["canary"]
        if not self._reconcile_track("canary", canary and canary["version"], 1 if canary else 0):
            return
        if not canary and self._canary_listener:
            self._canary_listener.close()
            self._canary_listener = None
        canary_port = self._canary_listener.getsockname()[1] if self._canary_listener else 0
        if status["target"] or status["canary_port"] != canary_port:
            with self._file.edit_status() as stored:
                stored["canary_port"] = canary_port
                if status["target"]:
                    stored["current"], stored["target"] = expected, None

    def _reconcile_track(self, track: Track, version: str | None, count: int) -> bool:
        """Return whether new requests of `track` reach only `count` workers of `version`."""
        workers = [worker for worker in self._workers if worker.track == track]
        updated = [w for w in workers if w.is_active and w.version == version]
        outdated = [w for w in workers if w.is_active and w.version != version]
        serving_count = sum(worker.phase == "serving" for worker in updated)
        while outdated and serving_count + len(outdated) > count:
            outdated.pop().retire_gracefully()
        limit = serving_count + 1 if outdated else count
        for _ in range(limit - len(updated)):
            assert version
            listener = self._listener if track == "stable" else self._get_canary_listener()
            self._workers.append(Worker(track, version, listener, self._handover))
        return serving_count == count and all(worker.phase != "retiring" for worker in workers)

    def _get_canary_listener(self) -> socket.socket:
        self._canary_listener = self._canary_listener or bind_socket(self._canary_host, 0)
        return self._canary_listener

    def _on_worker_exit(self, worker: Worker, exit_code: int) -> None:
        if worker.phase == "starting":
            self._on_start_failure(worker, exit_code)
        elif worker.phase == "serving" and worker.track == "stable" and self._worker_count == 1:
            self._exit_like_worker(exit_code)  # the runner restarts the shop, and counts that

    def _on_start_failure(self, worker: Worker, exit_code: int) -> None:
        """Fall back from the target to the current deployment, and from that to the base."""
        error = f"release {worker.version} did not start (exit code {exit_code})"
        if self._abandon_target(error):
            return
        if worker.track == "stable" and worker.version == BASE_VERSION:
            self._exit_like_worker(exit_code)
        with self._file.edit_status() as status:
            without_canary: Deployment = {**status["current"], "canary": None}
            is_canary = worker.track == "canary"
            status["current"] = without_canary if is_canary else create_base_deployment()
            status["error"] = error
        timestamp = time.strftime("%Y-%m-%dT%H:%M:%S.000+00:00", time.gmtime())
        print(json.dumps({"ts": timestamp, "level": "ERROR", "msg": error}), flush=True)

    def _abandon_target(self, error: str) -> bool:
        """Return whether there was a target."""
        with self._file.edit_status() as status:
            if has_target := status["target"] is not None:
                status["target"], status["error"] = None, error
        return has_target

    def _stop_workers(self) -> NoReturn:
        for listener in filter(None, (self._listener, self._canary_listener)):
            listener.close()
        for worker in self._workers:
            worker.process.terminate()
        exit_codes = [worker.process.wait() for worker in self._workers]
        self._exit_like_worker(max(exit_codes))

    def _exit_like_worker(self, exit_code: int) -> NoReturn:
        """A negative `exit_code` is the signal that ended the worker."""
        for worker in self._workers:
            worker.process.kill()
        if exit_code == -signal.SIGTERM:  # uvicorn raises it again after a clean shutdown
            sys.exit(0)
        sys.exit(exit_code if exit_code >= 0 else 128 - exit_code)


def bind_socket(host: str, port: int) -> socket.socket:
    """The first ready worker calls `listen`: until then, connections are refused."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        sys.exit(f"cannot listen on {host}:{port}: {error.strerror}")
    return listener


def exec_master(
    *, host: str, port: int, canary_host: str, worker_count: int, temporary_directory: str | None
) -> NoReturn:
    """Replace this process with the master, which frees the memory of its imports."""
    arguments = map(str, (host, port, canary_host, worker_count, temporary_directory or ""))
    os.execv(sys.executable, [sys.executable, "-m", __name__, *arguments])


def _run_master(
    host: str, port: str, canary_host: str, worker_count: str, temporary_directory: str
) -> None:
    try:
        Master(bind_socket(host, int(port)), canary_host, int(worker_count)).run_forever()
    finally:
        if temporary_directory:
            import shutil  # not at the top: it loads three compression libraries

            shutil.rmtree(temporary_directory)


if __name__ == "__main__":
    _run_master(*sys.argv[1:])
