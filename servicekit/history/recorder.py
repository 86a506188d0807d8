"""Write one service's changes to the history and to its log."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from servicekit.config.common import ProcessSettings
from servicekit.config.live_knobs import LiveKnobs
from servicekit.history.model import ChangeSource, Difference, sanitize_text
from servicekit.history.store import HistoryStore, HistoryUnavailableError, compare_values
from servicekit.telemetry.logs import log


class HistoryRecorder:
    def __init__(self, service: str, settings: ProcessSettings, knobs: LiveKnobs[Any]) -> None:
        self.service = service
        self.store = HistoryStore(Path(settings.history_dir or settings.run_dir))
        self._knobs, self._admin_token = knobs, settings.admin_token

    def record_start_values(self) -> None:
        """Record what a recreation changed: it reads the variables and drops the live changes."""
        if not self._knobs.has_file:
            with self.record_knob_changes(ChangeSource("environment", record="net")):
                pass

    @contextmanager
    def record_knob_changes(self, source: ChangeSource) -> Iterator[None]:
        """Record what the block changes. A failure to record does not fail the change."""
        self._knobs.reload_file()  # another worker process has recorded its own change
        old_values = self._knobs.public.model_dump()
        yield
        if source.record == "none":
            return
        source, values = self._sanitize_source(source), self._knobs.public.model_dump()
        diff = compare_values(old_values, values)
        try:
            if source.record == "net":
                entry = self.store.add_net_entry(self.service, source, values)
                diff = entry.diff if entry else []
            elif diff:
                self.store.add_entry("config", self.service, source, diff)
        except HistoryUnavailableError as error:
            log.error("the change is not in the history", error=error.body["detail"])
        for each in diff:
            log.info("knob changed", key=each.key, old=each.old, new=each.new, origin=source.origin)

    def record_deploy(self, source: ChangeSource, diff: Sequence[Difference]) -> None:
        source = self._sanitize_source(source)
        for each in diff:
            log.info("deployed", key=each.key, old=each.old, new=each.new, origin=source.origin)
        self.store.add_entry("deploy", self.service, source, diff)

    def _sanitize_source(self, source: ChangeSource) -> ChangeSource:
        return replace(
            source,
            origin=sanitize_text(source.origin, self._admin_token),
            note=sanitize_text(source.note, self._admin_token),
        )
