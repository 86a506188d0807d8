"""An embedded store in a child process, on loopback."""

import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families

from devtools.telemetry_benchmark.traffic import CONTENT_TYPES
from servicekit.polling import block_until
from stand.folder import PACKAGE_DIRECTORY

START_TIMEOUT_SECONDS = 90


@dataclass(frozen=True)
class StoreProcess:
    process: subprocess.Popen[bytes]
    url: str
    http: httpx.Client

    def send_requests(self, requests: Iterable[tuple[str, bytes]]) -> None:
        for path, body in requests:
            headers = {"Content-Type": CONTENT_TYPES[path]}
            self.http.post(path, content=body, headers=headers).raise_for_status()

    def get_metric(self, name: str, **labels: str) -> float:
        """Return the sum of the series that have `labels`; raise if there is none."""
        values = [
            sample.value
            for family in text_string_to_metric_families(self.http.get("/metrics").text)
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        ]
        if not values:
            raise LookupError(f"the store exports no {name} with the labels {labels}")
        return float(sum(values))


@contextmanager
def run_store(data_directory: Path, port: int, **variables: str) -> Iterator[StoreProcess]:
    environment = {
        "PATH": os.environ["PATH"],
        "PYTHONPATH": str(PACKAGE_DIRECTORY.parent),
        "TELEMETRY_PORT": str(port),
        "DATA_DIR": str(data_directory),
        "RUN_DIR": str(data_directory / "run"),
    }
    url = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "stand.telemetry"]
    with (
        subprocess.Popen(command, env=environment | variables) as process,
        httpx.Client(base_url=url, trust_env=False, timeout=60) as http,
    ):

        def is_healthy() -> bool:
            if process.poll() is not None:
                raise RuntimeError(f"the store exited with the code {process.returncode}")
            try:
                return http.get("/healthz").is_success
            except httpx.TransportError:
                return False

        try:
            if not block_until(is_healthy, timeout=START_TIMEOUT_SECONDS):
                raise RuntimeError(f"the store did not start within {START_TIMEOUT_SECONDS} s")
            yield StoreProcess(process, url, http)
        finally:
            process.terminate()
