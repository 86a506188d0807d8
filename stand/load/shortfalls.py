"""Detect when the generator, and not the shop, is why the load differs from its schedule."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable

from stand.i18n import _, ngettext

# A warning, if over 1 % of the visits start this late.
LATE_START_SECONDS = 0.1
# The event loop counts as stalled when a timer fires this late.
MIN_STALL_SECONDS = 0.3
STALL_CHECK_SECONDS = 0.1
# The load is incomplete after one start delay or stall this long, or this share of time stalled.
MAX_DELAY_SECONDS = 1
MAX_STALLED_SHARE = 0.25


class ShortfallMonitor:
    def __init__(self) -> None:
        self.started_count = 0
        self.skipped_visits = Counter[str]()  # by cause
        self.unsent_requests = Counter[str]()  # by cause
        self.crash: BaseException | None = None
        self._late_count = 0
        self._longest_delay = self._stalled_seconds = self._monitored_seconds = 0.0

    @property
    def is_complete(self) -> bool:
        """Whether every scheduled request was sent, close enough to its time."""
        return not (
            self.skipped_visits
            or self.unsent_requests
            or self.crash
            or self._longest_delay >= MAX_DELAY_SECONDS
            or self._stalled_seconds > MAX_STALLED_SHARE * self._monitored_seconds
        )

    def record_start(self, delay: float) -> None:
        self.started_count += 1
        self._late_count += delay > LATE_START_SECONDS
        self._longest_delay = max(self._longest_delay, delay)

    def record_interval(self, seconds: float) -> None:
        """Record the real length of a sleep of `STALL_CHECK_SECONDS`."""
        self._monitored_seconds += seconds
        if (delay := seconds - STALL_CHECK_SECONDS) >= MIN_STALL_SECONDS:
            self._stalled_seconds += delay
            self._longest_delay = max(self._longest_delay, delay)

    async def detect_stalls(self, is_active: Callable[[], bool]) -> None:
        """Notice SIGSTOP and CPU starvation. A closed loop has no schedule that would show them."""
        while True:
            started_at, was_active = time.monotonic(), is_active()
            try:
                await asyncio.sleep(STALL_CHECK_SECONDS)
            finally:  # also on cancellation: the run may end right after a stall
                if was_active or is_active():
                    self.record_interval(time.monotonic() - started_at)

    def list_messages(self) -> list[str]:
        messages = []
        is_delayed = self._longest_delay >= MAX_DELAY_SECONDS
        if self._late_count > (0 if is_delayed else self.started_count / 100):
            messages.append(
                _(
                    "The generator could not keep its rate: {late_count} of {started_count} visits"
                    " started over {threshold_ms:.0f} ms late, and their latency includes "
                    "that delay.",
                    late_count=self._late_count,
                    started_count=self.started_count,
                    threshold_ms=LATE_START_SECONDS * 1000,
                )
            )
        if self._stalled_seconds:
            messages.append(
                _(
                    "The generator did not run for {stalled_seconds:.1f} s (stopped, or short of "
                    "CPU). It sent nothing in that time, and latencies include it.",
                    stalled_seconds=self._stalled_seconds,
                )
            )
        for cause, count in self.skipped_visits.items():
            messages.append(
                ngettext(
                    "The generator skipped {count} visit: {cause}.",
                    "The generator skipped {count} visits: {cause}.",
                    count,
                    cause=cause,
                )
            )
        for cause, count in self.unsent_requests.items():
            messages.append(
                ngettext(
                    "The generator could not send {count} request: {cause}.",
                    "The generator could not send {count} requests: {cause}.",
                    count,
                    cause=cause,
                )
            )
        if self.crash:
            messages.append(_("The generator crashed: {crash!r}.", crash=self.crash))
        return messages
