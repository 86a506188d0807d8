"""What the teams get, and what only the instructor gets. The field names are JSON keys."""

from dataclasses import dataclass

from stand.classroom.backends.interface import Backend
from stand.classroom.model import Classroom, Team


@dataclass(frozen=True)
class TeamAccess:
    number: int
    name: str
    url: str
    token: str


@dataclass(frozen=True)
class InstructorAccess:
    token: str
    scoreboard_url: str


def list_team_access(backend: Backend, teams: list[Team]) -> list[TeamAccess]:
    return [
        TeamAccess(team.number, team.name, backend.get_console_url(team), team.token)
        for team in teams
    ]


def get_instructor_access(classroom: Classroom) -> InstructorAccess:
    query = f"?key={classroom.scoreboard_key}" if classroom.public_host else ""
    url = f"{classroom.get_public_url(classroom.scoreboard_port)}/{query}"
    return InstructorAccess(classroom.admin_token, url)
