import os
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress

import httpx
import pytest

from tests.support import ROOT, reserve_ports, wait_until
from tests.support.stand import Client


class ServiceProcess:
    """An extra shop or stub process that uses the stand's back ends, to test startup."""

    def __init__(self, stand, module, port, output, variables):
        self.client = Client(f"http://127.0.0.1:{port}")
        self._output = output
        environment = stand.get_service_environment() | {
            f"{module.upper()}_PORT": port,
            "REDIS_URL": f"redis://{stand.folder.get_address('redis')}/1",
            "RUN_DIR": output.parent,
        }
        with output.open("w") as file:
            self.popen = subprocess.Popen(
                [sys.executable, "-m", module],
                env={k: str(v) for k, v in (environment | variables).items()},
                cwd=ROOT,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )

    def get_output(self):
        return self._output.read_text()

    def wait_for(self, path):
        def is_responding():
            with suppress(httpx.TransportError):
                return self.client.get(path).is_success

        wait_until(lambda: self.popen.poll() is not None or is_responding(), seconds=120)
        assert self.popen.poll() is None, self.get_output()
        return self

    def kill(self):
        if self.popen.poll() is None:
            os.killpg(self.popen.pid, signal.SIGKILL)
        self.popen.wait()


@pytest.fixture
def launch(stand, tmp_path_factory):
    """`launch("shop", ADMIN_TOKEN="secret").wait_for("/readyz")`"""
    with reserve_ports() as ports, ExitStack() as cleanup:

        def launch_service(module, **variables):
            output = tmp_path_factory.mktemp(module) / "output"
            process = ServiceProcess(stand, module, ports.pop(), output, variables)
            cleanup.callback(process.kill)
            return process

        yield launch_service
