"""Run one preset through a storm, and score it."""

import asyncio
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from servicekit.polling import wait_until
from stand.client import REQUEST_TIMEOUT_SECONDS, StandClient
from stand.engine.environment import ExperimentEnvironment
from stand.engine.scope import Recording, Scope
from stand.knobs import Value
from stand.load.stream import Stream
from stand.load.visit import RequestResult
from stand.metrics import Sampler
from stand.storm.faults import FaultInterval, inject_faults
from stand.storm.score import AuditCounts, Score, compute_score

STREAMS = {
    "buyers": Stream(scenario="checkout", rate=6),
    "readers": Stream(scenario="list+product", rate=10),
}
MAX_LOAD_SECONDS = 3600
# The shop has recovered after HEALTHY_SECONDS with no failure and no response over SLOW_SECONDS.
HEALTHY_SECONDS, SLOW_SECONDS = 3, 1
RECOVERY_TIMEOUT_SECONDS, RECONCILIATION_TIMEOUT_SECONDS = 45, 30


@dataclass(frozen=True)
class Trial:
    client: StandClient
    environment: ExperimentEnvironment
    intervals: list[FaultInterval]
    seed: int
    on_fault: Callable[[FaultInterval], None]

    async def score_preset(self, values: Mapping[str, Value]) -> Score:
        await self.environment.prepare_baseline(values)
        sampler = Sampler(self.client, ["shop", "worker"])
        recording = Recording(sampler.history)
        after_order = (await self.client.request_json("shop", "GET", "/admin/lab/mark"))[
            "last_order"
        ]
        audit_before = await self._read_audit(after_order)
        async with self.environment.create_traffic(recording.results.append, self.seed) as traffic:
            await traffic.prepare(STREAMS)
            await sampler.scrape_all(REQUEST_TIMEOUT_SECONDS)
            started_at = time.monotonic()
            load_task = asyncio.create_task(traffic.offer(STREAMS, MAX_LOAD_SECONDS))
            sampler_task = asyncio.create_task(sampler.run())
            try:
                shop_restarts = await inject_faults(self.intervals, self.environment, self.on_fault)
                ended_at = time.monotonic()
                has_recovered = await wait_until(
                    lambda: _has_recovered(recording.results, ended_at),
                    timeout=RECOVERY_TIMEOUT_SECONDS,
                    interval=0.25,
                )
                load_task.cancel()
                await traffic.drain()
                audit_after = await self._wait_for_reconciliation(after_order, values)
                await sampler.scrape_all(REQUEST_TIMEOUT_SECONDS)
            finally:
                load_task.cancel()
                sampler_task.cancel()
        recovery_seconds = _get_last_degraded_time(recording.results, ended_at) - ended_at
        return compute_score(
            Scope(recording, {}, started_at, started_at, ended_at, time.monotonic()),
            shop_restarts=shop_restarts,
            recovery_seconds=recovery_seconds if has_recovered else None,
            audit_before=audit_before,
            audit_after=audit_after,
            notes=traffic.list_shortfalls(),
            is_complete=traffic.is_complete,
        )

    async def _read_audit(self, after_order: int) -> AuditCounts:
        path = f"/admin/lab/audit?after_order={after_order}"
        audit = await self.client.request_json("shop", "GET", path)
        ledger = await self.client.request_json("payment", "GET", "/admin/ledger")
        return {name: audit[name]["count"] for name in audit if name != "balanced"} | {
            "stock_units": int(audit["stock_unaccounted"]["amount"]),
            "ever_duplicated": ledger["duplicate_charges"],
        }

    async def _wait_for_reconciliation(
        self, after_order: int, values: Mapping[str, Value]
    ) -> AuditCounts:
        """Wait for the settlements and refunds that `values` enable, and return the last audit."""
        settles_orders = values["reconcile_seconds"] or values["checkout_mode"] == "queue"

        async def is_reconciled() -> bool:
            audit = await self._read_audit(after_order)
            refundable_count = audit["money_without_order"] + audit["duplicate_charges"]
            return not (
                (settles_orders and audit["pending_orders"])
                or (values["refund_enabled"] and refundable_count)
            )

        await wait_until(is_reconciled, timeout=RECONCILIATION_TIMEOUT_SECONDS, interval=0.5)
        return await self._read_audit(after_order)


def _get_last_degraded_time(results: list[RequestResult], since: float) -> float:
    """Return when the last failed or slow response arrived, and at least `since`."""
    degraded = (result for result in results if not result.ok or result.seconds > SLOW_SECONDS)
    return max([since, *(result.received_at for result in degraded)])


def _has_recovered(results: list[RequestResult], storm_ended_at: float) -> bool:
    degraded_at = _get_last_degraded_time(results, storm_ended_at)
    # Hanging orders have no result yet, so a new order must have completed.
    has_order = any(result.route == "order" and result.sent_at > degraded_at for result in results)
    return has_order and time.monotonic() - degraded_at >= HEALTHY_SECONDS
