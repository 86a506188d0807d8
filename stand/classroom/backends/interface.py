"""Where the teams' stands run. Methods block, and raise StandError."""

from abc import ABC, abstractmethod
from typing import ClassVar

from stand.classroom.model import Classroom, Team
from stand.classroom.store import ClassStore
from stand.classroom.team_directory import get_team_directory
from stand.client import StandClient
from stand.folder import Folder


class Backend(ABC):
    """Methods that take one team are called from several threads at once."""

    concurrency: ClassVar[int]  # how many teams are started or stopped at a time

    def __init__(self, store: ClassStore, classroom: Classroom) -> None:
        self.store, self.classroom = store, classroom

    @abstractmethod
    def prepare_teams(self, teams: list[Team]) -> None:
        """Check what starting `teams` requires. Changes to `classroom` are saved afterwards."""

    @abstractmethod
    def get_variables(self, team: Team) -> dict[str, str]:
        """The lines of the team's `.env` by which `stand` commands reach its stand."""

    @abstractmethod
    def start_team(self, team: Team) -> None:
        """Create or update the stand from the team's directory, and wait until it is ready."""

    @abstractmethod
    def stop_team(self, team: Team, wipe: bool) -> None:
        """Succeeds if the stand is already stopped, or was never started."""

    @abstractmethod
    def get_console_url(self, team: Team) -> str:
        """The address on the team's handout."""

    def get_directory(self, team: Team) -> Folder:
        return get_team_directory(self.store, team)

    def create_client(self, team: Team) -> StandClient:
        """A client with the instructor's token. The class calls only the console with it."""
        return StandClient.of(self.get_directory(team))
