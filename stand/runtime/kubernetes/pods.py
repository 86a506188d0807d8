"""Query, scale, signal and wait for the pods of the stand's services."""

from collections.abc import Collection
from typing import Literal

from servicekit.polling import block_until
from stand.errors import StandError
from stand.i18n import _
from stand.runtime.interface import require_known, wait_until
from stand.runtime.kubernetes.kubectl import STAND_SELECTOR, Kubectl
from stand.runtime.kubernetes.workloads import PAUSED_ANNOTATION, Pod, Workload, parse_workloads

POLL_INTERVAL_SECONDS = 0.3
READY_TIMEOUT_SECONDS = 300  # a node may have to pull the images and attach the volumes


class PodController:
    def __init__(self, kubectl: Kubectl) -> None:
        self._kubectl = kubectl

    def find_workloads(self) -> dict[str, Workload]:
        kinds, selector = "deployments,statefulsets,pods", f"--selector={STAND_SELECTOR}"
        return parse_workloads(self._kubectl.get_objects(kinds, selector))

    def get_workloads(self, *services: str) -> list[Workload]:
        """Those of `services`, or all if there are none."""
        if not (workloads := self.find_workloads()):
            raise self._kubectl.make_no_stand_error()
        for service in services:
            require_known(service, workloads)
        return [workloads[service] for service in services or workloads]

    def scale_workloads(self, workloads: Collection[Workload], replica_count: int) -> None:
        if references := [workload.reference for workload in workloads]:
            self._kubectl.run_command("scale", f"--replicas={replica_count}", *references)

    def run_in_pod(self, pod: Pod, *command: str, input_data: bytes = b"") -> str:
        options = [f"--container={pod.container['name']}", *(["--stdin"] if input_data else [])]
        return self._kubectl.run_command(
            "exec", pod.name, *options, "--", *command, input_data=input_data
        )

    def signal_pod(self, pod: Pod, signal_name: Literal["STOP", "CONT", "KILL"]) -> None:
        """Signal every process of the pod except PID 1, which only holds its namespaces."""
        # Otherwise PID 1 is the service. Kubernetes also rejects this field together with hostPID.
        if not pod.resource["spec"].get("shareProcessNamespace"):
            raise StandError(
                _("the pod {pod} cannot be signalled without shareProcessNamespace", pod=pod.name)
            )
        self.run_in_pod(pod, "sh", "-c", f"kill -{signal_name} -1")

    def pause_pods(self, workload: Workload) -> None:
        for pod in workload.running_pods:
            try:
                self.signal_pod(pod, "STOP")
                self._annotate_pod(pod, f"{PAUSED_ANNOTATION}={pod.container['containerID']}")
            except BaseException:  # `stand reset` would not find a pause without its annotation
                self.signal_pod(pod, "CONT")
                raise

    def resume_pods(self, workload: Workload) -> None:
        for pod in workload.running_pods:
            if pod.is_paused:
                self.signal_pod(pod, "CONT")
                self._annotate_pod(pod, f"{PAUSED_ANNOTATION}-")

    def wait_until_stopped(self, *services: str) -> None:
        wait_until(
            lambda: not any(workload.pods for workload in self.get_workloads(*services)),
            _("one of {services} has not stopped", services=", ".join(services)),
            POLL_INTERVAL_SECONDS,
        )

    def wait_until_ready(self, service: str) -> None:
        """Raises as soon as its image is unavailable, or its container exits during this call."""
        first_exit_counts: dict[str, int] = {}

        def check_ready() -> bool:
            (workload,) = self.get_workloads(service)
            for pod in workload.current_pods:
                if image_error := pod.find_image_error():
                    raise StandError(
                        _(
                            "the image of {service} is not available ({cause}); see "
                            "docs/kubernetes.md",
                            service=service,
                            cause=image_error,
                        )
                    )
                if pod.exit_count > first_exit_counts.setdefault(pod.uid, pod.exit_count):
                    raise StandError(
                        _(
                            "{service} exited during start-up: {cause}",
                            service=service,
                            cause=self._read_last_line_before_exit(pod),
                        )
                    )
            return workload.is_rolled_out

        timeout = READY_TIMEOUT_SECONDS
        if not block_until(check_ready, timeout=timeout, interval=POLL_INTERVAL_SECONDS):
            raise StandError(
                _(
                    "{service} is not ready after {timeout} s: {cause}",
                    service=service,
                    timeout=timeout,
                    cause=self.get_workloads(service)[0].find_obstacle(),
                )
            )

    def _read_last_line_before_exit(self, pod: Pod) -> str:
        options = [f"--container={pod.container['name']}", f"--previous={pod.is_running}"]
        return self._kubectl.run_command("logs", pod.name, "--tail=1", *options).strip()

    def _annotate_pod(self, pod: Pod, annotation: str) -> None:
        self._kubectl.run_command("annotate", "--overwrite", f"pod/{pod.name}", annotation)
