from typing import Self

from pydantic import model_validator

from servicekit.config.common import (
    ACCESS,
    IPV4_PATTERN,
    RUNNER,
    TOKEN,
    ProcessSettings,
    is_loopback,
)
from servicekit.config.settings import PORT, Settings
from stand.i18n import _


class HostingSettings(Settings):
    console_bind_addr: str = ACCESS.declare_setting(
        "",
        "Where the console listens; BIND_ADDR if empty.",
        unit="an IPv4 address",
        pattern=rf"^({IPV4_PATTERN})?$",
    )
    team_token: str = ACCESS.declare_setting(
        "", "Admits a team to the console, with limited rights; requires ADMIN_TOKEN.", **TOKEN
    )


class ConsoleSettings(HostingSettings, ProcessSettings):
    console_port: int = RUNNER.declare_setting(8002, "The console's port.", **PORT)
    data_dir: str = RUNNER.declare_setting(
        "", "Holds a hosted team's results; RUN_DIR if empty.", unit="a directory"
    )

    @property
    def is_in_container(self) -> bool:
        return bool(self.listen_addr)

    @model_validator(mode="after")
    def _require_admin_token(self) -> Self:
        address = self.console_bind_addr
        if address and not is_loopback(address) and not self.admin_token:
            raise ValueError(
                _(
                    "{variable}={host} is not loopback, so set ADMIN_TOKEN",
                    variable="CONSOLE_BIND_ADDR",
                    host=address,
                )
            )
        if self.team_token and self.admin_token in ("", self.team_token):
            raise ValueError(_("TEAM_TOKEN requires an ADMIN_TOKEN that differs from it"))
        return self
