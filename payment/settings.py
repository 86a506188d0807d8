"""The stub's settings. A knob's variable is `PAYMENT_` + its key."""

from pydantic_settings import SettingsConfigDict

from servicekit.config.common import RUNNER, ProcessSettings, TelemetrySettings
from servicekit.config.settings import MILLISECONDS, PORT, RATE, SHARE, SettingGroup, Settings

FAULTS = SettingGroup("Payment faults", "fault")


class PaymentKnobs(Settings):
    model_config = SettingsConfigDict(env_prefix="PAYMENT_")

    delay_ms: float = FAULTS.declare_setting(
        50.0, "How long a payment takes, ±20 %.", topic="Slowness", **MILLISECONDS
    )
    fail_rate: float = FAULTS.declare_setting(
        0.0, "Payments that return 500 and charge nothing.", topic="Errors", **SHARE
    )
    slow_rate: float = FAULTS.declare_setting(
        0.0, "Payments that take slow_ms instead: a latency tail.", topic="Slowness", **SHARE
    )
    slow_ms: float = FAULTS.declare_setting(
        2000.0,
        "How long a payment in the tail takes.",
        topic="Slowness",
        requires=["slow_rate>0"],
        **MILLISECONDS,
    )
    hang_rate: float = FAULTS.declare_setting(
        0.0, "Payments that never respond and charge nothing.", topic="Slowness", **SHARE
    )
    lose_reply_rate: float = FAULTS.declare_setting(
        0.0, "Payments that charge and never respond.", topic="Money", **SHARE
    )
    decline_rate: float = FAULTS.declare_setting(
        0.0, "Payments that are declined with 402.", topic="Errors", **SHARE
    )
    capacity: float = FAULTS.declare_setting(
        0.0,
        "Payments that a shard serves, from a queue of 256; 0 is no limit.",
        topic="Errors",
        **RATE,
    )
    down_shard: int = FAULTS.declare_setting(
        0,
        "This shard, counted from 1, fails; 0 is none.",
        topic="Errors",
        requires=["shards>=down_shard"],
        ge=0,
        le=16,
    )
    refund_fail_rate: float = FAULTS.declare_setting(
        0.0, "Refunds that return 500.", topic="Money", requires=["refund_enabled=1"], **SHARE
    )
    mail_delay_ms: float = FAULTS.declare_setting(
        20.0,
        "How long sending a mail takes.",
        topic="Money",
        requires=["mail_mode!=off"],
        **MILLISECONDS,
    )
    mail_fail_rate: float = FAULTS.declare_setting(
        0.0, "Mails that return 500.", topic="Money", requires=["mail_mode!=off"], **SHARE
    )


class PaymentSettings(ProcessSettings, TelemetrySettings):
    payment_port: int = RUNNER.declare_setting(8001, "The stub's port.", **PORT)
    data_dir: str = RUNNER.declare_setting(
        "", "Holds the ledger; RUN_DIR if empty.", unit="a directory"
    )
