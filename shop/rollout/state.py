"""What is deployed. The admin API writes a `target`; the master makes it `current`.

The file is beside the history, so a release survives a restart and a recreation of the shop.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict, cast

from servicekit.config.shared_file import SharedFile

BASE_VERSION = "1.0.0"  # the source on disk, without edits
# The master sets these for each worker.
VERSION_VARIABLE = "SHOP_VERSION"
MASTER_PID_VARIABLE = "SHOP_MASTER_PID"


class Canary(TypedDict):
    version: str
    percent: int


class Deployment(TypedDict):
    stable: str
    previous: list[str]  # the earlier stable versions, oldest first
    canary: Canary | None


class RolloutStatus(TypedDict):
    current: Deployment
    target: Deployment | None  # None unless a rollout is in progress
    revision: int  # the number of targets so far
    error: str  # why the latest target was abandoned
    canary_port: int


def create_base_deployment() -> Deployment:
    return Deployment(stable=BASE_VERSION, previous=[], canary=None)


def get_running_version() -> str:
    return os.environ.get(VERSION_VARIABLE, BASE_VERSION)


class StatusFile:
    def __init__(self) -> None:
        directory = os.environ.get("HISTORY_DIR") or os.environ.get("RUN_DIR", "")
        self._path = Path(directory, "release.json")
        self._file = SharedFile(self._path)

    def prepare_file(self) -> None:
        """Create the directory, and delete a file that a power loss has truncated."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        try:
            self.read_status()
        except ValueError:
            self._path.unlink()

    def read_status(self) -> RolloutStatus:
        return cast(RolloutStatus, _create_initial_status() | json.loads(self._file.read_text()))

    @contextmanager
    def edit_status(self) -> Iterator[RolloutStatus]:
        with self._file.edit_document() as document:
            document |= {**_create_initial_status(), **document}
            yield cast(RolloutStatus, document)


def _create_initial_status() -> RolloutStatus:
    return RolloutStatus(
        current=create_base_deployment(), target=None, revision=0, error="", canary_port=0
    )
