"""The automatic gate: deploy a canary, compare it with the baseline, then promote or roll back.

It fails safe: without enough requests, without Prometheus, or when interrupted, it rolls back.
"""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from servicekit.polling import wait_until
from stand.client import StandClient
from stand.errors import StandError
from stand.i18n import _
from stand.release import DEFAULT_GATE_SECONDS
from stand.release.comparison import find_regression
from stand.release.counts import CANARY_JOB, CountReader
from stand.release.models import ReleaseState
from stand.release.rollout import apply_state, deploy_release, get_settled_state, get_state
from stand.telemetry.errors import BackendUnavailableError
from stand.telemetry.prometheus import PrometheusClient

MIN_REQUEST_COUNT = 20  # to the canary, and to the baseline
# How much longer than `seconds` the gate waits for MIN_REQUEST_COUNT.
TRAFFIC_TIMEOUT_SECONDS = 30
DISCOVERY_TIMEOUT_SECONDS = 30
POLL_INTERVAL_SECONDS = 1
# Stricter before the end, because each look at the data is another chance of a false alarm.
EARLY_P_VALUE, FINAL_P_VALUE = 0.002, 0.02


@dataclass(frozen=True)
class Progress:
    seconds: float
    canary_request_count: int
    baseline_request_count: int

    def describe_comparison(self, total_seconds: float) -> str:
        return _(
            "Comparing for {elapsed:.0f} of {seconds} s: the canary has served {canary_count} "
            "requests, the baseline {baseline_count}",
            elapsed=self.seconds,
            seconds=total_seconds,
            canary_count=self.canary_request_count,
            baseline_count=self.baseline_request_count,
        )


@dataclass(frozen=True)
class Verdict:
    version: str
    promoted: bool
    reason: str
    state: ReleaseState  # after the promotion or the rollback

    def describe_verdict(self) -> str:
        if self.promoted:
            return _("Promoted {version}: {reason}.", version=self.version, reason=self.reason)
        return _("Rolled back {version}: {reason}.", version=self.version, reason=self.reason)


async def deploy_with_gate(
    client: StandClient,
    prometheus: PrometheusClient,
    version: str,
    *,
    canary_percent: int,
    seconds: float = DEFAULT_GATE_SECONDS,
    on_progress: Callable[[Progress], None] | None = None,
) -> Verdict:
    """Observe the canary for `seconds`. A clear regression ends that early."""
    await _wait_for_monitoring(prometheus)
    try:
        state = await deploy_release(client, version, canary_percent=canary_percent)
    except asyncio.CancelledError:
        await _remove_canary(client, version)
        raise
    try:
        problem, progress = await _observe_canary(client, prometheus, state, seconds, on_progress)
    except BaseException:
        await _remove_canary(client, version)
        raise
    if problem:
        state = await apply_state(client, state.with_canary(None), f"rollback: {problem}", state)
        return Verdict(version, False, problem, state)
    reason = _(
        "on no route did the canary fail more often or respond more slowly than the baseline "
        "({canary_count} and {baseline_count} requests in {seconds:.0f} s)",
        canary_count=progress.canary_request_count,
        baseline_count=progress.baseline_request_count,
        seconds=progress.seconds,
    )
    state = await apply_state(client, state.with_stable(version), f"promote: {reason}", state)
    return Verdict(version, True, reason, state)


async def _wait_for_monitoring(prometheus: PrometheusClient) -> None:
    """A Prometheus that has just started needs several seconds to discover its targets."""
    query_target = partial(prometheus.query_instant, f'up{{job="{CANARY_JOB}"}}')
    try:
        if await wait_until(query_target, timeout=DISCOVERY_TIMEOUT_SECONDS, interval=0.5):
            return
    except BackendUnavailableError as error:
        raise StandError(_("the automatic gate needs Prometheus: {error}", error=error)) from None
    raise StandError(
        _(
            "Prometheus does not scrape the job {job}; run `stand restart prometheus`",
            job=CANARY_JOB,
        )
    )


async def _observe_canary(
    client: StandClient,
    prometheus: PrometheusClient,
    state: ReleaseState,
    seconds: float,
    on_progress: Callable[[Progress], None] | None,
) -> tuple[str | None, Progress]:
    """Return the reason to roll back, if there is one."""
    reader, started_at = await CountReader.start_now(prometheus), time.monotonic()
    while True:
        await asyncio.sleep(POLL_INTERVAL_SECONDS)
        canary, baseline = await reader.read_counts()
        counts = [sum(r.request_count for r in routes.values()) for routes in (canary, baseline)]
        progress = Progress(time.monotonic() - started_at, *counts)
        if on_progress:
            on_progress(progress)
        is_final = progress.seconds >= seconds and min(counts) >= MIN_REQUEST_COUNT
        problem = find_regression(canary, baseline, FINAL_P_VALUE if is_final else EARLY_P_VALUE)
        # After someone else's promotion or rollback, `apply_state` reports that.
        if problem or is_final or await get_state(client) != state:
            return problem, progress
        if progress.seconds >= seconds + TRAFFIC_TIMEOUT_SECONDS:
            return _describe_missing_traffic(progress), progress


def _describe_missing_traffic(progress: Progress) -> str:
    return _(
        "too few requests to compare: the canary served {canary_count} and the baseline "
        "{baseline_count}, and each needs {minimum}; run `stand load --gateway` meanwhile",
        canary_count=progress.canary_request_count,
        baseline_count=progress.baseline_request_count,
        minimum=MIN_REQUEST_COUNT,
    )


async def _remove_canary(client: StandClient, version: str) -> None:
    state = await get_settled_state(client)
    if state.canary and state.canary.version == version:
        await apply_state(client, state.with_canary(None), "rollback: interrupted", state)
