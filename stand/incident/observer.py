"""Notice what the student changes during an incident. An unavailable service is skipped."""

import asyncio
from contextlib import suppress

from servicekit.provider import ProviderSettings
from stand.client import StandClient
from stand.errors import StandError
from stand.incident.state import IncidentState
from stand.knobs import read_reachable_knobs
from stand.metrics import Sampler, UnknownMetricError
from stand.provider import read_settings
from stand.release.models import ReleaseState
from stand.release.rollout import get_state

SERVICES = ("shop", "payment", "worker")
PROVIDER_TIMEOUT_SECONDS = 2


class ChangeObserver:
    def __init__(self, client: StandClient, state: IncidentState) -> None:
        self._client, self._state = client, state
        self._start_times: dict[str, float] = {}
        self._release: ReleaseState | None = None
        self._provider: ProviderSettings | None = None

    async def poll_configuration(self) -> None:
        with suppress(StandError):
            knobs, _ = await read_reachable_knobs(self._client)
            self._state.record_knob_values(knobs.get_values())
            release = await get_state(self._client)
            if self._release not in (None, release):
                self._state.record_release(release.describe_versions())
                self._start_times.pop("shop", None)  # a deploy replaces its processes
            self._release = release

    async def poll_operations(self) -> None:
        """It scrapes every service and queries PostgreSQL, so it is called only before checks."""
        await asyncio.gather(self._poll_restarts(), self._poll_provider())

    async def _poll_provider(self) -> None:
        with suppress(StandError, TimeoutError):
            current = await asyncio.wait_for(read_settings(self._client), PROVIDER_TIMEOUT_SECONDS)
            previous, self._provider = self._provider or current, current
            if keys := [key for key, value in current if value != getattr(previous, key)]:
                self._state.record_provider_settings(keys)

    async def _poll_restarts(self) -> None:
        sampler = Sampler(self._client, SERVICES, keep=1)
        await sampler.scrape_all()
        with suppress(UnknownMetricError):
            for service in SERVICES:
                labels = {"job": service}
                for _, start_time in sampler.history.get_gauge(
                    "process_start_time_seconds", labels
                ):
                    if self._start_times.get(service, start_time) != start_time:
                        self._state.record_restart(service)
                    self._start_times[service] = start_time
