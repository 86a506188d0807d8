"""Requests to the console, which runs the incident."""

import asyncio
import base64
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from stand.client import StandClient
from stand.errors import StandError
from stand.folder import Folder

REQUEST_TIMEOUT_SECONDS = 300
POLL_INTERVAL_SECONDS = 0.5


def encode_file(content: bytes | None) -> str | None:
    """The `content` field of a start request."""
    return None if content is None else base64.b64encode(content).decode()


@dataclass(frozen=True)
class IncidentClient:
    stand_directory: Folder
    client: StandClient

    async def send_request(self, action: str, **body: object) -> Any:
        return await self.client.request_json(
            "console", "POST", f"/admin/incident/{action}", body, timeout=REQUEST_TIMEOUT_SECONDS
        )

    async def send_with_relay(
        self, action: str, show_stage: Callable[[str], object] | None = None, **body: object
    ) -> Any:
        """Show the console's stage, and control the services for it, until it responds."""
        response = asyncio.create_task(self.send_request(action, can_relay=True, **body))
        while not (await asyncio.wait([response], timeout=POLL_INTERVAL_SECONDS))[0]:
            with suppress(StandError):  # the request itself reports an unavailable console
                progress = await self.send_request("progress")
                if show_stage and progress["stage"]:
                    show_stage(progress["stage"])
                if progress["host_request"]:
                    await self._serve_host_request(progress["host_request"])
        return response.result()

    async def _serve_host_request(self, fields: dict[str, str]) -> None:
        from stand.incident.host_relay import HostRequest, run_host_request

        request, message = HostRequest(**fields), ""
        try:
            await run_host_request(self.stand_directory, request)
        except StandError as error:
            message = str(error)
        await self.send_request("host-outcome", id=request.id, error=message)
