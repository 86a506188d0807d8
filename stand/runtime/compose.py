"""The runtime for a stand that Docker Compose runs."""

import io
import json
import shutil
import subprocess
import sys
import tarfile
import time
from collections.abc import Iterable
from functools import partial
from typing import Any, Literal

from stand.envfile import read_env
from stand.errors import StandError
from stand.i18n import _
from stand.runtime.compose_config import read_compose_services
from stand.runtime.interface import Command, Runtime, State, require_known, wait_until
from stand.runtime.psql import build_psql_arguments

POLL_INTERVAL_SECONDS = 0.2
RUN_DIRECTORY = "/run/stand"  # RUN_DIR in the Dockerfile

Container = dict[str, Any]  # one row of `docker compose ps --format json`


class ComposeRuntime(Runtime):
    kind = "Compose"

    def is_running(self) -> bool:
        docker = shutil.which("docker", path=self.folder.environ.get("PATH"))
        if not docker or not (self.folder.path / "compose.yaml").exists():
            return False
        try:
            return bool(self._list_containers())
        except StandError:
            # There is no engine or no Compose, or .env is invalid. Only the last is an error.
            read_env(self.folder.env_file)
            return False

    def get_states(self) -> dict[str, State]:
        return {name: _get_state(container) for name, container in self._list_containers().items()}

    def get_applied_settings(self, service: str) -> dict[str, str]:
        """Return the variables and published ports of the existing container."""
        (details,) = json.loads(self._run_docker("inspect", service))
        variables = dict(entry.partition("=")[::2] for entry in details["Config"]["Env"])
        ports = [
            f"{binding['HostIp']}:{binding['HostPort']}"
            for bindings in (details["HostConfig"]["PortBindings"] or {}).values()
            for binding in bindings
        ]
        return _select_settings(service, variables, ports)

    def get_configured_settings(self, service: str) -> dict[str, str]:
        """Return the variables and published ports that a new container would get."""
        config = json.loads(self._run_compose("config", "--format", "json"))["services"][service]
        # `config` prints a valid Compose file, in which a literal dollar sign is doubled.
        variables = {key: text.replace("$$", "$") for key, text in config["environment"].items()}
        ports = [f"{port['host_ip']}:{port['published']}" for port in config.get("ports", [])]
        return _select_settings(service, variables, ports)

    def replace_services(self, *services: str) -> None:
        for service in services:
            require_known(service, read_compose_services())
        self._unpause_services(services)
        self._run_compose("up", "--detach", "--no-deps", "--force-recreate", *services)
        self._wait_until_ready(services)

    def bounce_service(self, service: str) -> None:
        require_known(service, self.get_states())
        self._unpause_services([service])
        self._run_docker("restart", service)
        self._wait_until_ready([service])

    def kill_service(self, service: str) -> None:
        if self.get_state(service) != "stopped":
            self._run_docker("kill", service)
            wait_until(
                lambda: self.get_state(service) == "stopped",
                _("{service} has not stopped", service=service),
                POLL_INTERVAL_SECONDS,
            )

    def start_services(self, *services: str) -> None:
        states = self.get_states()
        for service in services:
            require_known(service, read_compose_services())
            if service not in states:
                self._run_compose("up", "--detach", "--no-deps", service)
            elif states[service] == "paused":
                self._run_docker("unpause", service)
            elif states[service] == "stopped":
                self._run_docker("start", service)
        self._wait_until_ready(services)

    def pause_service(self, service: str) -> None:
        self.require_alive(service)
        if self.get_state(service) != "paused":
            self._run_docker("pause", service)

    def resume_service(self, service: str) -> None:
        self.require_alive(service)
        self._unpause_services([service])

    def stop_stand(self, wipe: bool = False) -> None:
        self._unpause_services(read_compose_services())
        self._run_compose("down", *(["--volumes"] if wipe else []))
        self.delete_journal()

    def write_run_file(self, service: str, name: str, content: bytes) -> None:
        require_known(service, containers := self._list_containers())
        member, archive = tarfile.TarInfo(name), io.BytesIO()
        member.size, member.mtime = len(content), int(time.time())
        with tarfile.open(fileobj=archive, mode="w") as writer:
            writer.addfile(member, io.BytesIO(content))
        destination = f"{containers[service]['ID']}:{RUN_DIRECTORY}"
        self._run_command(["docker", "cp", "-", destination], archive.getvalue())

    def get_logs_command(self, services: list[str], lines: int, follow: bool) -> Command:
        for service in services:
            require_known(service, read_compose_services())
        options = ["--tail", str(lines or "all"), *(["--follow"] if follow else [])]
        if len(services) == 1:
            options.append("--no-log-prefix")
        return Command(self._build_compose_command("logs", *options, *services), {})

    def get_client_command(self, service: Literal["postgres", "redis"]) -> Command:
        options = [] if sys.stdin.isatty() and sys.stdout.isatty() else ["-T"]
        arguments = ["exec", *options, service, *build_client_arguments(service)]
        return Command(self._build_compose_command(*arguments), {})

    def _unpause_services(self, services: Iterable[str]) -> None:
        states = self.get_states()
        for service in services:
            if states.get(service) == "paused":
                self._run_docker("unpause", service)

    def _wait_until_ready(self, services: Iterable[str]) -> None:
        for service in services:
            wait_until(
                partial(self._check_ready, service),
                _("{service} is not ready", service=service),
                POLL_INTERVAL_SECONDS,
            )

    def _check_ready(self, service: str) -> bool:
        """Return whether the service is ready. If it has exited, end its restart loop and raise."""
        container = self._list_containers()[service]
        if container["State"] in ("restarting", "exited"):
            self._run_docker("stop", service)
            cause = self._run_compose("logs", "--no-log-prefix", "--tail", "1", service).strip()
            raise StandError(
                _("{service} exited during start-up: {cause}", service=service, cause=cause)
            )
        return _get_state(container) == "running"

    def _list_containers(self) -> dict[str, Container]:
        rows = map(json.loads, self._run_compose("ps", "--all", "--format", "json").splitlines())
        return {row["Service"]: row for row in rows}

    def _run_docker(self, subcommand: str, service: str) -> str:
        """Act on one container. Compose would also act on the service's dependencies."""
        return self._run_command(["docker", subcommand, self._list_containers()[service]["ID"]])

    def _run_compose(self, *arguments: str) -> str:
        return self._run_command(self._build_compose_command(*arguments))

    def _build_compose_command(self, *arguments: str) -> list[str]:
        compose_file = str(self.folder.path / "compose.yaml")
        return ["docker", "compose", "--file", compose_file, "--profile", "*", *arguments]

    def _run_command(self, command: list[str], input_data: bytes = b"") -> str:
        result = subprocess.run(
            command,
            env=self.folder.environ,
            input=input_data,
            capture_output=True,
        )
        if result.returncode:
            cause = result.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise StandError(
                _(
                    "docker exited with status {returncode}: {cause}",
                    returncode=result.returncode,
                    cause=cause,
                )
            )
        return result.stdout.decode(errors="replace")


def build_client_arguments(service: Literal["postgres", "redis"]) -> list[str]:
    """The command line of psql or redis-cli inside the container of `service`."""
    return build_psql_arguments("psql", "-U", "shop") if service == "postgres" else ["redis-cli"]


def _get_state(container: Container) -> State:
    if container["State"] == "paused":
        return "paused"
    if container["State"] not in ("running", "restarting"):
        return "stopped"
    # A container that exits during `ps` is listed as running with an empty Health, so only
    # compose.yaml shows whether the service has a health check.
    if "healthcheck" in read_compose_services().get(container["Service"], {}):
        return "running" if container["Health"] == "healthy" else "starting"
    return "running" if container["State"] == "running" else "starting"


def _select_settings(service: str, variables: dict[str, str], ports: list[str]) -> dict[str, str]:
    """Keep the variables that compose.yaml declares: the image and Docker add others."""
    declared = read_compose_services()[service]["environment"]
    return {key: variables.get(key, "") for key in declared} | {"ports": " ".join(sorted(ports))}
