"""The entry point for queries. It selects the back end of each signal.

async with TelemetryClient(Folder.find()) as telemetry:
    logs = await telemetry.select_log_backend()
    records = await logs.search_logs(LogFilter(service="shop", status="5xx"))
"""

import asyncio
import time
from typing import Self

from servicekit.http.client import create_http_client
from stand.folder import Folder
from stand.telemetry.backends.embedded import EmbeddedBackend
from stand.telemetry.backends.loki import LokiBackend
from stand.telemetry.endpoint import Endpoint
from stand.telemetry.links import Links
from stand.telemetry.prometheus import PrometheusClient
from stand.telemetry.protocols import LogBackend, TraceBackend
from stand.telemetry.time_range import TimeRange

READINESS_CACHE_SECONDS = 5
_READINESS_PATHS = {"loki": "/ready", "tempo": "/ready", "grafana": "/api/health"}


class TelemetryClient:
    """Create it inside the event loop. Select a back end for each query: the choice can change."""

    def __init__(self, stand_directory: Folder) -> None:
        self._stand_directory = stand_directory
        self._http_client = create_http_client()
        self._readiness: dict[str, tuple[float, bool]] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._http_client.aclose()

    @property
    def prometheus(self) -> PrometheusClient:
        return PrometheusClient(self._get_endpoint("prometheus"))

    @property
    def embedded_backend(self) -> EmbeddedBackend:
        token = self._stand_directory.admin_token
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        url = self._stand_directory.get_url("telemetry")
        return EmbeddedBackend(Endpoint(self._http_client, "telemetry", url, headers))

    async def select_log_backend(self) -> LogBackend:
        """Return Loki if it is ready, else the embedded store: the services send the same way."""
        if await self.is_ready("loki"):
            return LokiBackend(self._get_endpoint("loki"))
        return self.embedded_backend

    async def select_trace_backend(self) -> TraceBackend:
        """Return Tempo if it is ready, else the embedded store."""
        if await self.is_ready("tempo"):
            from stand.telemetry.backends.tempo import TempoBackend  # it imports protobuf

            return TempoBackend(self._get_endpoint("tempo"))
        return self.embedded_backend

    async def build_links(
        self,
        time_range: TimeRange,
        *,
        console_url: str | None = None,
        grafana_url: str | None = None,
    ) -> Links:
        """Pass a URL where the browser's address of that service differs from this process's."""
        has_grafana, has_loki, has_tempo = await asyncio.gather(
            *map(self.is_ready, ("grafana", "loki", "tempo"))
        )
        get_url = self._stand_directory.get_link_url
        return Links(
            time_range,
            console_url=get_url("console") if console_url is None else console_url,
            grafana_url=(grafana_url or get_url("grafana")) if has_grafana else None,
            has_loki=has_loki,
            has_tempo=has_tempo,
        )

    async def is_ready(self, service: str) -> bool:
        """Probe `loki`, `tempo` or `grafana`, at most once in `READINESS_CACHE_SECONDS`."""
        expires_at, is_ready = self._readiness.get(service, (0, False))
        if time.monotonic() >= expires_at:
            is_ready = await self._get_endpoint(service).is_ready(_READINESS_PATHS[service])
            self._readiness[service] = time.monotonic() + READINESS_CACHE_SECONDS, is_ready
        return is_ready

    def _get_endpoint(self, service: str) -> Endpoint:
        return Endpoint(self._http_client, service, self._stand_directory.get_url(service))


async def discover_links(stand_directory: Folder, start: float, end: float) -> Links:
    """Return links to the interval between two Unix times, for a caller without a client."""
    async with TelemetryClient(stand_directory) as telemetry:
        return await telemetry.build_links(TimeRange.from_seconds(start, end))
