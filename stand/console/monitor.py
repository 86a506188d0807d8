"""The stand's recent state, shared by all tabs. It is polled only while somebody may look."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from nicegui import Event

from servicekit.background import run_periodically
from stand.client import StandClient
from stand.console.poller import ServicePoller
from stand.console.snapshot import REQUESTS, MetricsSnapshot
from stand.engine.dependencies import add_gateway_dependency
from stand.errors import StandError
from stand.knobs import SERVICES, Knobs, Value
from stand.telemetry.client import TelemetryClient
from stand.telemetry.prometheus import Alert

HISTORY_SECONDS = 90
# The pollers start on each tick, and a healthy service has responded after this delay.
SNAPSHOT_DELAY_SECONDS = 0.2
SLOW_POLL_SECONDS = 5
# After `resume_polling`, its caller has this long to subscribe or to start traffic.
SUBSCRIBE_TIMEOUT_SECONDS = 5


async def sleep_until_next_tick(offset_seconds: float = 0) -> None:
    """Ticks are one second apart. One that is under 10 ms away is skipped: timers fire early."""
    await asyncio.sleep(1 - (time.monotonic() - offset_seconds + 0.01) % 1 + 0.01)


class StandMonitor:
    def __init__(
        self, client: StandClient, telemetry: TelemetryClient, has_traffic: Callable[[], bool]
    ) -> None:
        """Polling runs while a page subscribes to `changed`, or while `has_traffic()`."""
        self.pollers = {name: ServicePoller(client, name) for name in (*SERVICES, "worker")}
        self.snapshots = deque([self._take_snapshot()], maxlen=HISTORY_SECONDS + 2)
        self.knobs = Knobs()
        self.alerts: list[Alert] = []
        self.has_grafana = False
        self.changed = Event[[]]()
        self._client, self._telemetry, self._has_traffic = client, telemetry, has_traffic
        self._gateway_unmet: dict[str, list[str]] = {}
        self._needed_until = -math.inf
        self._is_polling = asyncio.Event()
        self._resume_lock = asyncio.Lock()

    @property
    def latest_snapshot(self) -> MetricsSnapshot:
        return self.snapshots[-1]

    def get_knob_value(self, key: str) -> Value:
        """Return 0, which means off, until the knob's service has responded."""
        return self.knobs[key].value if key in self.knobs else 0

    def list_marks(self) -> list[tuple[float, str]]:
        """Return the Unix time and the title of each recent change, oldest first."""
        marks = (mark for poller in self.pollers.values() for mark in poller.marks.items())
        return sorted((timestamp, title) for title, timestamp in marks)

    def list_routes(self) -> list[str]:
        return sorted(self.pollers["shop"].get_label_values(REQUESTS, "route"))

    async def run_forever(self) -> None:
        """Each step waits for its own tick. `run_periodically` logs an error and continues."""
        await asyncio.gather(
            *(run_periodically(0, self._make_poll_step(one)) for one in self.pollers.values()),
            run_periodically(0, self._record_snapshot),
            run_periodically(SLOW_POLL_SECONDS, self._poll_monitoring),
            run_periodically(SLOW_POLL_SECONDS, self._poll_gateway),
        )

    async def resume_polling(self) -> None:
        """Start polling if it has stopped, and return when the state is current."""
        self._needed_until = time.monotonic() + SUBSCRIBE_TIMEOUT_SECONDS
        async with self._resume_lock:
            if self._is_polling.is_set():
                return
            for poller in self.pollers.values():
                poller.clear_history()
            await asyncio.gather(*(poller.poll_service() for poller in self.pollers.values()))
            self.snapshots.clear()
            self.snapshots.append(self._take_snapshot())
            self._publish_state()
            self._is_polling.set()

    async def refresh_knobs(self) -> None:
        """Publish a change that the console made, without waiting for the next tick."""
        for service in SERVICES:
            if self.pollers[service].health == "up":
                with suppress(StandError, TimeoutError):
                    await self.pollers[service].read_knobs()
        self._publish_state()

    async def _record_snapshot(self) -> None:
        await self._is_polling.wait()
        await sleep_until_next_tick(SNAPSHOT_DELAY_SECONDS)
        self.snapshots.append(self._take_snapshot())
        self._publish_state()
        is_needed = self.changed.callbacks or self._has_traffic()
        if not is_needed and time.monotonic() > self._needed_until:
            self._is_polling.clear()

    def _make_poll_step(self, poller: ServicePoller) -> Callable[[], Awaitable[None]]:
        async def poll_on_tick() -> None:
            await self._is_polling.wait()
            await sleep_until_next_tick()
            await poller.poll_service()

        return poll_on_tick

    async def _poll_monitoring(self) -> None:
        await self._is_polling.wait()
        self.has_grafana = await self._telemetry.is_ready("grafana")
        try:
            self.alerts = await self._telemetry.prometheus.list_alerts()
        except StandError:  # the alerts view reports it
            self.alerts = []

    async def _poll_gateway(self) -> None:
        await self._is_polling.wait()
        knobs = Knobs({key: replace(knob, unmet=[]) for key, knob in self.knobs.items()})
        with suppress(StandError):
            knobs = await add_gateway_dependency(self._client, knobs)
            self._gateway_unmet = {key: knob.unmet for key, knob in knobs.items() if knob.unmet}

    def _take_snapshot(self) -> MetricsSnapshot:
        return MetricsSnapshot.from_pollers(**self.pollers)

    def _publish_state(self) -> None:
        knobs = Knobs()
        for service in SERVICES:
            knobs.update(self.pollers[service].knobs)
        self.knobs = knobs.evaluate_requirements()
        for key in self._gateway_unmet.keys() & knobs.keys():
            self.knobs[key].unmet.extend(self._gateway_unmet[key])
        self.changed.emit()
