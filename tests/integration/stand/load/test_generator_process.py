"""Signals, resource limits and crashes in the generator's process, against a loopback server."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from stand.client import StandClient
from stand.load.run import run_load
from stand.load.stream import Stream
from stand.load.traffic import Traffic
from stand.load.visit import Visit
from tests.support import ROOT, wait_until


class RequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path != "/healthz":
            self.server.paths.append(self.path)
            time.sleep(self.server.delay_seconds)
        self.send_response_only(200)
        self.end_headers()


class Server(ThreadingHTTPServer):
    request_queue_size = 256
    delay_seconds = 0


@pytest.fixture
def server():
    with Server(("127.0.0.1", 0), RequestHandler) as server:
        server.paths, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


@contextmanager
def start_generator(server, arguments, shell_setup=":", stdout=subprocess.PIPE):
    command = [sys.executable, "-m", "stand", "load", "product", "--json", "--url", server.url]

    # The test runner itself may have been started with SIGINT or SIGHUP ignored.
    def reset_signals():
        for number in (signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)

    with subprocess.Popen(
        ["sh", "-c", f'{shell_setup}; exec "$@"', "sh", *command, *arguments.split()],
        cwd=ROOT,
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=reset_signals,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def read_summary(process):
    stdout, stderr = process.communicate(timeout=60)
    summary = json.loads(stdout)
    assert all(shortfall in stderr for shortfall in summary["shortfalls"])
    return summary


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_prints_the_summary_and_exits_with_128_plus_its_number(server, number):
    with start_generator(server, "--rate 5 --visits 1000") as process:
        wait_until(lambda: len(server.paths) >= 3, 60)
        process.send_signal(number)
        summary = read_summary(process)
    assert (process.returncode, summary["complete"]) == (128 + number, False)
    expected = f"{number.name} ended it after {summary['visits']} of 1000 visits"
    assert expected in summary["shortfalls"][-1]


def test_an_ignored_signal_stays_ignored(server):
    with start_generator(server, "--rate 10 --visits 20", "trap '' HUP") as process:
        wait_until(lambda: server.paths, 60)
        process.send_signal(signal.SIGHUP)
        summary = read_summary(process)
    assert len(server.paths) == summary["visits"] == 20
    assert (summary["load_seconds"], summary["routes"]["product"]["rate"]) == (2, 10)


@pytest.mark.parametrize("arguments", ["--rate 20 -d 1s", "--users 1 --think 0.05 -d 1s"])
def test_a_stopped_generator_reports_an_incomplete_run(server, arguments):
    with start_generator(server, arguments) as process:
        wait_until(lambda: server.paths, 60)
        process.send_signal(signal.SIGSTOP)
        time.sleep(2.2)
        process.send_signal(signal.SIGCONT)
        summary = read_summary(process)
    assert (process.returncode, summary["complete"]) == (1, False)
    assert any("did not run for" in shortfall for shortfall in summary["shortfalls"])


def test_a_low_open_file_limit_is_not_reported_as_a_failure_of_the_shop(server):
    server.delay_seconds = 0.5
    with start_generator(server, "--herd 100", "ulimit -n 64") as process:
        summary = read_summary(process)
    sent_count = len(server.paths)
    assert process.returncode == 1
    assert summary["routes"]["product"]["outcomes"] == {"200": sent_count}
    assert summary["skipped_visits"] == 100 - sent_count > 0
    assert "Too many open files" in summary["shortfalls"][-1]


def test_a_closed_pipe_exits_with_141_and_no_message(server):
    read_end, write_end = os.pipe()
    os.close(read_end)
    with start_generator(server, "--herd 1", stdout=write_end) as process:
        os.close(write_end)
        _, stderr = process.communicate(timeout=60)
    assert process.returncode == 128 + signal.SIGPIPE
    assert "pipe" not in stderr.lower()


async def test_a_crash_in_a_visit_is_raised_and_the_summary_is_incomplete(server, monkeypatch):
    monkeypatch.setattr(Visit, "_build_request", lambda *_: 1 / 0)
    client, summaries = StandClient(lambda _: server.url), []
    with pytest.raises(ZeroDivisionError):
        await run_load(client, {"a": Stream(scenario="list", herd=1)}, 1, progress=summaries.append)
    assert not summaries[-1].complete
    assert "crashed: ZeroDivisionError" in summaries[-1].shortfalls[-1]


async def test_latency_counts_from_the_scheduled_start(server):
    results = []
    async with Traffic(StandClient(lambda _: server.url), results.append) as traffic:
        asyncio.get_running_loop().call_later(0.1, time.sleep, 0.8)
        await traffic.offer({"load": Stream(scenario="product", rate=20)}, 1)
        await traffic.drain()
    assert "could not keep its rate" in traffic.list_shortfalls()[0]
    assert sum(result.seconds > 0.4 for result in results) >= 5
