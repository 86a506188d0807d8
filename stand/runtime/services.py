"""The services of the local runner."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from signal import Signals

from stand.folder import Folder
from stand.i18n import N_
from stand.runtime import launch_specs as specs
from stand.runtime.launch_specs import LaunchContext, LaunchSpec
from stand.runtime.probes import Probe, is_postgres_ready, is_redis_ready, make_http_probe

# Above the longest `shutdown_grace`, like `stop_grace_period` in compose.yaml.
PYTHON_STOP_TIMEOUT_SECONDS = 35


@dataclass(frozen=True)
class Service:
    build_spec: Callable[[LaunchContext], LaunchSpec]
    is_ready: Probe
    depends_on: tuple[str, ...] = ()
    # If it cannot be installed or started, `up` reports why and continues without it.
    is_optional: bool = False
    # Appended to the error message when it fails to start.
    failure_hint: str = ""
    stop_signal: Signals = Signals.SIGTERM
    stop_timeout_seconds: int = 3


SERVICES = {
    "postgres": Service(
        specs.build_postgres_spec,
        is_postgres_ready,
        # SIGINT is the fast shutdown. On SIGTERM PostgreSQL waits for every client to disconnect.
        stop_signal=Signals.SIGINT,
        stop_timeout_seconds=30,
    ),
    "redis": Service(specs.build_redis_spec, is_redis_ready),
    "payment": Service(
        specs.build_payment_spec,
        make_http_probe("payment", "/healthz"),
        stop_timeout_seconds=PYTHON_STOP_TIMEOUT_SECONDS,
    ),
    "shop": Service(
        partial(specs.build_python_spec, "shop"),
        make_http_probe("shop", "/readyz"),
        depends_on=("postgres", "redis"),
        stop_timeout_seconds=PYTHON_STOP_TIMEOUT_SECONDS,
    ),
    "worker": Service(
        partial(specs.build_python_spec, "shop.worker"),
        make_http_probe("worker", "/healthz"),
        depends_on=("postgres", "redis", "payment"),  # it waits for the shop's migrations itself
        stop_timeout_seconds=PYTHON_STOP_TIMEOUT_SECONDS,
    ),
    "console": Service(
        partial(specs.build_stand_module_spec, "stand.console"),
        make_http_probe("console", "/healthz"),
        stop_timeout_seconds=PYTHON_STOP_TIMEOUT_SECONDS,
    ),
    "telemetry": Service(
        partial(specs.build_stand_module_spec, "stand.telemetry"),
        make_http_probe("telemetry", "/healthz"),
    ),
    "gateway": Service(
        specs.build_gateway_spec,
        # Routed to the shop, because Traefik's own /ping succeeds before it has any routes.
        make_http_probe("gateway", "/healthz"),
        depends_on=("shop",),
    ),
    "prometheus": Service(
        specs.build_prometheus_spec, make_http_probe("prometheus", "/-/ready"), is_optional=True
    ),
    "alertmanager": Service(
        specs.build_alertmanager_spec, make_http_probe("alertmanager", "/-/ready"), is_optional=True
    ),
    "loki": Service(
        specs.build_loki_or_tempo_spec,
        make_http_probe("loki", "/ready"),
        is_optional=True,
        failure_hint=N_("The stand's configuration is for Loki 3."),
    ),
    "tempo": Service(
        specs.build_loki_or_tempo_spec,
        make_http_probe("tempo", "/ready"),
        is_optional=True,
        failure_hint=N_("The stand's configuration is for Tempo 2.10; Tempo 3 rejects it."),
    ),
    "grafana": Service(
        specs.build_grafana_spec, make_http_probe("grafana", "/api/health"), is_optional=True
    ),
}
# Services with dependencies stop first, so that orders in flight can still complete.
STOP_ORDER = (
    [name for name, service in SERVICES.items() if service.depends_on],
    [name for name, service in SERVICES.items() if not service.depends_on],
)


def list_missing_programs(folder: Folder) -> list[str]:
    """The services whose program the user installs, and that are not on PATH."""
    search_path = folder.environ.get("PATH", "")
    return [
        name
        for name in specs.EXTERNAL_PROGRAMS
        if not specs.find_external_program(name, search_path)
    ]
