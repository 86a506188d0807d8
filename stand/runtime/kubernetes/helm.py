"""Run Helm in the stand's namespace."""

import json
import subprocess
from typing import NamedTuple

from stand.runtime.kubernetes.chart import CHART_DIRECTORY, Values
from stand.runtime.kubernetes.kubectl import Kubectl, make_command_error
from stand.runtime.programs import get_program_path

MAX_REVISION_COUNT = 5


class Release(NamedTuple):
    name: str
    values: Values  # those that the user supplied
    labels: dict[str, str]


class Helm:
    def __init__(self, kubectl: Kubectl) -> None:
        self._kubectl = kubectl

    def list_releases(self) -> dict[str, str]:
        """The chart of each release in the namespace, such as `shop-stand-1.2.3`, by name."""
        releases = json.loads(self._run_command("list", "--output=json"))
        return {release["name"]: release["chart"] for release in releases}

    def read_release(self, name: str) -> Release:
        values = json.loads(self._run_command("get", "values", name, "--output=json"))
        metadata = json.loads(self._run_command("get", "metadata", name, "--output=json"))
        return Release(name, values or {}, metadata.get("labels") or {})

    def apply_release(self, release: Release, *options: str) -> None:
        """Install or upgrade it, without waiting for the pods. Tokens go to stdin."""
        self._run_command(
            *("upgrade", "--install", release.name, str(CHART_DIRECTORY), *options),
            *("--reset-values", "--values=-", f"--history-max={MAX_REVISION_COUNT}"),
            "--force-conflicts",  # with fields that a drill or `kubectl edit` has changed
            *(f"--labels={key}={value}" for key, value in release.labels.items()),
            input_data=json.dumps(release.values).encode(),
        )

    def uninstall_release(self, name: str) -> None:
        self._run_command("uninstall", name)

    def _run_command(self, *arguments: str, input_data: bytes = b"") -> str:
        kubectl = self._kubectl
        options = [f"--namespace={kubectl.namespace}", f"--kube-context={kubectl.context}"]
        # A Helm that is killed leaves its release locked. On Ctrl-C, subprocess.run would kill it;
        # Popen waits for it.
        with subprocess.Popen(
            [get_program_path("helm"), *arguments, *options],
            env=kubectl.environ,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as process:
            output, errors = process.communicate(input_data)
        if process.returncode:
            cause = " ".join(errors.decode(errors="replace").rpartition("Error: ")[2].split())
            raise make_command_error("helm", arguments[0], cause)
        return output.decode()
