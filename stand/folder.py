"""The stand's directory: its `.env`, the services' addresses, and the bundled files."""

import hashlib
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import platformdirs

from stand.data_directory import DataDirectory
from stand.envfile import read_env, read_variable
from stand.errors import StandError
from stand.i18n import _

APP_NAME = "shop-stand"
LOOPBACK = "127.0.0.1"
PACKAGE_DIRECTORY = Path(__file__).resolve().parent
# In a wheel the configuration files are inside the package; in a checkout they are next to it.
IS_INSTALLED = (PACKAGE_DIRECTORY / "shipped").is_dir()
ASSETS_DIRECTORY = PACKAGE_DIRECTORY / "shipped" if IS_INSTALLED else PACKAGE_DIRECTORY.parent
# PostgreSQL does not run as root, and the user that runs it instead cannot read root's home.
IS_ROOT = os.geteuid() == 0


class Port(NamedTuple):
    """A TCP port of a service. The variable `<NAME>_PORT` overrides `default`."""

    default: int
    service: str
    container_port: int  # the port on the Compose network
    description: str
    is_public: bool = False  # listens on BIND_ADDR, not on loopback
    is_local_only: bool = False  # not published by Compose


PORTS = {
    "shop": Port(8000, "shop", 8000, "The shop's API.", is_public=True),
    "payment": Port(8001, "payment", 8001, "The payment stub.", is_public=True),
    "console": Port(8002, "console", 8002, "The console.", is_public=True),
    "worker": Port(8003, "worker", 8003, "The worker's health and metrics."),
    "telemetry": Port(8004, "telemetry", 8004, "The embedded store of logs and traces."),
    "gateway": Port(8080, "gateway", 8080, "The gateway in front of the shop.", is_public=True),
    "gateway_metrics": Port(8082, "gateway", 8082, "The gateway's health and metrics."),
    "prometheus": Port(9090, "prometheus", 9090, "Prometheus."),
    "alertmanager": Port(9093, "alertmanager", 9093, "Alertmanager."),
    "grafana": Port(3000, "grafana", 3000, "Grafana.", is_public=True),
    "loki": Port(3100, "loki", 3100, "Loki."),
    "tempo": Port(3200, "tempo", 3200, "Tempo's query API."),
    "otlp": Port(4318, "tempo", 4318, "Tempo's OTLP receiver."),
    "sidecar": Port(8081, "gateway", 8081, "The sidecar in front of payment.", is_local_only=True),
    "postgres": Port(15432, "postgres", 5432, "PostgreSQL.", is_local_only=True),
    "redis": Port(16379, "redis", 6379, "Redis.", is_local_only=True),
    "loki_grpc": Port(19095, "loki", 9096, "Loki's internal gRPC.", is_local_only=True),
    "tempo_grpc": Port(19096, "tempo", 9095, "Tempo's internal gRPC.", is_local_only=True),
}
# The Deployment and the Service of a drill's additional shop pods on Kubernetes.
REPLICAS_NAME = "shop-replicas"


def get_port_variable(name: str) -> str:
    return f"{name.upper()}_PORT"


def get_port_names(services: Collection[str]) -> list[str]:
    return [name for name, port in PORTS.items() if port.service in services]


