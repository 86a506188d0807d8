"""Write small drills, and run them in the background."""

import signal
import subprocess
import sys
from contextlib import contextmanager

from tests.support.stand import ROOT

HEADER = "title: {en: '<b>Mine</b> [red]', ru: Моя}\nstory: {en: Story}\n"
IDLE_DRILL = "phases: [{name: idle, seconds: 0.2, expect: {responses: count() == 0}}]"


def write_drill(directory, body, name="mine"):
    path = directory / f"{name}.yaml"
    path.write_text(HEADER + body, encoding="utf-8")
    return path


@contextmanager
def start_drill(stand, path):
    """Yields the process, with stderr in its stdout. It gets SIGKILL if it outlives the block."""
    with subprocess.Popen(
        [sys.executable, "-m", "stand", "drill", path],
        env=stand.folder.environ,
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        # A test run that was started in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def get_knob_values(stand):
    return stand.shop.get("/admin/config").json() | stand.payment.get("/admin/config").json()


def has_hidden_fault(stand):
    clients = (stand.shop, stand.payment)
    return any(client.get("/admin/lab/hidden").json()["active"] for client in clients)
