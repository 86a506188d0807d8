"""The console's rollout. It belongs to the process, so closing the tab does not interrupt it."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from stand import gateway
from stand.client import StandClient
from stand.console.jobs import BackgroundJob
from stand.errors import StandError
from stand.i18n import _
from stand.release import DEFAULT_GATE_SECONDS, rollout
from stand.release.gate import Progress, Verdict, deploy_with_gate
from stand.telemetry.prometheus import PrometheusClient

if TYPE_CHECKING:
    from stand.runtime.interface import Runtime


class RolloutController:
    """`progress` and `verdict` are those of the automatic gate, if the last rollout had one."""

    def __init__(
        self,
        client: StandClient,
        prometheus: PrometheusClient,
        find_host: "Callable[[], Runtime | None]",
    ) -> None:
        self.job = BackgroundJob()
        self.progress: Progress | None = None
        self.verdict: Verdict | None = None
        self._client, self._prometheus, self._find_host = client, prometheus, find_host

    async def start_deploy(self, version: str, percent: float | None, is_automatic: bool) -> None:
        """With `percent`, deploy a canary."""
        if percent is not None and (percent % 1 or not 1 <= percent <= 99):
            message = _(
                "a canary's share must be from 1 to 99 %, got {percent}", percent=f"{percent:g}"
            )
            raise StandError(message)
        canary_percent = None if percent is None else int(percent)
        self._start_job(lambda: self._deploy_release(version, canary_percent, is_automatic))

    async def start_promotion(self) -> None:
        self._start_job(lambda: rollout.promote_canary(self._client))

    async def start_rollback(self) -> None:
        """It also interrupts the automatic gate, which then removes its canary."""
        if self.job.is_running and self.progress:
            await self.job.stop_task()
        else:
            self._start_job(lambda: rollout.roll_back(self._client))

    def _start_job(self, run_rollout: Callable[[], Awaitable[object]]) -> None:
        async def run_and_clear_progress() -> None:
            try:
                await run_rollout()
            finally:
                self.progress = None

        if self.job.is_running:
            raise StandError(_("another rollout is in progress"))
        self.verdict = None
        self.job.start_task(run_and_clear_progress())

    async def _deploy_release(self, version: str, percent: int | None, is_automatic: bool) -> None:
        if percent:
            await self._ensure_gateway()
        if percent and is_automatic:
            self.verdict = await deploy_with_gate(
                self._client,
                self._prometheus,
                version,
                canary_percent=percent,
                seconds=DEFAULT_GATE_SECONDS,
                on_progress=self._record_progress,
            )
        else:
            await rollout.deploy_release(self._client, version, canary_percent=percent)

    async def _ensure_gateway(self) -> None:
        """In a container it cannot, and the deploy then says how to start the gateway."""
        is_running = await gateway.wait_for_config_sync(self._client)
        if not is_running and (host := await asyncio.to_thread(self._find_host)):
            await asyncio.to_thread(host.start_services, "gateway")

    def _record_progress(self, progress: Progress) -> None:
        self.progress = progress
