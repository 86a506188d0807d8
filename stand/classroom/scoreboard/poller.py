"""Read the teams' progress on demand, so that nothing is polled while no page is open."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from stand.classroom.backends.interface import Backend
from stand.classroom.model import MAX_TEAM_COUNT, Team
from stand.classroom.standings import Standing, rank_teams
from stand.classroom.team_console import TeamConsole
from stand.errors import StandError
from stand.incident.progress import TeamProgress

# However many pages are open, a console gets at most one request in this interval.
MIN_POLL_INTERVAL_SECONDS = 0.8
# A slower team is shown with its previous progress, and its request continues.
MAX_WAIT_SECONDS = 0.25


@dataclass
class TeamPoller:
    backend: Backend
    team: Team
    progress: TeamProgress = TeamProgress()  # noqa: RUF009 (it is immutable)
    is_reachable: bool = True
    _console: TeamConsole | None = None
    _request: asyncio.Future[None] | None = None
    _started_at: float = 0

    def start_poll(self, executor: ThreadPoolExecutor) -> asyncio.Future[None] | None:
        """Return None if the last request is recent or still in flight."""
        is_recent = time.monotonic() - self._started_at < MIN_POLL_INTERVAL_SECONDS
        if self._request and (is_recent or not self._request.done()):
            return None
        self._started_at = time.monotonic()
        self._request = asyncio.get_running_loop().run_in_executor(executor, self._read_progress)
        return self._request

    def _read_progress(self) -> None:
        try:
            self._console = self._console or TeamConsole(self.backend, self.team)
            self.progress, self.is_reachable = self._console.read_progress(), True
        except StandError:
            self._console, self.is_reachable = None, False  # the team's address may have changed


class ClassPoller:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._executor = ThreadPoolExecutor(MAX_TEAM_COUNT)
        self._pollers: dict[int, TeamPoller] = {}

    async def read_standings(self) -> list[Standing]:
        classroom = self._backend.store.read_class()  # commands change it while this runs
        self._pollers = {
            team.number: self._pollers.get(team.number) or TeamPoller(self._backend, team)
            for team in classroom.list_running_teams()
        }
        pollers = self._pollers
        if requests := list(filter(None, (p.start_poll(self._executor) for p in pollers.values()))):
            await asyncio.wait(requests, timeout=MAX_WAIT_SECONDS)
        return rank_teams(
            classroom,
            {number: poller.progress for number, poller in pollers.items()},
            {number for number, poller in pollers.items() if not poller.is_reachable},
        )
