"""The results of a team's incidents and drills, stored where the team cannot change them."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from servicekit.background import run_periodically
from servicekit.telemetry.logs import log
from stand.engine.result import Result, decode_result
from stand.errors import StandError
from stand.incident.manager import IncidentManager
from stand.incident.progress import IncidentProgress, TeamProgress
from stand.incident.score import compute_score
from stand.incident.state import IncidentState
from stand.incident.summary import build_incident_result, build_summary

CHECKPOINT_INTERVAL_SECONDS = 1


class ResultArchive:
    """One file for each run. The active incident has one too, in case the console is killed."""

    def __init__(self, directory: Path, incidents: IncidentManager) -> None:
        self._directory, self._incidents = directory, incidents
        self._results: dict[str, Result] = {}  # by file name
        self._unsaved_names: set[str] = set()
        self._last_finished: IncidentState | None = None
        self._last_checkpoint: tuple[float, dict[str, Any]] | None = None
        for path in directory.glob("*.json"):
            try:
                self._results[path.name] = decode_result(path.read_bytes())
            except (OSError, StandError) as error:
                log.warning("result file skipped", path=str(path), error=str(error))

    def add_result(self, result: Result) -> None:
        if result.kind != "incident":  # `update_incidents` adds those, however they end
            self._store_result(f"{result.kind}-{result.finished_at.timestamp():.3f}.json", result)

    def list_results(self) -> list[Result]:
        """Oldest first, without the active incident."""
        self.update_incidents()
        active_name = self._incidents.active and _get_file_name(self._incidents.active)
        results = [result for name, result in self._results.items() if name != active_name]
        return sorted(results, key=lambda result: result.finished_at)

    def get_progress(self) -> TeamProgress:
        results = [result for result in self.list_results() if result.kind == "incident"]
        active = self._incidents.active
        return TeamProgress(
            _build_live_progress(active) if active else None,
            tuple(map(IncidentProgress.from_result, results)),
        )

    def update_incidents(self) -> None:
        finished, active = self._incidents.last_finished, self._incidents.active
        if finished and finished is not self._last_finished:
            self._last_finished = finished
            self._store_result(_get_file_name(finished), build_incident_result(finished))
        if active and (state := (active.paged_at, build_summary(active))) != self._last_checkpoint:
            self._last_checkpoint = state
            self._store_result(_get_file_name(active), build_incident_result(active))

    def save_results(self) -> None:
        """Raises OSError. The next call tries again, and the results stay in memory."""
        self.update_incidents()
        for name in sorted(self._unsaved_names):
            self._directory.mkdir(parents=True, exist_ok=True)
            draft = self._directory / "result.draft"
            draft.write_bytes(self._results[name].to_json())
            draft.replace(self._directory / name)
            self._unsaved_names.remove(name)

    async def run_forever(self) -> None:
        try:
            await run_periodically(CHECKPOINT_INTERVAL_SECONDS, self.save_results)
        finally:
            self.save_results()  # the shutdown has stopped the active incident

    def _store_result(self, name: str, result: Result) -> None:
        self._results[name] = result
        self._unsaved_names.add(name)


def _get_file_name(state: IncidentState) -> str:
    return f"incident-{state.paged_at:.3f}.json"


def _build_live_progress(state: IncidentState) -> IncidentProgress:
    attempt = state.get_attempt()
    if not state.has_passed_last_check:
        # Otherwise a team would learn from the scoreboard which of its changes are the cure.
        attempt = replace(attempt, needless_change_count=0)
    return msgspec.structs.replace(
        IncidentProgress.from_result(build_incident_result(state)),
        score=compute_score(attempt).total,
        elapsed_seconds=state.elapsed,
    )
