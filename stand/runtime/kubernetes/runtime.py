"""The runtime for a stand in a Kubernetes namespace.

Kubernetes restarts whatever exits, so a service is stopped by scaling its workload to 0.
"""

import shlex
import sys
from collections.abc import Collection, Mapping
from typing import Any, Literal

from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _
from stand.runtime.compose import build_client_arguments
from stand.runtime.compose_config import read_compose_services
from stand.runtime.interface import JOURNAL_NAME, Command, Runtime, State, require_known
from stand.runtime.kubernetes import chart
from stand.runtime.kubernetes.fallback import FALLBACK_SERVICE, add_fallback_endpoint
from stand.runtime.kubernetes.installation import Installation
from stand.runtime.kubernetes.kubectl import NAME_LABEL, STAND_SELECTOR, Kubectl
from stand.runtime.kubernetes.pods import PodController
from stand.runtime.kubernetes.replicas import Replicas
from stand.runtime.kubernetes.run_files import RunFiles
from stand.runtime.kubernetes.workloads import Workload


class KubernetesRuntime(Runtime):
    kind = "Kubernetes"

    def __init__(self, folder: Folder) -> None:
        super().__init__(folder)
        self.kubectl = Kubectl.of(folder)
        self.journal_name = f"{self.kubectl.namespace}.{JOURNAL_NAME}"
        self._pods, self._run_files = PodController(self.kubectl), RunFiles(self.kubectl)
        self.replicas = Replicas(self.kubectl)
        self._installation = Installation(folder, self.kubectl)

    def is_running(self) -> bool:
        return any(each.state != "stopped" for each in self._pods.find_workloads().values())

    def get_states(self) -> dict[str, State]:
        return {workload.service: workload.state for workload in self._pods.get_workloads()}

    def get_applied_settings(self, service: str) -> dict[str, str]:
        return _select_settings(service, self._installation.get_applied_variables())

    def get_configured_settings(self, service: str) -> dict[str, str]:
        return _select_settings(service, self._installation.get_configured_variables())

    def start_stand(self, without: Collection[str] = ()) -> None:
        """Install or upgrade the chart, and start the services that are stopped."""
        for name in without:
            require_known(name, read_compose_services())
            if name in chart.read_chart_services() and name not in chart.OPTIONAL_SERVICES:
                raise StandError(
                    _("--without {name}: the stand cannot run without {name}", name=name)
                )
        self._installation.install_chart({*without} & {*chart.OPTIONAL_SERVICES})
        self._start_workloads(self._pods.get_workloads())

    def stop_stand(self, wipe: bool = False) -> None:
        if wipe:
            self._installation.require_ownership()
        if workloads := list(self._pods.find_workloads().values()):
            self.replicas.delete_deployment()
            # Services with dependencies stop first, so that orders in flight can still complete.
            self._stop_workloads([each for each in workloads if _has_dependencies(each)])
            self._stop_workloads([each for each in workloads if not _has_dependencies(each)])
            self._run_files.delete_saved_files(workloads)
        if wipe:
            self._installation.delete_stand()
        self.delete_journal()

    def replace_services(self, *services: str) -> None:
        self._run_files.delete_saved_files(self._pods.get_workloads(*services))
        self._installation.update_variables(services)
        self._stop_workloads(self._pods.get_workloads(*services))
        self.start_services(*services)

    def bounce_service(self, service: str) -> None:
        (workload,) = self._pods.get_workloads(service)
        files = self._run_files.read_files(workload)
        self._pods.resume_pods(workload)
        self._pods.scale_workloads([workload], 0)
        self._run_files.save_files(workload, files)  # after SIGTERM, whose time a drill sets
        self._finish_stop(service)
        self.start_services(service)

    def kill_service(self, service: str) -> None:
        (workload,) = self._pods.get_workloads(service)
        # SIGSTOP first, so that the service cannot handle the SIGTERM that scaling down sends.
        self._pods.pause_pods(workload)
        self._run_files.save_files(workload, self._run_files.read_files(workload))
        self._pods.scale_workloads([workload], 0)
        for pod in workload.running_pods:
            self._pods.signal_pod(pod, "KILL")
        self._finish_stop(service)

    def start_services(self, *services: str) -> None:
        self._start_workloads(self._pods.get_workloads(*services))

    def repair_services(self) -> list[str]:
        """Also deletes a drill's replicas."""
        services = super().repair_services()
        self.replicas.delete_deployment()
        return services

    def pause_service(self, service: str) -> None:
        self._pods.pause_pods(self._get_running_workload(service))

    def resume_service(self, service: str) -> None:
        self._pods.resume_pods(self._get_running_workload(service))

    def write_run_file(self, service: str, name: str, content: bytes) -> None:
        self._run_files.write_file(self._pods.get_workloads(service)[0], name, content)

    def get_logs_command(self, services: list[str], lines: int, follow: bool) -> Command:
        workloads = self._pods.get_workloads(*services)
        if not (pods := [pod for workload in workloads for pod in workload.pods]):
            raise StandError(
                _("Kubernetes deletes the log of a stopped service; try `stand search logs`")
            )
        names = ",".join(workload.service for workload in workloads)
        options = [f"--tail={lines or -1}", f"--prefix={len(workloads) > 1}"]
        # The log of a container that has crashed is separate from that of its successor.
        commands: list[tuple[str, ...]] = [
            (pod.name, f"--container={pod.container['name']}", "--previous")
            for pod in pods
            if pod.restart_count and pod.is_running
        ]
        selector = f"--selector={STAND_SELECTOR},{NAME_LABEL} in ({names})"
        limit = f"--max-log-requests={2 * len(pods)}"  # a pod may have an init container
        commands.append((selector, "--all-containers", limit, f"--follow={follow}"))
        steps = [shlex.join(self.kubectl.build_command("logs", *options, *c)) for c in commands]
        return Command(["sh", "-c", "\n".join([*steps[:-1], f"exec {steps[-1]}"])], {})

    def get_client_command(self, service: Literal["postgres", "redis"]) -> Command:
        pod = self._get_running_workload(service).running_pods[0]
        options = ["--stdin", f"--tty={sys.stdin.isatty() and sys.stdout.isatty()}"]
        arguments = ["exec", *options, pod.name, "--", *build_client_arguments(service)]
        return Command(self.kubectl.build_command(*arguments), {})

    def _get_running_workload(self, service: str) -> Workload:
        (workload,) = self._pods.get_workloads(service)
        if not workload.running_pods:
            self.require_alive(service)
            raise StandError(_("{service} is not ready", service=service))
        return workload

    def _finish_stop(self, service: str) -> None:
        add_fallback_endpoint(self.kubectl, service, *self._pods.get_workloads(FALLBACK_SERVICE))
        self._pods.wait_until_stopped(service)

    def _stop_workloads(self, workloads: list[Workload]) -> None:
        for workload in workloads:
            self._pods.resume_pods(workload)
        self._pods.scale_workloads(workloads, 0)
        if workloads:
            self._pods.wait_until_stopped(*(workload.service for workload in workloads))

    def _start_workloads(self, workloads: list[Workload]) -> None:
        for workload in workloads:
            self._pods.resume_pods(workload)
        self._pods.scale_workloads([each for each in workloads if each.state == "stopped"], 1)
        # A service may exit while its dependencies are starting, which is not a failure.
        for workload in sorted(workloads, key=_has_dependencies):
            self._pods.wait_until_ready(workload.service)
        self._run_files.delete_saved_files(workloads)


def _has_dependencies(workload: Workload) -> bool:
    return "depends_on" in read_compose_services().get(workload.service, {})


def _select_settings(service: str, variables: Mapping[str, Any]) -> dict[str, str]:
    names = chart.list_chart_variables([service]) & variables.keys()
    return {name: str(variables[name]) for name in names}
