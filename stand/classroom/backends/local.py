"""Each team's stand is a set of processes on this machine, with its own ports."""

import os
from contextlib import suppress

import psutil

from stand.classroom.backends.interface import Backend
from stand.classroom.model import Team
from stand.classroom.ports import create_allocator
from stand.classroom.team_directory import run_stand_command
from stand.errors import StandError
from stand.folder import PORTS, get_port_variable
from stand.i18n import _
from stand.runtime.local import LocalRuntime
from stand.runtime.programs import get_program_path

# Less than an idle stand uses, so only a class that cannot fit is refused.
MIN_TEAM_MEMORY_MB = 400
# Teams could not reach Grafana, and the embedded store replaces the other two.
EXCLUDED_SERVICES = "grafana,loki,tempo"


class LocalBackend(Backend):
    concurrency = max(1, (os.cpu_count() or 1) // 2)  # a starting stand keeps two cores busy

    def prepare_teams(self, teams: list[Team]) -> None:
        stopped = [team for team in teams if not self._is_running(team)]
        _require_memory(len(stopped))
        allocator = create_allocator(self.classroom, self.store.stand_directory)
        for team in stopped:
            team.ports = {name: allocator.allocate_port(team.ports.get(name, 0)) for name in PORTS}
        # Installed here, because the output of a team's `stand up` is not shown.
        get_program_path("postgres")
        get_program_path("redis-server")
        with suppress(StandError):  # a stand also starts without it
            get_program_path("prometheus")

    def get_variables(self, team: Team) -> dict[str, str]:
        ports = {get_port_variable(name): str(port) for name, port in team.ports.items()}
        return {"CONSOLE_BIND_ADDR": self.classroom.bind_address, **ports}

    def start_team(self, team: Team) -> None:
        run_stand_command(self.get_directory(team), "up", "--without", EXCLUDED_SERVICES)

    def stop_team(self, team: Team, wipe: bool) -> None:
        LocalRuntime(self.get_directory(team)).stop_stand(wipe)

    def get_console_url(self, team: Team) -> str:
        return self.classroom.get_public_url(team.ports["console"])

    def _is_running(self, team: Team) -> bool:
        return LocalRuntime(self.get_directory(team)).is_running()


def _require_memory(team_count: int) -> None:
    available_mb = psutil.virtual_memory().available // 2**20
    if team_count * MIN_TEAM_MEMORY_MB > available_mb:
        raise StandError(
            _(
                "the teams to start ({team_count}) need over {required_mb} MB of memory, and "
                "{available_mb} MB is available: start fewer teams, or use --kubernetes",
                team_count=team_count,
                required_mb=team_count * MIN_TEAM_MEMORY_MB,
                available_mb=available_mb,
            )
        )
