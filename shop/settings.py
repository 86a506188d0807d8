"""Settings that are fixed when the shop starts. Those that change live are in knobs.py."""

from servicekit.config.common import RUNNER, ProcessSettings
from servicekit.config.settings import PORT, URL, SettingGroup, Settings

STARTUP = SettingGroup("Shop start-up")


class StartupSettings(Settings):
    web_concurrency: int = STARTUP.declare_setting(
        1,
        "Worker processes of the shop; more than 4 exceed its memory limit of 512 MB.",
        ge=1,
        le=4,
    )
    database_url: str = STARTUP.declare_setting(
        "postgresql://shop:shop@postgres:5432/shop",
        "The shop's database.",
        unit="a postgresql:// URL",
        pattern=r"^postgres(ql)?://",
    )
    redis_url: str = STARTUP.declare_setting(
        "redis://redis:6379/0",
        "Holds sessions, carts, cached cards and shared limits.",
        unit="a redis:// URL",
        pattern=r"^rediss?://",
    )
    payment_url: str = STARTUP.declare_setting(
        "http://payment:8001", "The payment provider.", **URL
    )


class ShopSettings(ProcessSettings, StartupSettings):
    shop_port: int = RUNNER.declare_setting(8000, "The shop's port.", **PORT)
    worker_port: int = RUNNER.declare_setting(8003, "The port of the worker's metrics.", **PORT)
    shop_url: str = RUNNER.declare_setting(
        "http://shop:8000", "The shop, for the worker and gateway.", **URL
    )
    sidecar_url: str = RUNNER.declare_setting(
        "http://gateway:8081", "The proxy in front of payment.", **URL
    )
    canary_host: str = RUNNER.declare_setting(
        "", "Where the gateway reaches a canary, if not at the host of SHOP_URL.", unit="an address"
    )
