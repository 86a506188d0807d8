"""A temporary local stand, so that the benchmark's orders never reach a student's data."""

import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from servicekit.polling import block_until
from stand.client import StandClient
from stand.errors import StandError
from stand.folder import LOOPBACK, PACKAGE_DIRECTORY, PORTS, Folder, get_port_variable
from stand.i18n import N_, _
from stand.runtime.local import REQUIRED_SERVICES, LocalRuntime
from stand.runtime.services import SERVICES
from stand.runtime.variables import list_known_variables

BENCHMARK_SERVICES = (*REQUIRED_SERVICES, "worker", "telemetry", "loki", "tempo")
# Where programs are installed from and to; the temporary stand shares the user's.
INHERITED_VARIABLES = {"STAND_CACHE", "STAND_CHANNEL", "STAND_RELEASE_MIRROR"}
START_TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class BenchmarkEnvironment:
    stand_client: StandClient
    bare_client: StandClient
    log_backend: str
    span_backend: str


@contextmanager
def start_environment(user_directory: Folder) -> Iterator[BenchmarkEnvironment]:
    with ExitStack() as cleanup:
        # A short path that other users can enter: it holds a socket, and PostgreSQL may run as
        # another user.
        path = Path(cleanup.enter_context(tempfile.TemporaryDirectory(None, "bench-", "/tmp")))
        path.chmod(0o755)
        bare_port, *ports = _find_free_ports(1 + len(PORTS))
        environ = _get_isolated_environ(user_directory) | {"STAND_DATA": str(path / "data")}
        for name, port in zip(PORTS, ports, strict=True):
            environ[get_port_variable(name)] = str(port)

        command = [sys.executable, "-m", "stand.bench.bare", str(bare_port)]
        bare_server = cleanup.enter_context(subprocess.Popen(command, cwd=PACKAGE_DIRECTORY.parent))
        cleanup.callback(bare_server.terminate)
        runtime = LocalRuntime(Folder(path, environ))
        cleanup.callback(runtime.stop_stand, wipe=True)
        runtime.start_stand(without=[name for name in SERVICES if name not in BENCHMARK_SERVICES])
        if not block_until(lambda: _is_listening(bare_port), timeout=START_TIMEOUT_SECONDS):
            raise StandError(
                _(
                    "the bare route is not listening on port {bare_port} after "
                    "{start_timeout_seconds} s",
                    bare_port=bare_port,
                    start_timeout_seconds=START_TIMEOUT_SECONDS,
                )
            )
        members = runtime.list_members()
        yield BenchmarkEnvironment(
            stand_client=StandClient.of(runtime.folder),
            bare_client=StandClient(lambda _: f"http://{LOOPBACK}:{bare_port}"),
            log_backend="Loki" if "loki" in members else N_("the embedded store"),
            span_backend="Tempo" if "tempo" in members else N_("the embedded store"),
        )


def _get_isolated_environ(user_directory: Folder) -> dict[str, str]:
    """An exported DATABASE_URL, for example, would point at the student's database."""
    excluded = list_known_variables(user_directory) - INHERITED_VARIABLES
    return {key: value for key, value in user_directory.environ.items() if key not in excluded}


def _find_free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        servers = [stack.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in servers]


def _is_listening(port: int) -> bool:
    with socket.socket() as connection:
        return connection.connect_ex((LOOPBACK, port)) == 0
