"""Blocking requests of `stand incident` to the console, with a spinner."""

import asyncio
from typing import Any

from stand.cli.spinner import show_spinner
from stand.client import StandClient
from stand.folder import Folder
from stand.incident.console_client import IncidentClient


def request_console(action: str, **body: Any) -> Any:
    return asyncio.run(_create_client().send_request(action, **body))


def request_with_progress(action: str, first_stage: str, **body: Any) -> Any:
    with show_spinner(first_stage) as show_stage:
        return asyncio.run(_create_client().send_with_relay(action, show_stage, **body))


def _create_client() -> IncidentClient:
    stand_directory = Folder.find()
    return IncidentClient(stand_directory, StandClient.of(stand_directory))
