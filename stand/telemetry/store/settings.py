"""The embedded store's settings."""

from servicekit.config.common import RUNNER, ProcessSettings
from servicekit.config.settings import PORT, SettingGroup, Settings

RETENTION = SettingGroup("Embedded telemetry store")


class RetentionSettings(Settings):
    telemetry_retention_seconds: int = RETENTION.declare_setting(
        86_400, "Logs and spans older than this are deleted.", unit="s", ge=10, le=2_592_000
    )
    telemetry_max_size_mb: int = RETENTION.declare_setting(
        2048, "Above this size on disk, the oldest data is deleted.", unit="MiB", ge=16, le=16_384
    )


class StoreSettings(ProcessSettings, RetentionSettings):
    telemetry_port: int = RUNNER.declare_setting(8004, "The embedded store's port.", **PORT)
    data_dir: str = RUNNER.declare_setting(
        "/data", "Holds the store's SQLite files.", unit="a directory"
    )
