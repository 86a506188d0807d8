"""Collect the metrics, ledgers and audits that expressions are evaluated on."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress

from servicekit.background import run_periodically
from stand.client import StandClient
from stand.engine.scope import Recording
from stand.errors import StandError
from stand.metrics import SCRAPE_TIMEOUT, MetricHistory, Sampler

AUDIT_TIMEOUT_SECONDS = 8
EXEMPLAR_TIMEOUT_SECONDS = 5
OPENMETRICS_TYPE = "application/openmetrics-text; version=1.0.0"
_EXEMPLAR_PATTERN = re.compile(r'# \{trace_id="([0-9a-f]+)"\} (\S+) (\S+)')


class Recorder:
    """A source that cannot be read leaves a gap in the recording."""

    def __init__(
        self,
        client: StandClient,
        *,
        extra_jobs: Iterable[str] = (),
        uses_ledger: bool = False,
        record_gauges: Callable[[MetricHistory], Awaitable[None]] | None = None,
    ) -> None:
        """`record_gauges` adds a sample of metrics that no service exports."""
        self.sampler = Sampler(client, ["shop", "payment", "worker", *extra_jobs])
        self.recording = Recording(self.sampler.history)
        self._client = client
        self._uses_ledger = uses_ledger
        self._record_gauges = record_gauges
        self._last_earlier_order = 0

    async def mark_audit_start(self) -> None:
        """Audits cover only the orders placed after this call."""
        mark = await self._client.request_json("shop", "GET", "/admin/lab/mark")
        self._last_earlier_order = mark["last_order"]

    async def run_forever(self, interval_seconds: float) -> None:
        """Sample the metrics."""
        await asyncio.gather(
            self.sampler.run(interval_seconds),
            run_periodically(interval_seconds, self._read_gauges),
        )

    async def take_samples(self, *, with_audit: bool = False) -> float:
        """Read every source now, and return the time just after that."""
        reads = [self.sampler.scrape_all(), self._read_gauges()]
        if self._uses_ledger:
            reads.append(self._read_ledger())
        if with_audit:
            reads.append(self._read_audit())
        await asyncio.gather(*reads)
        return time.monotonic()

    async def find_example_trace(self, since: float) -> str | None:
        """The trace id of the newest failed request after a Unix time, or else of the slowest."""
        with suppress(StandError):
            return await self._find_failed_trace(since) or await self._find_slowest_trace(since)
        return None

    async def _find_failed_trace(self, since: float) -> str | None:
        failures = await self._client.request_json("shop", "GET", "/admin/failures")
        traces = [
            (failure["time"], str(failure["trace_id"]))
            for failure in failures
            if failure["time"] >= since and failure.get("trace_id")
        ]
        return max(traces)[1] if traces else None

    async def _find_slowest_trace(self, since: float) -> str | None:
        text = await self._client.get_text(
            "shop", "/metrics", accept=OPENMETRICS_TYPE, timeout=EXEMPLAR_TIMEOUT_SECONDS
        )
        traces = [
            (float(duration), str(trace_id))
            for trace_id, duration, timestamp in _EXEMPLAR_PATTERN.findall(text)
            if float(timestamp) >= since
        ]
        return max(traces)[1] if traces else None

    async def _read_gauges(self) -> None:
        if self._record_gauges:
            with suppress(StandError):
                await self._record_gauges(self.sampler.history)

    async def _read_ledger(self) -> None:
        with suppress(StandError):
            ledger = await self._client.request_json(
                "payment", "GET", "/admin/ledger", timeout=SCRAPE_TIMEOUT
            )
            self.recording.ledgers.append((time.monotonic(), ledger))

    async def _read_audit(self) -> None:
        with suppress(StandError):
            path = f"/admin/lab/audit?after_order={self._last_earlier_order}"
            audit = await self._client.request_json(
                "shop", "GET", path, timeout=AUDIT_TIMEOUT_SECONDS
            )
            self.recording.audits.append((time.monotonic(), audit))
