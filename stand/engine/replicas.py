"""Control the shop's replicas for an experiment, and record their state as gauges."""

import asyncio
import time
from typing import TYPE_CHECKING

from stand.client import StandClient
from stand.engine.host import ServiceController
from stand.errors import StandError
from stand.folder import REPLICAS_NAME
from stand.i18n import _
from stand.knobs import Knobs, format_value
from stand.metrics import MetricHistory
from stand.runtime.kubernetes.replicas import PodOptions
from stand.runtime.kubernetes.runtime import KubernetesRuntime

if TYPE_CHECKING:
    from stand.runtime.interface import Runtime


class ReplicaController:
    """The journal of `services` has an entry before any pod exists. A repair deletes the pods."""

    def __init__(
        self, client: StandClient, host: "Runtime | None", services: ServiceController
    ) -> None:
        if not isinstance(host, KubernetesRuntime):
            raise StandError(_("replicas need a stand on Kubernetes; see docs/kubernetes.md"))
        self.options = PodOptions()  # for the next `create_replicas`
        self._client, self._services = client, services
        self._replicas = host.replicas
        self._original_names: set[str] = set()
        self._sample_lock = asyncio.Lock()  # keeps the samples in order of time

    async def create_replicas(self, count: int) -> None:
        """They start with the shop's current knobs, and do not follow later changes."""
        knobs = (await Knobs.read(self._client)).values()
        variables = {k.variable: format_value(k.value) for k in knobs if k.service == "shop"}

        def create_deployment(*_arguments: object) -> None:
            self._original_names = set()
            pods = self._replicas.create_deployment(count, self.options, variables)
            self._original_names = {pod.name for pod in pods}

        await self._services.run_journalled(create_deployment, "create", REPLICAS_NAME)

    async def start_rolling_update(self) -> None:
        await self._services.run_journalled(
            lambda *_arguments: self._replicas.start_rolling_update(), "update", REPLICAS_NAME
        )

    async def record_gauges(self, history: MetricHistory) -> None:
        async with self._sample_lock:
            original_names = self._original_names  # read first, so that it is not newer than `pods`
            pods = await asyncio.to_thread(self._replicas.list_pods)
            gauges = {
                "replicas_desired": len(original_names),
                "replicas_ready": sum(pod.is_ready and not pod.is_terminating for pod in pods),
                "replicas_replaced": len(original_names - {pod.name for pod in pods}),
                "replicas_restarts": sum(pod.restart_count for pod in pods),
            }
            text = "\n".join(f"{name} {value}" for name, value in gauges.items())
            history.add_scrape(REPLICAS_NAME, time.monotonic(), text)
