"""The settings that every service has."""

import ipaddress
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import model_validator

from servicekit.config.settings import URL, SettingGroup, Settings

ACCESS = SettingGroup("Access")
EXPORT = SettingGroup("Where telemetry goes")
RUNNER = SettingGroup("Set by the runner")
TELEMETRY = SettingGroup("Telemetry")

IPV4_PATTERN = r"((25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(25[0-5]|2[0-4]\d|1?\d?\d)"
TOKEN: dict[str, Any] = {
    "unit": "letters, digits and . _ ~ + / = -",
    "pattern": r"^[A-Za-z0-9._~+/=-]*$",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


class AccessSettings(Settings):
    bind_addr: str = ACCESS.declare_setting(
        "127.0.0.1",
        "Where the shop, payment, console, gateway and Grafana listen.",
        unit="an IPv4 address",
        pattern=f"^{IPV4_PATTERN}$",
    )
    admin_token: str = ACCESS.declare_setting(
        "",
        "Protects every admin route and is Grafana's password; required off loopback.",
        **TOKEN,
    )

    @model_validator(mode="after")
    def _require_token_off_loopback(self) -> Self:
        if not self.admin_token and not is_loopback(self.bind_addr):
            raise ValueError(f"BIND_ADDR={self.bind_addr} is not loopback, so set ADMIN_TOKEN")
        return self


class ExporterSettings(Settings):
    loki_url: str = EXPORT.declare_setting("http://loki:3100", "Where log lines are pushed.", **URL)
    otel_exporter_otlp_endpoint: str = EXPORT.declare_setting(
        "http://tempo:4318", "Where spans are sent.", **URL
    )
    telemetry_url: str = EXPORT.declare_setting(
        "http://telemetry:8004",
        "The embedded store, which gets logs and spans while Loki or Tempo is unavailable.",
        **URL,
    )


class ProcessSettings(AccessSettings, ExporterSettings):
    listen_addr: str = RUNNER.declare_setting(
        "", "Replaces BIND_ADDR inside a container.", unit="an address"
    )
    run_dir: str = RUNNER.declare_setting(
        "", "Holds state that survives a crash but not a recreation.", unit="a directory"
    )
    history_dir: str = RUNNER.declare_setting(
        "", "Holds the change history; RUN_DIR if empty.", unit="a directory"
    )
    otel_exporter_otlp_traces_endpoint: str = RUNNER.declare_setting(
        "", "The full URL for spans, instead of the general endpoint.", unit="an HTTP URL"
    )

    def get_run_file(self, name: str) -> Path:
        return Path(self.run_dir, name)


class TelemetrySettings(Settings):
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = TELEMETRY.declare_setting(
        "INFO", "Lines below this level are not written."
    )
    tracing_enabled: bool = TELEMETRY.declare_setting(True, "Record a trace of each request.")
