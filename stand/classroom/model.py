"""What is stored about a class. The field names are the keys of its JSON file."""

import re
import secrets
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct, field

from servicekit.config.common import is_loopback
from stand.engine.result import normalize_text
from stand.errors import StandError
from stand.folder import LOOPBACK
from stand.grade.gradebook import get_student_key
from stand.i18n import _

FORMAT_VERSION = 1
MAX_TEAM_COUNT = 50
MAX_NAME_LENGTH = 60
# Students type a token from paper, so it has no characters that look alike.
TOKEN_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"
# Above the default ports of a stand.
DEFAULT_PORT_RANGE = (20000, 29999)
# Ephemeral ports start at 32768 on Linux. Any connection may take one while a service restarts.
ALLOWED_PORTS = range(1024, 32768)

Token = Annotated[str, Meta(pattern="^[a-z0-9-]+$")]


def generate_token(group_count: int = 4) -> str:
    """Groups of four characters, about 20 bits each."""
    groups = ("".join(secrets.choice(TOKEN_ALPHABET) for _ in range(4)) for _ in range(group_count))
    return "-".join(groups)


class Team(Struct, kw_only=True):
    number: Annotated[int, Meta(ge=1)]
    name: str
    token: Token = field(default_factory=generate_token)
    ports: dict[str, int] = {}  # by the names of `PORTS`; only the local back end uses them
    is_stopped: bool = True  # until `class up`, and after `class down`

    @property
    def slug(self) -> str:
        """Names the team's directory. It is also a valid DNS label."""
        return f"team-{self.number}"


class KubernetesOptions(Struct, kw_only=True):
    values_files: list[str] = []  # absolute paths
    image: str = ""
    domain: str = ""
    context: str = ""  # of the kubeconfig, as it was when the class was created
    has_tls: bool = False


class ClassIncident(Struct, frozen=True):
    """A scenario and a seed, which together determine an incident."""

    name: str
    seed: int


class Classroom(Struct, kw_only=True):
    version: int = FORMAT_VERSION
    id: Token = field(default_factory=lambda: generate_token(1))  # tells classes on a cluster apart
    kubernetes: KubernetesOptions | None = None  # None selects the local back end
    admin_token: Token = field(default_factory=lambda: generate_token(6))
    public_host: str = ""  # at which students reach this machine; empty for loopback only
    port_range: tuple[int, int] = DEFAULT_PORT_RANGE  # the first and the last
    scoreboard_port: int = 0
    scoreboard_key: Token = field(default_factory=generate_token)
    teams: list[Team] = []
    incidents: list[ClassIncident] = []  # those that count towards the total
    current_incident: ClassIncident | None = None  # the last one started, until a reset
    current_file: bytes | None = None  # its scenario, if it was started by a path

    @property
    def bind_address(self) -> str:
        return "0.0.0.0" if self.public_host else LOOPBACK

    def get_public_url(self, port: int) -> str:
        return f"http://{self.public_host or LOOPBACK}:{port}"

    def set_public_host(self, host: str) -> None:
        if (
            not re.fullmatch(r"[A-Za-z0-9]([A-Za-z0-9.-]{0,251}[A-Za-z0-9])?", host)
            or host == "0.0.0.0"
        ):
            raise StandError(
                _(
                    "--host must be the name or IPv4 address at which students reach this machine, "
                    "without http:// or a port, got {host!r:.80}",
                    host=host,
                )
            )
        self.public_host = "" if is_loopback(host.lower()) else host

    def set_port_range(self, text: str) -> None:
        match = re.fullmatch(r"([0-9]{1,5})-([0-9]{1,5})", text)
        if not (match and ALLOWED_PORTS[0] <= int(match[1]) <= int(match[2]) <= ALLOWED_PORTS[-1]):
            raise StandError(
                _(
                    "--ports must be FIRST-LAST, between {first} and {last}, got {text!r:.40}",
                    first=ALLOWED_PORTS[0],
                    last=ALLOWED_PORTS[-1],
                    text=text,
                )
            )
        self.port_range = int(match[1]), int(match[2])

    def set_current_incident(
        self, incident: ClassIncident | None, file: bytes | None = None
    ) -> None:
        self.current_incident, self.current_file = incident, file
        if incident and incident not in self.incidents:
            self.incidents.append(incident)

    def add_teams(self, team_count: int, names: Sequence[str] = ()) -> None:
        """Add those of teams 1 to `team_count` that do not exist. `names` start at team 1."""
        if max(team_count, len(names)) > MAX_TEAM_COUNT:
            raise StandError(_("a class has at most {limit} teams", limit=MAX_TEAM_COUNT))
        teams = {team.number: team for team in self.teams}
        for number in range(1, team_count + 1):
            teams.setdefault(number, Team(number=number, name=_("Team {number}", number=number)))
        for number, name in enumerate(names, 1):
            if number not in teams:
                message = _("there are more names ({count}) than teams", count=len(names))
                raise StandError(message)
            teams[number].name = _parse_name(name)
        self.teams = [teams[number] for number in sorted(teams)]
        self._require_distinct_names()

    def select_teams(self, selectors: Sequence[str] | None) -> list[Team]:
        """Each selector is a number, numbers with commas, or a name. None selects every team."""
        if not selectors:
            return list(self.teams)
        numbers = {number for selector in selectors for number in self._parse_selector(selector)}
        return [team for team in self.teams if team.number in numbers]

    def list_running_teams(self) -> list[Team]:
        return [team for team in self.teams if not team.is_stopped]

    def select_running_teams(self, selectors: Sequence[str] | None) -> list[Team]:
        """Like `select_teams`, but None selects only the running teams."""
        teams = self.select_teams(selectors) if selectors else self.list_running_teams()
        if not teams:
            raise StandError(_("the class is stopped; `stand class up` starts it"))
        return teams

    def _parse_selector(self, selector: str) -> list[int]:
        by_number = {str(team.number): team.number for team in self.teams}
        parts = [part.strip() for part in selector.split(",")]
        if all(part in by_number for part in parts):
            return [by_number[part] for part in parts]
        name = normalize_text(selector).casefold()
        if numbers := [team.number for team in self.teams if team.name.casefold() == name]:
            return numbers
        raise StandError(
            _("there is no team {selector!r:.80}; see `stand class status`", selector=selector)
        )

    def _require_distinct_names(self) -> None:
        """The gradebook would merge the rows of teams with the same name."""
        keys = [get_student_key(team.name) for team in self.teams]
        for team, key in zip(self.teams, keys, strict=True):
            if keys.count(key) > 1:
                raise StandError(_("two teams are named {name!r}", name=team.name))


def _parse_name(text: str) -> str:
    if not 1 <= len(name := normalize_text(text)) <= MAX_NAME_LENGTH:
        raise StandError(
            _(
                "a team's name must have 1 to {limit} characters, got {text!r:.80}",
                limit=MAX_NAME_LENGTH,
                text=text,
            )
        )
    return name
