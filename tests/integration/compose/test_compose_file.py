"""compose.yaml and .env, as Compose itself reads them. No engine is needed."""

import json
import random
import re
import subprocess
from pathlib import Path

from stand.envfile import read_env
from stand.errors import StandError
from stand.folder import PORTS, get_port_variable
from stand.runtime.programs import get_program_path
from tests.support import ROOT


def resolve_services(file=ROOT / "compose.yaml", env_file="/dev/null", **variables):
    command = [
        get_program_path("docker-compose"),
        "-f",
        file,
        "--env-file",
        env_file,
        "--profile",
        "*",
    ]
    result = subprocess.run(
        [*command, "config", "--format", "json"], env=variables, capture_output=True
    )
    assert (result.returncode, result.stderr) == (0, b"")
    return json.loads(result.stdout)["services"]


def get_published_ports(services):
    return {
        (name, port["target"]): (port["host_ip"], int(port["published"]))
        for name, service in services.items()
        for port in service.get("ports", [])
    }


def test_each_port_has_its_variable_and_only_authenticated_services_leave_loopback():
    services = resolve_services()
    ports = {
        name: port
        for name, port in PORTS.items()
        if port.service in services and not port.is_local_only
    }
    assert get_published_ports(services) == {
        (port.service, port.container_port): ("127.0.0.1", port.default) for port in ports.values()
    }
    moved = {get_port_variable(name): str(port.default + 1) for name, port in ports.items()}
    published = get_published_ports(resolve_services(BIND_ADDR="0.0.0.0", **moved))
    assert published == {
        (port.service, port.container_port): (
            "0.0.0.0" if port.is_public else "127.0.0.1",
            port.default + 1,
        )
        for port in ports.values()
    }
    public = {name for (name, _), (host, _) in published.items() if host != "127.0.0.1"}
    assert public <= {"shop", "payment", "console", "gateway", "grafana"}


def test_console_bind_addr_publishes_only_the_console():
    published = get_published_ports(resolve_services(CONSOLE_BIND_ADDR="0.0.0.0"))
    assert {name for (name, _), (host, _) in published.items() if host != "127.0.0.1"} == {
        "console"
    }


def list_images(services):
    return {name: service["image"] for name, service in services.items() if "image" in service}


def test_each_image_comes_from_the_mirror_of_its_own_registry():
    defaults = list_images(resolve_services())
    assert defaults["postgres"] == "postgres:18.6"
    assert defaults["cadvisor"] == "ghcr.io/google/cadvisor:v0.60.6"

    services = resolve_services(IMAGE_PREFIX="hub.lab/")
    assert services["shop"]["build"]["args"]["IMAGE_PREFIX"] == "hub.lab/"
    mirrored = list_images(services)
    assert mirrored.pop("cadvisor") == defaults["cadvisor"]
    for name, image in mirrored.items():
        namespace = "" if "/" in defaults[name] else "library/"
        assert image == f"hub.lab/{namespace}{defaults[name]}"

    expected = defaults | {"cadvisor": "ghcr.lab/google/cadvisor:v0.60.6"}
    assert list_images(resolve_services(GHCR_PREFIX="ghcr.lab/")) == expected


def test_every_service_restarts_and_overrides_an_injected_proxy():
    for name, service in resolve_services(http_proxy="http://127.0.0.1:9").items():
        assert service["restart"] == "unless-stopped", name
        assert service["environment"]["http_proxy"] == service["environment"]["HTTP_PROXY"] == ""


def test_each_health_check_is_enabled_and_connects_only_to_its_own_container():
    checks = [each["healthcheck"] for each in resolve_services().values() if "healthcheck" in each]
    commands = " ".join(word for check in checks for word in check["test"])
    assert set(re.findall(r"(?:http://|/dev/tcp/|-h )([\w.-]+)", commands)) == {"127.0.0.1"}
    # Either form makes `up --wait` fail on Compose 2.
    assert not any(check.get("disable") or check["test"] == ["NONE"] for check in checks)


def test_no_service_needs_a_privileged_container():
    assert [name for name, service in resolve_services().items() if "privileged" in service] == []


def test_every_bind_mount_exists_on_any_docker_host():
    """Docker creates a missing source, which fails on the read-only root of its snap."""
    sources = {
        volume["source"]
        for service in resolve_services().values()
        for volume in service.get("volumes", [])
        if volume["type"] == "bind"
    }
    in_checkout = {source for source in sources if Path(source).is_relative_to(ROOT)}
    assert all(Path(source).is_dir() for source in in_checkout)
    assert sources - in_checkout == {"/", "/sys", "/var/run"}


def test_the_shops_variables_change_nothing_that_it_depends_on():
    before = resolve_services()
    shared = {"BIND_ADDR", "ADMIN_TOKEN", "LOKI_URL", "TELEMETRY_URL"}
    shop_variables = [key for key in before["shop"]["environment"] if key not in shared]
    after = resolve_services(
        **{key: "changed" for key in shop_variables if not key.startswith("OTEL_EXPORTER")}
    )
    assert after["shop"]["environment"]["LOG_LEVEL"] == "changed"
    for name in ("payment", "postgres", "redis"):
        assert after[name] == before[name]


def test_compose_parses_every_accepted_env_line_to_the_same_value(tmp_path):
    pieces = ["1", "Товар", " ", "  ", "\t", "#", " # c", "'", '"', "$", "\\", "=", ":", "\xa0"]
    generator, env_file, accepted = random.Random(1), tmp_path / ".env", []
    for number in range(4000):
        key = generator.choice(["{}", " {}", "{} ", "export {}"]).format(f"K{number}")
        line = f"{key}={''.join(generator.choices(pieces, k=generator.randint(0, 5)))}"
        env_file.write_text(line)
        try:
            read_env(env_file)
        except StandError:
            continue
        accepted.append(line)
    env_file.write_text("\r\n".join(accepted), encoding="utf-8-sig")
    stand_values = read_env(env_file)
    service = {"image": "none", "environment": {key: f"${{{key}}}" for key in stand_values}}
    (tmp_path / "compose.yaml").write_text(json.dumps({"name": "x", "services": {"x": service}}))

    compose_values = resolve_services(tmp_path / "compose.yaml", env_file)["x"]["environment"]
    assert len(stand_values) > 1000
    assert {key: text.replace("$$", "$") for key, text in compose_values.items()} == stand_values
