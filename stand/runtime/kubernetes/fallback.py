"""Make the Service of a stopped service refuse connections, as a stopped process does.

Without endpoints, kube-proxy rejects a connection with an ICMP error. Linux sends about one such
error per second, so most connections would time out. The Service therefore gets a fallback
endpoint: a pod that does not listen on its ports.
"""

from contextlib import suppress

from stand.errors import StandError
from stand.runtime.kubernetes.chart import read_chart_services
from stand.runtime.kubernetes.kubectl import STAND_LABELS, Kubectl, Resource
from stand.runtime.kubernetes.workloads import Pod, Workload

# It calls no other service, so no connection has to return to the pod that opened it.
FALLBACK_SERVICE = "telemetry"


def add_fallback_endpoint(kubectl: Kubectl, service: str, fallback: Workload) -> None:
    for pod in fallback.running_pods:
        with suppress(StandError):  # the `edit` and `admin` roles may not write EndpointSlices
            kubectl.apply_object(_build_endpoint_slice(service, pod))


def _build_endpoint_slice(service: str, pod: Pod) -> Resource:
    address = pod.resource["status"]["podIP"]
    owner = {"apiVersion": "v1", "kind": "Pod", "name": pod.name, "uid": pod.uid}
    return {
        "apiVersion": "discovery.k8s.io/v1",
        "kind": "EndpointSlice",
        "metadata": {
            "name": f"{service}-fallback",
            "labels": STAND_LABELS | {"kubernetes.io/service-name": service},
            "ownerReferences": [owner],  # it is deleted with the pod, whose address may be reused
        },
        "addressType": "IPv6" if ":" in address else "IPv4",
        "ports": [
            {"name": f"port-{port}", "port": port}
            for port in read_chart_services()[service]["ports"]
        ],
        "endpoints": [
            {
                "addresses": [address],
                # A terminating endpoint gets connections only while there is no ready one.
                "conditions": {"ready": False, "serving": True, "terminating": True},
            }
        ],
    }
