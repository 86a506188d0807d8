"""Generate the Helm chart's copy of compose.yaml and of the services' configuration files.

A chart can read only its own directory. `python -m devtools.reference` writes these files.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import yaml

from stand.folder import PORTS
from stand.runtime.compose_config import VARIABLE, interpolate_variables

ROOT = Path(__file__).resolve().parents[1]
CHART_PATH = "deploy/shop-stand"
HEADER = "# Generated from {source} by `python -m devtools.reference`. Do not edit.\n"

TOKEN_VARIABLES = ("ADMIN_TOKEN", "TEAM_TOKEN")
# A pod is reachable from the cluster, so its services must refuse to start without a token.
FIXED_VARIABLES = {"BIND_ADDR": "0.0.0.0", "CONSOLE_BIND_ADDR": "0.0.0.0"}
# The chart has neither Loki nor Tempo.
DEFAULT_VARIABLES = {
    "LOKI_URL": "http://telemetry:8004",
    "OTEL_EXPORTER_OTLP_ENDPOINT": "http://telemetry:8004",
}
# Only Docker needs these, or only a service that the chart does not have.
OMITTED_KEYS = ("http_proxy", "HTTP_PROXY", "GRAFANA_PORT")


def read_yaml(name: str) -> Any:
    return yaml.load((ROOT / name).read_bytes(), yaml.CSafeLoader)


def list_chart_services() -> list[str]:
    return list(read_yaml(f"{CHART_PATH}/services.yaml"))


def render_services() -> str:
    compose_services = read_yaml("compose.yaml")["services"]
    names = list_chart_services()
    absent_services = compose_services.keys() - names
    services = {
        name: _convert_service(name, compose_services[name], absent_services) for name in names
    }
    return _dump_yaml(services, "compose.yaml")


def render_prometheus_config() -> str:
    """Omits the jobs of services that the chart does not have, which would always be down."""
    source = "prometheus/prometheus.yml"
    document, services = read_yaml(source), list_chart_services()
    del document["alerting"]
    document["rule_files"] = ["rules.yml"]  # a ConfigMap has no subdirectories
    jobs = []
    for job in document["scrape_configs"]:
        hosts = [
            target.partition(":")[0]
            for group in job.get("static_configs", ())
            for target in group["targets"]
        ]
        for lookup in job.get("dns_sd_configs", ()):
            # A Service's short name resolves only through the search domains.
            hosts = lookup["names"] = [name.rstrip(".") for name in lookup["names"]]
        if all(host in services for host in hosts):
            jobs.append(job)
    return _dump_yaml(document | {"scrape_configs": jobs}, source)


def render_prometheus_rules() -> str:
    files = sorted((ROOT / "prometheus/rules").glob("*.yml"))
    groups = [group for file in files for group in read_yaml(str(file))["groups"]]
    return _dump_yaml({"groups": groups}, "prometheus/rules/")


def render_gateway_config() -> str:
    source = "gateway/traefik.yml"
    return _dump_yaml(read_yaml(source), source)


def _convert_service(name: str, service: Any, absent_services: set[str]) -> dict[str, Any]:
    templates = service["environment"]
    environment = {
        key: _convert_variable(str(template))
        for key, template in templates.items()
        if key not in (*TOKEN_VARIABLES, *OMITTED_KEYS)
    }
    mounts = [volume.split(":") for volume in service.get("volumes", ())]
    return {
        "image": interpolate_variables(service.get("image", ""), {}),
        # Compose and Kubernetes both read $$ as $.
        "command": service.get("entrypoint", []),
        "args": [interpolate_variables(each, {}) for each in service.get("command", ())],
        "ports": [port.container_port for port in PORTS.values() if port.service == name],
        "claims": {source: path for source, path, *_ in mounts if not source.startswith(".")},
        "stopGraceSeconds": int(service.get("stop_grace_period", "30s").removesuffix("s")),
        "sharedMemory": service.get("shm_size", "").replace("m", "Mi"),
        "tokens": [key for key in TOKEN_VARIABLES if key in templates],
        "environment": {
            key: entry
            for key, entry in environment.items()
            if urlsplit(entry["value"]).hostname not in absent_services
        },
    }


def _convert_variable(template: str) -> dict[str, str]:
    """Return the default `value`, and the `variable` that overrides it, if there is one."""
    entry = {"value": interpolate_variables(template, DEFAULT_VARIABLES | FIXED_VARIABLES)}
    match = VARIABLE.fullmatch(template)
    return entry | {"variable": match[1]} if match and match[1] not in FIXED_VARIABLES else entry


def _dump_yaml(document: object, source: str) -> str:
    text = yaml.safe_dump(document, sort_keys=False, default_flow_style=None, width=200)
    return HEADER.format(source=source) + text


CHART_RENDERERS: dict[str, Callable[[], str]] = {
    f"{CHART_PATH}/generated/services.yaml": render_services,
    f"{CHART_PATH}/generated/prometheus/prometheus.yml": render_prometheus_config,
    f"{CHART_PATH}/generated/prometheus/rules.yml": render_prometheus_rules,
    f"{CHART_PATH}/generated/gateway/traefik.yml": render_gateway_config,
}
