"""The command line, environment and configuration files of each local service."""

import hashlib
import shutil
import sys
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from shlex import quote

from stand.errors import StandError
from stand.folder import (
    LOOPBACK,
    PACKAGE_DIRECTORY,
    PORTS,
    Folder,
    get_port_names,
    get_port_variable,
)
from stand.i18n import _
from stand.runtime.compose_config import (
    build_environment,
    interpolate_variables,
    read_compose_services,
    read_config_file,
)
from stand.runtime.programs import get_cache_directory, get_program_path

# The programs that the user installs, each with its names on PATH.
EXTERNAL_PROGRAMS = {
    "alertmanager": ("alertmanager", "prometheus-alertmanager"),
    "loki": ("loki",),
    "tempo": ("tempo",),
    "grafana": ("grafana",),
}
# Holds the live knobs. It survives a crash, and is deleted when the service is recreated.
RUN_DIRECTORY_NAME = "run"
HISTORY_DIRECTORY_NAME = "history"  # beside the working directories, because services share it


@dataclass(frozen=True)
class LaunchContext:
    folder: Folder
    name: str
    members: Collection[str]  # all services of the stand
    search_path: str  # the PATH for EXTERNAL_PROGRAMS

    @property
    def working_directory(self) -> Path:
        return self.folder.data_directory / self.name


@dataclass(frozen=True)
class LaunchSpec:
    """How to run a service. Paths are relative to its working directory."""

    arguments: list[object]
    environment: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # written before the start
    data_paths: tuple[str, ...] = ()  # written by the service, and deleted by `down --wipe`
    setup_script: str = ""


def find_external_program(name: str, search_path: str) -> Path | None:
    paths = (shutil.which(alias, path=search_path) for alias in EXTERNAL_PROGRAMS[name])
    return next((Path(path).absolute() for path in paths if path), None)


def build_python_spec(module: str, context: LaunchContext) -> LaunchSpec:
    environment = build_environment(context.name, context.folder) | {
        get_port_variable(context.name): str(context.folder.get_port(context.name)),
        "RUN_DIR": str(context.working_directory / RUN_DIRECTORY_NAME),
        "DATA_DIR": str(context.working_directory / "data"),
        "HISTORY_DIR": str(context.folder.data_directory / HISTORY_DIRECTORY_NAME),
        "PYTHONPATH": str(PACKAGE_DIRECTORY.parent),
        "PYTHONSAFEPATH": "1",
        "PYTHONUNBUFFERED": "1",
        "PYTHONUTF8": "1",
    }
    data_paths = (RUN_DIRECTORY_NAME, f"../{HISTORY_DIRECTORY_NAME}")
    return LaunchSpec([sys.executable, "-m", module], environment, {}, data_paths)


def build_payment_spec(context: LaunchContext) -> LaunchSpec:
    spec = build_python_spec("payment", context)
    ledger_files = [f"ledger.sqlite3{suffix}" for suffix in ("", "-shm", "-wal", "-journal")]
    return replace(
        spec,
        environment=spec.environment | {"DATA_DIR": str(context.working_directory)},
        data_paths=(*spec.data_paths, *ledger_files),
    )


def build_stand_module_spec(module: str, context: LaunchContext) -> LaunchSpec:
    """For the console and the telemetry store, which find the other services by `Folder.find`."""
    folder, spec = context.folder, build_python_spec(module, context)
    locations = {
        "STAND_DIR": str(folder.path),
        "STAND_DATA": str(folder.data_directory),
        "STAND_CACHE": str(get_cache_directory()),
        **{get_port_variable(name): str(folder.get_port(name)) for name in PORTS},
    }
    return replace(
        spec, environment=spec.environment | locations, data_paths=(*spec.data_paths, "data")
    )


def build_postgres_spec(context: LaunchContext) -> LaunchSpec:
    _, *compose_options = read_compose_services()["postgres"]["command"]
    server, initdb = get_program_path("postgres"), get_program_path("initdb")
    listen_options = ["-h", LOOPBACK, "-p", context.folder.get_port("postgres"), "-k", ""]
    # The cluster is created in `draft` and renamed, so an interrupted start leaves no partial one.
    setup_script = f"""if [ ! -d cluster ]; then
  rm -rf draft
  echo shop > password
  {quote(str(initdb))} -D draft -U shop --pwfile password -A scram-sha-256 --no-sync \\
    -E UTF8 --locale C --locale-provider builtin --builtin-locale C.UTF-8 > /dev/null
  echo 'CREATE DATABASE shop' | {quote(str(server))} --single -F -D draft postgres > /dev/null
  mv draft cluster
fi"""
    return LaunchSpec(
        [server, "-D", "cluster", *listen_options, *compose_options],
        environment={"LC_ALL": "C"},
        data_paths=("cluster", "draft", "password"),
        setup_script=setup_script,
    )


def build_redis_spec(context: LaunchContext) -> LaunchSpec:
    _, *compose_options = read_compose_services()["redis"]["command"]
    listen_options = ["--bind", LOOPBACK, "--port", context.folder.get_port("redis")]
    return LaunchSpec(
        [get_program_path("redis-server"), *listen_options, *compose_options],
        data_paths=("dump.rdb", "appendonlydir"),  # only if the user enables persistence
    )


