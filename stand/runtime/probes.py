"""Readiness probes and the check for free ports.

Probes use plain sockets, which ignore proxy variables and add no import time to `stand restart`.
"""

import errno
import socket
import subprocess
from collections.abc import Callable, Collection

from stand.errors import StandError
from stand.external_messages import format_os_error
from stand.folder import LOOPBACK, PORTS, Folder, get_port_names, get_port_variable
from stand.i18n import _
from stand.runtime.programs import get_program_path

PROBE_TIMEOUT_SECONDS = 2
Probe = Callable[[Folder], bool]


def make_http_probe(port_name: str, path: str) -> Probe:
    def is_ready(folder: Folder) -> bool:
        address = folder.get_address(port_name)
        response = _send_request(address, f"GET {path} HTTP/1.0\r\nHost: {address}\r\n\r\n")
        return response.startswith((b"HTTP/1.0 200", b"HTTP/1.1 200"))

    return is_ready


def is_redis_ready(folder: Folder) -> bool:
    return _send_request(folder.get_address("redis"), "PING\r\n").startswith(b"+PONG")


def is_postgres_ready(folder: Folder) -> bool:
    url = f"postgresql://shop@{LOOPBACK}:{folder.get_port('postgres')}/shop"
    command = [str(get_program_path("pg_isready")), "-q", f"-t{PROBE_TIMEOUT_SECONDS}", "-d", url]
    return subprocess.run(command, env={}).returncode == 0


def require_distinct_ports(folder: Folder, services: Collection[str]) -> None:
    variables: dict[int, str] = {}
    for name in get_port_names(services):
        port, variable = folder.get_port(name), get_port_variable(name)
        if variables.setdefault(port, variable) != variable:
            raise StandError(
                _(
                    "{other_variable} and {variable} are both {port}: change one",
                    other_variable=variables[port],
                    variable=variable,
                    port=port,
                )
            )


def require_free_ports(folder: Folder, port_names: Collection[str]) -> None:
    for name in port_names:
        host, port = folder.get_listen_host(name), folder.get_port(name)
        with socket.socket() as listener:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                listener.bind((host, port))
            except OSError as error:
                if error.errno == errno.EADDRNOTAVAIL:
                    raise StandError(
                        _(
                            "{variable}={host} is not an address of this machine",
                            variable=folder.get_bind_variable(name),
                            host=host,
                        )
                    ) from None
                raise StandError(
                    _(
                        "{service} cannot listen on port {port} ({reason}): free it, or set "
                        "{variable} in {env_file}",
                        service=PORTS[name].service,
                        port=port,
                        reason=format_os_error(error),
                        variable=get_port_variable(name),
                        env_file=folder.env_file,
                    )
                ) from None


def _send_request(address: str, request: str) -> bytes:
    """The first bytes of the response, or none if the connection fails."""
    host, _, port = address.rpartition(":")
    try:
        with socket.create_connection((host, int(port)), PROBE_TIMEOUT_SECONDS) as connection:
            connection.sendall(request.encode())
            return connection.recv(4096)
    except OSError:
        return b""
