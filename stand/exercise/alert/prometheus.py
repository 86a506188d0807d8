"""A temporary Prometheus with its own storage, so the stand's series are not touched."""

import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from servicekit.polling import block_until
from stand.client import StandClient, UnreachableError
from stand.errors import StandError
from stand.exercise.alert.remote_write import HEADERS, encode_write_request
from stand.exercise.alert.scenarios import Labels, Samples
from stand.folder import LOOPBACK
from stand.i18n import _
from stand.runtime.processes import list_listening_ports
from stand.runtime.programs import get_program_path

START_TIMEOUT_SECONDS = 60
QUERY_TIMEOUT_SECONDS = 10
REQUEST_TIMEOUT_SECONDS = 30
FLAGS = (
    "--config.file=/dev/null",
    "--storage.tsdb.path=data",
    "--web.enable-remote-write-receiver",
    f"--web.listen-address={LOOPBACK}:0",
    f"--query.timeout={QUERY_TIMEOUT_SECONDS}s",
    "--query.max-samples=5000000",
    "--log.level=error",
)
# `read` returns when stdin closes, which also happens if this process is killed.
WRAPPER_SCRIPT = '"$@" >output 2>&1 & read -r line; kill -9 $!; wait; rm -rf "$0"'


class QueryError(Exception):
    """Prometheus has rejected the student's expression, or could not evaluate it."""


class Prometheus:
    def __init__(self, port: int) -> None:
        self._client = StandClient(lambda _service: f"http://{LOOPBACK}:{port}")

    def is_ready(self) -> bool:
        with suppress(UnreachableError):
            return self._client.send_request("prometheus", "GET", "/-/ready", timeout=5).is_success
        return False

    def write_series(self, series: Mapping[Labels, Samples], offset_seconds: int) -> None:
        response = self._client.send_request(
            "prometheus",
            "POST",
            "/api/v1/write",
            content=encode_write_request(series, offset_seconds),
            headers=HEADERS,
            timeout=REQUEST_TIMEOUT_SECONDS,
        )
        if response.is_error:
            raise StandError(_("Prometheus rejected the series: {reason}", reason=response.text))

    def query_active_times(self, expression: str, times: range) -> list[set[int]]:
        """For each series that `expression` returns, the Unix times at which it does."""
        form = {"query": expression, "start": times[0], "end": times[-1], "step": times.step}
        body = self._client.send_request(
            "prometheus", "POST", "/api/v1/query_range", data=form, timeout=REQUEST_TIMEOUT_SECONDS
        ).json()
        if body["status"] != "success":
            raise QueryError(body["error"].removeprefix('invalid parameter "query": '))
        return [{int(time) for time, _value in item["values"]} for item in body["data"]["result"]]


@contextmanager
def run_prometheus() -> Iterator[Prometheus]:
    program = get_program_path("prometheus")
    directory = tempfile.mkdtemp(prefix="shop-stand-alert-")
    with subprocess.Popen(
        ["sh", "-c", WRAPPER_SCRIPT, directory, program, *FLAGS],
        cwd=directory,
        stdin=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # Ctrl-C must not end the wrapper before its cleanup
    ) as wrapper:

        def find_server() -> Prometheus | None:
            servers = map(Prometheus, list_listening_ports([wrapper.pid]))
            return next(filter(Prometheus.is_ready, servers), None)

        if not (server := block_until(find_server, timeout=START_TIMEOUT_SECONDS, interval=0.05)):
            output = Path(directory, "output").read_text(errors="replace").strip()
            raise StandError(_("Prometheus did not start: {output}", output=output[-400:]))
        yield server