@dataclass(frozen=True)
class Folder:
    """The directory that holds `.env`, together with the environment of the calling shell."""

    path: Path
    environ: Mapping[str, str]

    @classmethod
    def find(cls) -> Self:
        """STAND_DIR, else the checkout, else the user's configuration directory."""
        configured = os.environ.get("STAND_DIR")
        if configured and not Path(configured).is_dir():
            raise StandError(_("STAND_DIR={configured} is not a directory", configured=configured))
        default = platformdirs.user_config_path(APP_NAME) if IS_INSTALLED else ASSETS_DIRECTORY
        return cls(Path(configured or default).resolve(), dict(os.environ))

    @property
    def env_file(self) -> Path:
        return self.path / ".env"

    @property
    def data_root(self) -> Path:
        """STAND_DATA, or its default for this directory."""
        base = Path("/var/lib", APP_NAME) if IS_ROOT else platformdirs.user_data_path(APP_NAME)
        default = base / hashlib.sha256(bytes(self.path)).hexdigest()[:8]
        return self.resolve_path_variable("STAND_DATA") or default

    @cached_property
    def data_directory(self) -> Path:
        """The directory of the local stand's database, logs and launchers."""
        return DataDirectory.select_path(self.data_root)

    @property
    def cache_directory(self) -> Path:
        """The directory of the downloaded programs, which all stands of a user share."""
        default = (
            Path("/var/cache", APP_NAME) if IS_ROOT else platformdirs.user_cache_path(APP_NAME)
        )
        return self.resolve_path_variable("STAND_CACHE") or default.resolve()

    @property
    def overrides_file(self) -> Path:
        """Ports, addresses and tokens that a shell gave to the local stand, until `down`."""
        return self.data_directory / "wiring.env"

    @cached_property
    def variables(self) -> dict[str, str]:
        """`.env`, then `overrides_file`, then the shell: the last wins. Empty means default."""
        merged = {**read_env(self.env_file), **read_env(self.overrides_file), **self.environ}
        return {key: value for key, value in merged.items() if value}

    @cached_property
    def namespace(self) -> str:
        """The Kubernetes namespace of the stand. Empty for a stand on this machine."""
        return self.get_stand_variable("STAND_NAMESPACE")

    @property
    def admin_token(self) -> str:
        if self.namespace:
            from stand.runtime.kubernetes.kubectl import Kubectl, read_admin_token

            return read_admin_token(Kubectl.of(self))
        return self.variables.get("ADMIN_TOKEN", "")

    @property
    def team_token(self) -> str:
        """A stand that has one is hosted: a team uses its console, with limited rights."""
        return self.variables.get("TEAM_TOKEN", "")

    def get_stand_variable(self, name: str) -> str:
        """A `STAND_` variable from the shell or `.env`, even if another line of it is invalid."""
        return self.environ[name] if name in self.environ else read_variable(self.env_file, name)

    def get_port(self, name: str) -> int:
        variable = get_port_variable(name)
        text = self.variables.get(variable, str(PORTS[name].default))
        if not text.isdecimal() or not 1 <= int(text) <= 65535:
            raise StandError(
                _(
                    "{variable} must be an integer from 1 to 65535, got {text!r}",
                    variable=variable,
                    text=text,
                )
            )
        return int(text)

    def get_bind_variable(self, name: str) -> str:
        """The variable that holds the listen address of the public port `name`."""
        has_own_address = name == "console" and "CONSOLE_BIND_ADDR" in self.variables
        return "CONSOLE_BIND_ADDR" if has_own_address else "BIND_ADDR"

    def get_listen_host(self, name: str) -> str:
        variable = self.get_bind_variable(name)
        return self.variables.get(variable, LOOPBACK) if PORTS[name].is_public else LOOPBACK

    def get_address(self, name: str) -> str:
        """The `host:port` that a client on this machine connects to."""
        host = self.get_listen_host(name)
        return f"{LOOPBACK if host == '0.0.0.0' else host}:{self.get_port(name)}"

    def get_url(self, service: str) -> str:
        """The URL for this process's requests. On Kubernetes it is valid only until it exits."""
        if self.namespace and not self._get_configured_url(service):
            from stand.runtime.kubernetes.tunnel import get_tunnel

            return get_tunnel(self).get_url(service)
        return self.get_link_url(service)

    def get_link_url(self, service: str) -> str:
        """The URL to show the user. On Kubernetes it is the Ingress, or needs `stand forward`."""
        url = self._get_configured_url(service)
        if self.namespace and not url:
            from stand.runtime.kubernetes.kubectl import Kubectl, read_ingress_urls

            url = read_ingress_urls(Kubectl.of(self)).get(service)
        return url or f"http://{self.get_address(service)}"

    def get_asset_path(self, name: str) -> Path:
        return ASSETS_DIRECTORY / name

    def resolve_path_variable(self, name: str) -> Path | None:
        """A relative path starts at the working directory in the shell, and at `path` in `.env`."""
        if not (text := self.get_stand_variable(name)):
            return None
        base = Path() if name in self.environ else self.path
        # Unlike Path.expanduser, this does not raise for an unknown `~user`.
        return (base / os.path.expanduser(text)).resolve()  # noqa: PTH111

    def _get_configured_url(self, service: str) -> str | None:
        return self.variables.get(f"STAND_{service.upper()}_URL")
