"""Read compose.yaml and the services' configuration files, and adapt them to the local runner."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from functools import cache
from typing import Any

import yaml

from stand.folder import ASSETS_DIRECTORY, PORTS, Folder, get_port_names
from stand.runtime.variables import PORT_VARIABLES, list_referenced_variables

VARIABLE = re.compile(r"\$\{(\w+)(?::([-+])((?:\$\{[^}]*\}|[^}])*))?\}")
PORT_NAMES = {f"{port.service}:{port.container_port}": name for name, port in PORTS.items()}
COMPOSE_ADDRESS = re.compile(rf"(?<![\w.-])({'|'.join(PORT_NAMES)})\b")


@cache
def read_compose_services() -> dict[str, Any]:
    document = yaml.load((ASSETS_DIRECTORY / "compose.yaml").read_bytes(), yaml.CSafeLoader)
    return dict(document["services"])


def list_private_keys(service: str) -> set[str]:
    """The environment keys of `service` that depend only on variables no other service reads."""
    services = read_compose_services()
    reader_counts = Counter(
        variable for each in services.values() for variable in list_referenced_variables(str(each))
    )
    private = {name for name, count in reader_counts.items() if count == 1} - PORT_VARIABLES
    return {
        key
        for key, template in services.get(service, {}).get("environment", {}).items()
        if (variables := list_referenced_variables(str(template))) and variables <= private
    }


def rewrite_addresses(text: str, folder: Folder) -> str:
    """Replace Compose addresses with local ones: `postgres:5432` with `127.0.0.1:15432`."""
    return COMPOSE_ADDRESS.sub(lambda match: folder.get_address(PORT_NAMES[match[0]]), text)


def interpolate_variables(text: str, variables: Mapping[str, str]) -> str:
    """Expand `${KEY}`, `${KEY:-default}` and `${KEY:+replacement}` as Compose does."""

    def get_replacement(match: re.Match[str]) -> str:
        value, operator = variables.get(match[1], ""), match[2]
        operand = interpolate_variables(match[3] or "", variables)
        return (value and operand) if operator == "+" else (value or operand)

    return VARIABLE.sub(get_replacement, text)


def build_environment(service: str, folder: Folder) -> dict[str, str]:
    """The `environment` section of `service`, with variables and addresses resolved."""
    templates = read_compose_services().get(service, {}).get("environment", {})
    return {
        key: rewrite_addresses(interpolate_variables(str(template), folder.variables), folder)
        for key, template in templates.items()
    }


def read_config_file(name: str, folder: Folder) -> str:
    return rewrite_addresses(folder.get_asset_path(name).read_text(encoding="utf-8-sig"), folder)


def render_prometheus_config(folder: Folder, members: Collection[str]) -> str:
    """Omits the jobs of services that are not in `members`, which would always be down."""
    member_addresses = set(map(folder.get_address, get_port_names(members)))

    def has_member_target(job: Any) -> bool:
        groups = job["static_configs"]
        return any(member_addresses.intersection(group["targets"]) for group in groups)

    document = yaml.load(read_config_file("prometheus/prometheus.yml", folder), yaml.CSafeLoader)
    sections = ((document, "scrape_configs"), (document["alerting"], "alertmanagers"))
    for section, key in sections:
        for job in section[key]:
            for lookup in job.pop("dns_sd_configs", ()):  # only Compose resolves service names
                addresses = [f"{name.rstrip('.')}:{lookup['port']}" for name in lookup["names"]]
                targets = [rewrite_addresses(address, folder) for address in addresses]
                job["static_configs"] = [{"targets": targets}]
        section[key] = list(filter(has_member_target, section[key]))
    config_directory = folder.get_asset_path("prometheus")
    document["rule_files"] = [str(config_directory / glob) for glob in document["rule_files"]]
    return yaml.safe_dump(document)
