"""Carry a service's RUN_DIR, with its live knobs, over to its next pod.

RUN_DIR is an emptyDir, which is deleted with the pod. Its files are saved in a Secret, from which
an init container of the chart restores them.
"""

import json
from base64 import b64encode

from stand.runtime.compose import RUN_DIRECTORY
from stand.runtime.kubernetes.kubectl import STAND_LABELS, Kubectl
from stand.runtime.kubernetes.pods import PodController
from stand.runtime.kubernetes.workloads import Workload

# Prints the `data` of a Secret.
READ_SCRIPT = f"""
import base64, json, pathlib
files = [path for path in pathlib.Path({RUN_DIRECTORY!r}).iterdir() if path.is_file()]
print(json.dumps({{path.name: base64.b64encode(path.read_bytes()).decode() for path in files}}))
"""


class RunFiles:
    def __init__(self, kubectl: Kubectl) -> None:
        self._kubectl, self._pods = kubectl, PodController(kubectl)

    def read_files(self, workload: Workload) -> dict[str, str]:
        """The files of the running container, in Base64 by name."""
        if not (_is_restorable(workload) and workload.running_pods):
            return {}
        command = ("python", "-I", "-S", "-c", READ_SCRIPT)
        return dict(json.loads(self._pods.run_in_pod(workload.running_pods[0], *command)))

    def save_files(self, workload: Workload, files: dict[str, str]) -> None:
        """Without `files`, those that were saved earlier are kept."""
        if files:
            metadata = {"name": _get_secret_name(workload), "labels": STAND_LABELS}
            secret = {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": files}
            self._kubectl.apply_object(secret)

    def write_file(self, workload: Workload, name: str, content: bytes) -> None:
        for pod in workload.running_pods:
            command = ("sh", "-c", 'cat > "$0"', f"{RUN_DIRECTORY}/{name}")
            self._pods.run_in_pod(pod, *command, input_data=content)
        if not workload.running_pods:
            secrets = self._kubectl.get_objects(f"secret/{_get_secret_name(workload)}")
            saved = secrets[0].get("data", {}) if secrets else {}
            self.save_files(workload, saved | {name: b64encode(content).decode()})

    def delete_saved_files(self, workloads: list[Workload]) -> None:
        if names := [_get_secret_name(each) for each in workloads if _is_restorable(each)]:
            self._kubectl.run_command("delete", "secret", *names, "--ignore-not-found")


def _get_secret_name(workload: Workload) -> str:
    return f"{workload.service}-run-files"


def _is_restorable(workload: Workload) -> bool:
    volumes = workload.resource["spec"]["template"]["spec"].get("volumes", [])
    secret_names = [volume["secret"]["secretName"] for volume in volumes if "secret" in volume]
    return _get_secret_name(workload) in secret_names
