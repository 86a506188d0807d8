"""Knobs that change while the service runs.

There are three layers: the start values, live changes on top, and an incident's hidden fault on top
of those. The upper two are stored in a file, because students break PostgreSQL and Redis.
"""

import json
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Generic

from servicekit.config.overrides import apply_overrides, merge_overrides
from servicekit.config.settings import SettingsT, get_settings_metadata
from servicekit.config.shared_file import SharedFile
from servicekit.config.signals import SignalDispatcher

POLL_SECONDS = 0.04


class LiveKnobs(Generic[SettingsT]):
    def __init__(self, start_values: SettingsT, path: Path) -> None:
        self.metadata = get_settings_metadata(type(start_values))
        self.start_values = start_values
        self.public = start_values  # what users are shown: without the hidden fault
        self.effective = start_values  # what the service does: with the hidden fault
        self.has_hidden_fault = False
        self._snapshot = ContextVar[SettingsT]("knobs")
        self._file = SharedFile(path)
        self._loaded_text = ""
        self._listeners: list[Callable[[SettingsT], None]] = []
        self._signals = SignalDispatcher()
        self.reload_file()

    @property
    def request_snapshot(self) -> SettingsT:
        """The effective values when this request started; outside a request, the current ones."""
        return self._snapshot.get(self.effective)

    @property
    def has_file(self) -> bool:
        """False from a recreation of the service until the first change."""
        return self._file.path.exists()

    def take_snapshot(self) -> None:
        self._snapshot.set(self.effective)

    def add_listener(self, listener: Callable[[SettingsT], None]) -> None:
        """Call `listener` with the effective values now and after every change."""
        self._listeners.append(listener)
        listener(self.effective)

    def apply_changes(self, changes: Mapping[str, Any]) -> None:
        """Apply every change or none."""
        with self._file.edit_document() as document:
            document["live"] = merge_overrides(self.start_values, document.get("live", {}), changes)
            self._compute_effective(document)  # validates the layers together
        self.reload_file()

    def reset_to_start_values(self) -> None:
        with self._file.edit_document() as document:
            document["live"] = {}
        self.reload_file()

    def set_hidden_fault(self, fault: Mapping[str, Any]) -> None:
        with self._file.edit_document() as document:
            document["hidden"] = merge_overrides(self.start_values, {}, fault)
            self._compute_effective(document)
        self.reload_file()

    def add_signal_listener(self, name: str, listener: Callable[[], None]) -> None:
        self._signals.add_listener(name, listener)

    def send_signal(self, name: str) -> None:
        """Run the listener of `name` once in every worker process."""
        with self._file.edit_document() as document:
            self._signals.record_signal(document, name)
        self.reload_file()

    def reload_file(self) -> None:
        """Apply what any worker process has written since the last call."""
        text = self._file.read_text()
        if text == self._loaded_text:
            return
        self._loaded_text = text
        document = json.loads(text)
        self.public = apply_overrides(self.start_values, document.get("live", {}))
        self.effective = self._compute_effective(document)
        self.has_hidden_fault = bool(document.get("hidden"))
        for listener in self._listeners:
            listener(self.effective)
        self._signals.dispatch_signals(document)

    def _compute_effective(self, document: dict[str, Any]) -> SettingsT:
        overrides = document.get("live", {}) | document.get("hidden", {})
        return apply_overrides(self.start_values, overrides)
