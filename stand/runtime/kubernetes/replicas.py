"""A second Deployment of the shop, whose pods a drill lets Kubernetes restart and replace.

The shop's own pod holds the experiment's lock and its live knobs, so it must stay as it is. The
replicas share its PostgreSQL, Redis and payment stub, and the chart's Service routes to them.
"""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from stand.folder import PORTS, REPLICAS_NAME
from stand.i18n import _
from stand.runtime.interface import wait_until
from stand.runtime.kubernetes.kubectl import NAME_LABEL, Kubectl, Resource
from stand.runtime.kubernetes.pods import PodController
from stand.runtime.kubernetes.workloads import Pod

REPLICAS_PORT = PORTS["shop"].container_port
POLL_INTERVAL_SECONDS = 1  # kubectl competes for CPU with the pods that it waits for
PROBE_TIMING = {"periodSeconds": 2, "timeoutSeconds": 2, "failureThreshold": 3}
STARTUP_TIMING = {"periodSeconds": 1, "timeoutSeconds": 2, "failureThreshold": 120}
# Exits when the shop listens. A pod without a readiness probe is ready long before that.
WAIT_FOR_PORT = f"until (: <>/dev/tcp/127.0.0.1/{REPLICAS_PORT}) 2>/dev/null; do sleep 0.2; done"


@dataclass
class PodOptions:
    readiness_probe: str = ""  # an HTTP path; empty for no probe
    liveness_probe: str = ""
    pre_stop: int = 0  # seconds between the pod's deletion and SIGTERM


class Replicas:
    def __init__(self, kubectl: Kubectl) -> None:
        self._kubectl = kubectl

    def create_deployment(
        self, count: int, options: PodOptions, variables: Mapping[str, str]
    ) -> list[Pod]:
        """Replace any earlier replicas, and return the pods when all of them serve requests."""
        self.delete_deployment()
        controller = PodController(self._kubectl)
        (shop,) = controller.get_workloads("shop")
        deployment = build_deployment(shop.resource, count, options, variables)
        self._kubectl.write_object("create", deployment)
        wait_until(
            lambda: sum(pod.is_ready for pod in self.list_pods()) == count,
            _("the replicas are not ready"),
            POLL_INTERVAL_SECONDS,
        )
        pods = self.list_pods()
        for pod in pods:
            controller.run_in_pod(pod, "bash", "-c", WAIT_FOR_PORT)
        return pods

    def start_rolling_update(self) -> None:
        self._kubectl.run_command("rollout", "restart", f"deployment/{REPLICAS_NAME}")

    def delete_deployment(self) -> None:
        """Returns when the pods are gone."""
        arguments = ("delete", f"deployment/{REPLICAS_NAME}", "--ignore-not-found", "--wait=false")
        self._kubectl.run_command(*arguments)
        wait_until(
            lambda: not self.list_pods(), _("the replicas have not stopped"), POLL_INTERVAL_SECONDS
        )

    def list_pods(self) -> list[Pod]:
        selector = f"--selector={NAME_LABEL}={REPLICAS_NAME}"
        return list(map(Pod, self._kubectl.get_objects("pods", selector)))


def build_deployment(
    shop: Resource, count: int, options: PodOptions, variables: Mapping[str, str]
) -> Resource:
    """Copy the `shop` Deployment. The pods keep the label that the NetworkPolicy selects."""
    labels = shop["spec"]["selector"]["matchLabels"] | {NAME_LABEL: REPLICAS_NAME}
    pod = deepcopy(shop["spec"]["template"]["spec"])
    # A replica has a history of its own and no saved knobs, so it can run on any node.
    del pod["affinity"], pod["initContainers"]
    pod["volumes"] = [{"name": volume["name"], "emptyDir": {}} for volume in pod["volumes"]]
    _configure_container(pod["containers"][0], options, variables)
    # `helm uninstall` deletes the owner, and Kubernetes then deletes the replicas.
    owner = {"apiVersion": "apps/v1", "kind": "Deployment", "name": shop["metadata"]["name"]}
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {
            "name": REPLICAS_NAME,
            "ownerReferences": [owner | {"uid": shop["metadata"]["uid"]}],
        },
        "spec": {
            "replicas": count,
            "strategy": {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}},
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": pod},
        },
    }


def _configure_container(
    container: dict[str, Any], options: PodOptions, variables: Mapping[str, str]
) -> None:
    container["name"] = REPLICAS_NAME
    container["env"] = [entry for entry in container["env"] if entry["name"] not in variables]
    container["env"] += [{"name": name, "value": value} for name, value in variables.items()]
    # A startup probe also delays readiness, which would hide the lack of a readiness probe.
    del container["startupProbe"], container["readinessProbe"], container["livenessProbe"]
    if options.readiness_probe:
        container["readinessProbe"] = _build_probe(options.readiness_probe, PROBE_TIMING)
    if options.liveness_probe:
        container["livenessProbe"] = _build_probe(options.liveness_probe, PROBE_TIMING)
        # Otherwise a slow start would count as a failure.
        container["startupProbe"] = _build_probe("/healthz", STARTUP_TIMING)
    if options.pre_stop:
        container["lifecycle"] = {"preStop": {"sleep": {"seconds": options.pre_stop}}}


def _build_probe(path: str, timing: dict[str, int]) -> dict[str, Any]:
    return {"httpGet": {"path": path, "port": REPLICAS_PORT}, **timing}
