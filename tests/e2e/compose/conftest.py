"""The Compose tests share one stand, because building and starting it takes minutes."""

import json
import os
import subprocess

import pytest

from stand.folder import Folder
from stand.runtime import find_runtime
from tests.e2e.compose.project import (
    LATEST_COMPOSE,
    PROXY_URL,
    README_COMMAND,
    build_service_images,
    copy_checkout,
    remove_built_images,
    run_compose,
    select_compose_version,
)
from tests.support import Stand, create_stand, stub_images


@pytest.fixture(scope="session")
def compose_stand(tmp_path_factory):
    stub_images.build_images()
    checkout = tmp_path_factory.mktemp("checkout") / "shop"
    copy_checkout(checkout)
    docker_config = tmp_path_factory.mktemp("docker")
    proxies = {"default": {"httpProxy": PROXY_URL, "httpsProxy": PROXY_URL}}
    (docker_config / "config.json").write_text(json.dumps({"proxies": proxies}))
    inspect_context = ["docker", "context", "inspect", "--format", "{{.Endpoints.docker.Host}}"]
    with create_stand("loki", "tempo", "telemetry") as port_reservation:
        # The ports are in the environment, so that the checkout has no .env, like a new clone.
        environ = port_reservation.folder.variables | stub_images.PREFIX_VARIABLES
        environ |= {
            "STAND_DIR": str(checkout),
            "DOCKER_HOST": subprocess.check_output(inspect_context, text=True).strip(),
            "DOCKER_CONFIG": str(docker_config),
            "DOCKER_BUILDKIT": "0",  # BuildKit needs the buildx plugin
            "COMPOSE_PROJECT_NAME": f"shop-test-{os.getpid()}",
        }
        stand = Stand(Folder(checkout, environ), None, ())
        select_compose_version(stand, LATEST_COMPOSE)
        try:
            build_service_images(stand)
            run_compose(stand, *README_COMMAND, timeout=900)
            stand.runtime = find_runtime(stand.folder)
            yield stand
        finally:
            run_compose(stand, "--profile", "*", "down", "--volumes", "-t", "0")
            remove_built_images(stand)
