"""What the JSON of a Deployment or a StatefulSet, and of its pods, says about a service."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from stand.runtime.interface import State
from stand.runtime.kubernetes.chart import read_chart_services
from stand.runtime.kubernetes.kubectl import NAME_LABEL, Resource

# Kubernetes does not know that a process is stopped by a signal. The value is the container's ID,
# so the annotation has no effect once the kubelet has restarted the container.
PAUSED_ANNOTATION = "shop-stand/paused-container"
IMAGE_ERRORS = ("ErrImageNeverPull", "ImagePullBackOff", "InvalidImageName")


@dataclass(frozen=True)
class Pod:
    resource: Resource

    @property
    def name(self) -> str:
        return str(self.resource["metadata"]["name"])

    @property
    def uid(self) -> str:
        return str(self.resource["metadata"]["uid"])

    @property
    def container(self) -> dict[str, Any]:
        """The status of the service's container. Empty until the pod is on a node."""
        statuses = self.resource["status"].get("containerStatuses", [])
        service = self.resource["metadata"]["labels"][NAME_LABEL]
        return next((status for status in statuses if status["name"] == service), {})

    @property
    def is_terminating(self) -> bool:
        return "deletionTimestamp" in self.resource["metadata"]

    @property
    def is_running(self) -> bool:
        return "running" in self.container.get("state", {})

    @property
    def is_ready(self) -> bool:
        return bool(self.container.get("ready"))

    @property
    def is_paused(self) -> bool:
        paused_id = self.resource["metadata"].get("annotations", {}).get(PAUSED_ANNOTATION)
        return self.is_running and paused_id == self.container["containerID"]

    @property
    def restart_count(self) -> int:
        return int(self.container.get("restartCount", 0))

    @property
    def exit_count(self) -> int:
        """Includes the exit after which the container is waiting to be restarted."""
        has_run = self.container.get("lastState") or "terminated" in self.container.get("state", {})
        return self.restart_count + bool(has_run and not self.is_running)

    def find_image_error(self) -> str:
        statuses = self.resource["status"].get("initContainerStatuses", [])
        for status in (*statuses, self.container):
            waiting = status.get("state", {}).get("waiting", {})
            if waiting.get("reason") in IMAGE_ERRORS:
                return str(waiting.get("message", waiting["reason"]))
        return ""


@dataclass(frozen=True)
class Workload:
    resource: Resource
    pods: list[Pod]  # including terminating ones

    @property
    def service(self) -> str:
        return str(self.resource["metadata"]["name"])

    @property
    def reference(self) -> str:
        """Its name for kubectl, such as `deployment/shop`."""
        return f"{self.resource['kind'].lower()}/{self.service}"

    @property
    def current_pods(self) -> list[Pod]:
        return [pod for pod in self.pods if not pod.is_terminating]

    @property
    def running_pods(self) -> list[Pod]:
        return [pod for pod in self.current_pods if pod.is_running]

    @property
    def state(self) -> State:
        if not self.resource["spec"]["replicas"]:
            return "stopped"
        if any(pod.is_paused for pod in self.current_pods):
            return "paused"
        is_ready = any(pod.is_ready for pod in self.current_pods)
        return "running" if is_ready else "starting"

    @property
    def is_rolled_out(self) -> bool:
        """Whether it has only pods of its current template, and all of them are ready."""
        status, replica_count = self.resource["status"], self.resource["spec"]["replicas"]
        return (
            status.get("observedGeneration") == self.resource["metadata"]["generation"]
            and status.get("updatedReplicas") == status.get("readyReplicas") == replica_count
            and len(self.pods) == len(self.running_pods) == replica_count
        )

    def find_obstacle(self) -> str:
        """Why a pod is missing or not ready, as Kubernetes reports it."""
        for resource in (*(pod.resource for pod in self.current_pods), self.resource):
            for condition in resource["status"].get("conditions", []):
                has_failed = (condition["status"] == "True") == (
                    condition["type"] == "ReplicaFailure"
                )
                if has_failed and condition.get("message") and condition["type"] != "Available":
                    return str(condition["message"])
        return ""


def parse_workloads(resources: Iterable[Resource]) -> dict[str, Workload]:
    """Group Deployments, StatefulSets and pods by service. Evicted pods are omitted.

    So is a workload that is not a service of the chart, such as a drill's replicas.
    """
    pods: dict[str, list[Pod]] = {}
    workloads = {}
    for resource in resources:
        service = resource["metadata"]["labels"].get(NAME_LABEL, "")
        if resource["kind"] != "Pod":
            workloads[service] = Workload(resource, pods.setdefault(service, []))
        elif resource["status"].get("phase") not in ("Failed", "Succeeded"):
            pods.setdefault(service, []).append(Pod(resource))
    return {name: workloads[name] for name in read_chart_services() if name in workloads}
