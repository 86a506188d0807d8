"""Set up and drive the Compose project of the tests."""

import json
import shutil
from pathlib import Path

from stand.runtime.compose_config import read_compose_services
from stand.runtime.programs import install_environment
from tests.support import ROOT

# The oldest Compose 2 that conda-forge has, and the latest release.
OLDEST_COMPOSE, LATEST_COMPOSE = "2.26", "5"
README_COMMAND = ("--profile", "monitoring", "up", "-d", "--wait")
README_SERVICES = set(read_compose_services()) - {"gateway"}
PROXY_URL = "http://127.0.0.1:9"


def copy_checkout(target):
    ignored = shutil.ignore_patterns(".git", ".venv", ".env", "tests", "__pycache__", ".*cache")
    shutil.copytree(ROOT, target, ignore=ignored)
    # Lookups of stopped services stay in the container, whatever the host's DNS server does.
    compose_file = target / "compose.yaml"
    anchor = b"x-service: &service\n"
    compose_file.write_bytes(
        compose_file.read_bytes().replace(anchor, anchor + b"  dns: 127.0.0.1\n")
    )
    for path in target.rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))


def select_compose_version(stand, version):
    plugin = Path(stand.folder.environ["DOCKER_CONFIG"], "cli-plugins/docker-compose")
    plugin.parent.mkdir(exist_ok=True)
    plugin.unlink(missing_ok=True)
    plugin.symlink_to(install_environment(f"docker-compose {version}.*") / "bin/docker-compose")


def run_compose(stand, *arguments, **options):
    compose_file = stand.folder.path / "compose.yaml"
    return stand.run_command("docker", "compose", "-f", compose_file, *arguments, **options)


def run_in_container(stand, service, *command):
    return run_compose(stand, "exec", "-T", service, *command).stdout


def get_container_ids(stand):
    rows = map(json.loads, run_compose(stand, "ps", "--format", "json").stdout.splitlines())
    return {row["Service"]: row["ID"] for row in rows}


def build_service_images(stand):
    """The built services have one Dockerfile. Without BuildKit, each would build it separately."""
    run_compose(stand, "build", "shop", timeout=900)
    project = stand.folder.environ["COMPOSE_PROJECT_NAME"]
    services = read_compose_services()
    for name, service in services.items():
        if "build" in service:
            assert service["build"] == services["shop"]["build"]
            stand.run_command("docker", "tag", f"{project}-shop", f"{project}-{name}")


def remove_built_images(stand):
    """`down --rmi` deletes concurrently, which often fails when services share an image."""
    pattern = stand.folder.environ["COMPOSE_PROJECT_NAME"] + "-*"
    listing = stand.run_command("docker", "images", "--format", "{{.Repository}}", pattern)
    for name in listing.stdout.split():
        stand.run_command("docker", "rmi", name)
