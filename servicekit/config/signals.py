"""Commands, such as "reset breakers", that every worker process of a service runs once."""

from collections.abc import Callable
from typing import Any


class SignalDispatcher:
    """A signal is a counter in the shared document. Each worker acts when it sees a new value."""

    def __init__(self) -> None:
        self._listeners: dict[str, Callable[[], None]] = {}
        self._last_counts: dict[str, int] = {}

    def add_listener(self, name: str, listener: Callable[[], None]) -> None:
        self._listeners[name] = listener

    @staticmethod
    def record_signal(document: dict[str, Any], name: str) -> None:
        counts = document.setdefault("signals", {})
        counts[name] = counts.get(name, 0) + 1

    def dispatch_signals(self, document: dict[str, Any]) -> None:
        previous_counts, self._last_counts = self._last_counts, document.get("signals", {})
        for name, listener in self._listeners.items():
            if self._last_counts.get(name) != previous_counts.get(name):
                listener()