def build_prometheus_spec(context: LaunchContext) -> LaunchSpec:
    # The runtime writes prometheus.yml, and reloads it without a restart when the members change.
    return LaunchSpec(
        [get_program_path("prometheus"), *_adapt_compose_flags(context)],
        # Its heap is small, so frequent collections are cheap. Nobody reads its heap profile.
        environment={"GOGC": "25", "GODEBUG": "memprofilerate=0"},
        data_paths=("prometheus.yml", "data"),
    )


def build_alertmanager_spec(context: LaunchContext) -> LaunchSpec:
    return LaunchSpec(
        [_require_external_program(context), *_adapt_compose_flags(context)],
        files={
            "alertmanager.yml": read_config_file("alertmanager/alertmanager.yml", context.folder)
        },
        data_paths=("data",),
    )


def build_loki_or_tempo_spec(context: LaunchContext) -> LaunchSpec:
    folder, name = context.folder, context.name
    config_name = f"{name}.yml"
    config_variables = {
        "LISTEN_ADDR": LOOPBACK,
        "HTTP_PORT": folder.get_port(name),
        "GRPC_PORT": folder.get_port(f"{name}_grpc"),
        **({"OTLP_PORT": folder.get_port("otlp")} if name == "tempo" else {}),
        "DATA_DIR": context.working_directory / "data",
    }
    executable = _require_external_program(context)
    return LaunchSpec(
        [executable, f"-config.file={config_name}", "-config.expand-env=true"],
        environment=build_environment(name, folder)
        | {f"{name.upper()}_{key}": str(value) for key, value in config_variables.items()},
        files={config_name: read_config_file(f"{name}/{config_name}", folder)},
        data_paths=("data",),
    )


def build_grafana_spec(context: LaunchContext) -> LaunchSpec:
    folder, executable = context.folder, _require_external_program(context)
    prefix = executable.resolve().parent.parent
    home_paths = [path for path in (prefix, prefix / "share/grafana") if (path / "conf").is_dir()]
    if not home_paths:
        raise StandError(
            _(
                "{executable} has no `conf` directory in {prefix} or its share/grafana",
                executable=executable,
                prefix=prefix,
            )
        )
    # Grafana reads the password only when it creates its database, so each token has its own.
    data_name = hashlib.sha256(folder.admin_token.encode()).hexdigest()[:8]
    data_directory = context.working_directory / data_name
    config_directory = folder.get_asset_path("grafana")
    environment = build_environment("grafana", folder) | {
        "GF_SERVER_HTTP_ADDR": folder.get_listen_host("grafana"),
        "GF_SERVER_HTTP_PORT": str(folder.get_port("grafana")),
        "GF_PATHS_DATA": str(data_directory),
        "GF_PATHS_LOGS": str(data_directory / "logs"),
        "GF_PATHS_PLUGINS": str(data_directory / "plugins"),
        "GF_PATHS_PROVISIONING": str(config_directory / "provisioning"),
        "GRAFANA_DASHBOARDS_DIR": str(config_directory / "dashboards"),
    }
    options = ["--homepath", home_paths[0], "--config", config_directory / "grafana.ini"]
    return LaunchSpec([executable, "server", *options], environment, data_paths=(data_name,))


def build_gateway_spec(context: LaunchContext) -> LaunchSpec:
    folder = context.folder
    variables = build_environment("gateway", folder) | {
        "GATEWAY_LISTEN_ADDR": folder.get_listen_host("gateway"),
        "GATEWAY_INTERNAL_ADDR": LOOPBACK,
        **{get_port_variable(n): str(folder.get_port(n)) for n in get_port_names(["gateway"])},
    }
    # Traefik has one trace endpoint and no fallback, so the runner selects it.
    sends_to_tempo = variables["OTEL_EXPORTER_OTLP_ENDPOINT"] == folder.get_url("otlp")
    if sends_to_tempo and "tempo" not in context.members:
        variables["OTEL_EXPORTER_OTLP_ENDPOINT"] = variables["TELEMETRY_URL"]
    config = interpolate_variables(read_config_file("gateway/traefik.yml", folder), variables)
    return LaunchSpec(
        [get_program_path("traefik"), "--configFile=traefik.yml"], files={"traefik.yml": config}
    )


def _require_external_program(context: LaunchContext) -> Path:
    if executable := find_external_program(context.name, context.search_path):
        return executable
    raise StandError(
        _("{name} is not on PATH: install it, or run the stand with Compose", name=context.name)
    )


def _adapt_compose_flags(context: LaunchContext) -> list[object]:
    """The flags of Prometheus or Alertmanager in compose.yaml, with local paths and address."""
    folder, name = context.folder, context.name
    flags = [
        interpolate_variables(flag, folder.variables)
        .replace(f"=/etc/{name}/", "=")
        .replace(f"=/{name}", "=data")
        for flag in read_compose_services()[name]["command"]
    ]
    return [*flags, f"--web.listen-address={folder.get_address(name)}"]
