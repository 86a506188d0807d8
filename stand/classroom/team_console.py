"""The instructor's blocking requests to one team's console."""

import asyncio
from typing import Any

import msgspec

from stand.classroom.backends.interface import Backend
from stand.classroom.model import Team
from stand.client import UnreachableError
from stand.engine.result import Result, parse_result
from stand.errors import StandError
from stand.i18n import _
from stand.incident.console_client import IncidentClient
from stand.incident.progress import TeamProgress

READ_TIMEOUT_SECONDS = 5
STOP_DRILL_TIMEOUT_SECONDS = 120


class TeamConsole:
    def __init__(self, backend: Backend, team: Team) -> None:
        self._client = backend.create_client(team)
        self._incidents = IncidentClient(backend.get_directory(team), self._client)

    def read_progress(self) -> TeamProgress:
        try:
            return msgspec.convert(self._send_request("GET", "progress"), TeamProgress)
        except msgspec.ValidationError as error:
            raise StandError(_("unexpected response: {error}", error=error)) from None

    def read_results(self) -> list[Result]:
        return list(map(parse_result, self._send_request("GET", "results")))

    def stop_drill(self) -> None:
        self._send_request("DELETE", "drill", STOP_DRILL_TIMEOUT_SECONDS)

    def start_incident(self, **body: Any) -> None:
        asyncio.run(self._incidents.send_with_relay("start", **body))

    def stop_incident(self) -> bool:
        """Return whether an incident was on."""
        if is_active := self.read_progress().active is not None:
            asyncio.run(self._incidents.send_with_relay("stop"))
        return is_active

    def _send_request(self, method: str, name: str, timeout: float = READ_TIMEOUT_SECONDS) -> Any:
        path = f"/admin/class/{name}"
        try:
            return asyncio.run(self._client.request_json("console", method, path, timeout=timeout))
        except UnreachableError:
            message = _("the console does not respond; try `stand class up`")
            raise UnreachableError(message) from None
