"""Every knob of the shop. Each has a variable (`RETRY_BUDGET`) and a live key (`retry_budget`)."""

from typing import Any, Literal, Self

from pydantic import model_validator

from servicekit.config.common import TelemetrySettings
from servicekit.config.settings import MILLISECONDS, RATE, SHARE, SettingGroup, Settings

SECONDS: dict[str, Any] = {"unit": "s", "ge": 0, "le": 600}
TIMEOUT: dict[str, Any] = {"unit": "s", "ge": 0.001, "le": 600}
LIFETIME: dict[str, Any] = {"unit": "s", "ge": 1, "le": 31_536_000}
CONNECTIONS: dict[str, Any] = {"unit": "connections", "ge": 0, "le": 200}
COUNT: dict[str, Any] = {"ge": 0, "le": 100_000}
FACTOR: dict[str, Any] = {"unit": "times", "ge": 0.01, "le": 100}
MIN_RATE = 0.001

Jitter = Literal["none", "full", "equal", "decorrelated"]
Algorithm = Literal[
    "token_bucket", "leaky_bucket", "fixed_window", "sliding_log", "sliding_counter"
]

FAULTS = SettingGroup("Shop faults", "fault", "Overload")
POOL = SettingGroup("Database pool", "pattern", "Slowness")
TIMEOUTS = SettingGroup("Timeouts", "pattern", "Slowness")
RETRIES = SettingGroup("Retries", "pattern", "Errors")
BREAKER = SettingGroup("Circuit breaker", "pattern", "Errors")
ADMISSION = SettingGroup("At the door", "pattern", "Overload")
CACHE = SettingGroup("Cache", "pattern", "Overload")
MONEY = SettingGroup("Money", "pattern", "Money")
QUEUE = SettingGroup("Queue and mail", "pattern", "Money")
GATEWAY = SettingGroup("Gateway and sidecar", "pattern")
ROUTING = SettingGroup("Routing")
ACCOUNTS = SettingGroup("Accounts")

# In queue mode the worker retries the job instead: see queue_max_attempts.
NOT_QUEUE_MODE = "checkout_mode!=queue"


class _OwnKnobs(Settings):
    db_delay_ms: float = FAULTS.declare_setting(
        0.0, "PostgreSQL delays each catalogue read by this time.", **MILLISECONDS
    )
    bug_n_plus_one: bool = FAULTS.declare_setting(
        True, "The order list takes 21 statements instead of 2."
    )
    leak_enabled: bool = FAULTS.declare_setting(
        False, "Leak 10 KiB of memory for each request.", topic="Other"
    )

    db_pool_min: int = POOL.declare_setting(
        1, "Connections that each worker keeps open.", **CONNECTIONS
    )
    db_pool_max: int = POOL.declare_setting(
        5, "Connections that each worker may open.", unit="connections", ge=1, le=200
    )
    db_pool_timeout: float = POOL.declare_setting(
        5.0, "How long a request waits for a connection.", **TIMEOUT
    )
    db_pool_max_waiting: int = POOL.declare_setting(
        0, "Fail fast when this many wait for a connection; 0 is off.", unit="requests", **COUNT
    )
    bulkhead_orders: int = POOL.declare_setting(
        0, "Pool connections that orders may hold; 0 is off.", **CONNECTIONS
    )
    bulkhead_vip: int = POOL.declare_setting(
        0,
        "How many of those are reserved for VIP buyers.",
        requires=["bulkhead_orders>0"],
        **CONNECTIONS,
    )

    payment_timeout: float = TIMEOUTS.declare_setting(
        10.0, "Limit on one whole payment attempt.", **TIMEOUT
    )
    order_deadline: float = TIMEOUTS.declare_setting(
        0.0, "Limit on a whole order; 0 is off.", **SECONDS
    )
    deadline_propagation: bool = TIMEOUTS.declare_setting(
        False, "Tell payment how long the shop will wait."
    )
    adaptive_timeout: bool = TIMEOUTS.declare_setting(
        False, "Derive the timeout from recent attempts, up to payment_timeout."
    )
    adaptive_timeout_percentile: float = TIMEOUTS.declare_setting(
        0.95,
        "The latency percentile that the timeout is based on.",
        requires=["adaptive_timeout=1"],
        **SHARE,
    )
    adaptive_timeout_multiplier: float = TIMEOUTS.declare_setting(
        2.0,
        "The multiplier of that percentile.",
        requires=["adaptive_timeout=1"],
        unit="times",
        ge=1,
        le=100,
    )

    payment_retries: int = RETRIES.declare_setting(
        3, "Payment attempts after the first.", requires=[NOT_QUEUE_MODE], ge=0, le=100
    )
    retry_on: Literal["any", "transient"] = RETRIES.declare_setting(
        "any",
        "Retry every failure, or only transient ones, respecting Retry-After.",
        requires=[NOT_QUEUE_MODE],
    )
    retry_backoff_ms: float = RETRIES.declare_setting(
        0.0,
        "Delay before the first retry, doubled for each later one; 0 is off.",
        requires=["payment_retries>0", NOT_QUEUE_MODE],
        **MILLISECONDS,
    )
    retry_backoff_max_ms: float = RETRIES.declare_setting(
        2000.0,
        "The longest delay between retries.",
        requires=["retry_backoff_ms>0"],
        **MILLISECONDS,
    )
    retry_jitter: Jitter = RETRIES.declare_setting(
        "none", "How the delays are randomised.", requires=["retry_backoff_ms>0"]
    )
    retry_budget: float = RETRIES.declare_setting(
        0.0,
        "Retries allowed, as a share of orders; 0 is off.",
        requires=["payment_retries>0", NOT_QUEUE_MODE],
        **SHARE,
    )
    payment_rate_limit: float = RETRIES.declare_setting(
        0.0, "Payment attempts that the shop may send; 0 is off.", **RATE
    )

    breaker_enabled: bool = BREAKER.declare_setting(
        False, "Stop calling payment while it keeps failing."
    )
    breaker_failure_rate: float = BREAKER.declare_setting(
        0.5,
        "The breaker opens at this share of failed attempts.",
        requires=["breaker_enabled=1"],
        unit="share",
        ge=0.01,
        le=1,
    )
    breaker_min_calls: int = BREAKER.declare_setting(
        10,
        "Attempts needed before it can open; the window holds twice as many.",
        requires=["breaker_enabled=1"],
        ge=1,
        le=1000,
    )
    breaker_window_seconds: float = BREAKER.declare_setting(
        60.0,
        "A result older than this leaves the window.",
        requires=["breaker_enabled=1"],
        **TIMEOUT,
    )
    breaker_slow_ms: float = BREAKER.declare_setting(
        0.0,
        "An attempt this slow counts as failed; 0 is off.",
        requires=["breaker_enabled=1"],
        **MILLISECONDS,
    )
    breaker_open_seconds: float = BREAKER.declare_setting(
        15.0, "How long the breaker stays open.", requires=["breaker_enabled=1"], **TIMEOUT
    )
    breaker_recovery: Literal["probe", "ramp"] = BREAKER.declare_setting(
        "probe",
        "Close after one successful probe, or admit 5, 10, 20, 30, then 100 % of calls.",
        requires=["breaker_enabled=1"],
    )
    shards: int = BREAKER.declare_setting(
        1, "Groups of buyers, each with its own payment partition and breaker.", ge=1, le=16
    )

    rate_limit: float = ADMISSION.declare_setting(
        0.0, "Requests for each buyer, or address if anonymous; 0 is off.", **RATE
    )
    rate_limit_burst: int = ADMISSION.declare_setting(
        0,
        "Size of the bucket; 0 is the requests of one second.",
        requires=[
            "rate_limit>0",
            "rate_limit_algorithm=token_bucket or rate_limit_algorithm=leaky_bucket",
        ],
        unit="requests",
        **COUNT,
    )
    rate_limit_algorithm: Algorithm = ADMISSION.declare_setting(
        "token_bucket", "How requests are counted.", requires=["rate_limit>0"]
    )
    rate_limit_vip_factor: float = ADMISSION.declare_setting(
        5.0, "The multiplier of a VIP buyer's limit.", requires=["rate_limit>0"], **FACTOR
    )
    rate_limit_background_factor: float = ADMISSION.declare_setting(
        0.2, "The multiplier of a background client's limit.", requires=["rate_limit>0"], **FACTOR
    )
    shed_max_in_flight: int = ADMISSION.declare_setting(
        0, "Shed load above this many requests in a worker; 0 is off.", unit="requests", **COUNT
    )
    shed_adaptive: bool = ADMISSION.declare_setting(
        False, "Adapt that limit to the latency of requests."
    )
    shed_slow_ms: float = ADMISSION.declare_setting(
        250.0,
        "A request this slow lowers the adaptive limit.",
        requires=["shed_adaptive=1"],
        unit="ms",
        ge=1,
        le=600_000,
    )
    waiting_room_rate: float = ADMISSION.declare_setting(
        0.0, "New buyers admitted; 0 is off.", **RATE
    )
    shutdown_grace: float = ADMISSION.declare_setting(
        0.0, "Time for orders in flight to finish after SIGTERM; 0 is off.", unit="s", ge=0, le=30
    )

    cache_enabled: bool = CACHE.declare_setting(False, "Cache product cards in Redis.")
    cache_ttl: int = CACHE.declare_setting(
        60, "How long a card is cached.", requires=["cache_enabled=1"], **LIFETIME
    )
    cache_single_flight: bool = CACHE.declare_setting(
        False,
        "Concurrent misses of one card share one database read.",
        requires=["cache_enabled=1"],
    )
    cache_ttl_jitter: float = CACHE.declare_setting(
        0.0, "Vary each TTL by up to ± this much; 0 is off.", requires=["cache_enabled=1"], **SHARE
    )
    cache_warmup: bool = CACHE.declare_setting(
        False,
        "Load the 200 hot cards at the start and after a flush.",
        requires=["cache_enabled=1"],
    )
    cache_stale_on_error: bool = CACHE.declare_setting(
        False, "Serve an expired card when the database fails.", requires=["cache_enabled=1"]
    )

    checkout_mode: Literal["in_transaction", "two_phase", "queue"] = MONEY.declare_setting(
        "in_transaction", "Pay inside the order's transaction, after it, or in the worker."
    )
    idempotency_enabled: bool = MONEY.declare_setting(
        False, "Send payment a key for each order, and respect a buyer's Idempotency-Key."
    )
    idempotency_ttl: int = MONEY.declare_setting(
        86_400, "How long a buyer's key is stored.", requires=["idempotency_enabled=1"], **LIFETIME
    )
    refund_enabled: bool = MONEY.declare_setting(False, "Refund charges that match no paid order.")
    reconcile_seconds: float = MONEY.declare_setting(
        0.0, "Settle pending orders with the provider at this interval; 0 is off.", **SECONDS
    )
    reconcile_after: float = MONEY.declare_setting(
        15.0,
        "A two-phase order that is pending for this long counts as abandoned.",
        requires=["checkout_mode=two_phase", "reconcile_seconds>0"],
        **TIMEOUT,
    )

    queue_workers: int = QUEUE.declare_setting(
        4,
        "Queued payments that are processed concurrently.",
        requires=["checkout_mode=queue"],
        ge=0,
        le=200,
    )
    queue_max_attempts: int = QUEUE.declare_setting(
        5,
        "Attempts before a payment becomes a dead letter.",
        requires=["checkout_mode=queue"],
        ge=1,
        le=100,
    )
    queue_max: int = QUEUE.declare_setting(
        0,
        "Payments that the queue holds; 0 is no limit.",
        requires=["checkout_mode=queue"],
        **COUNT,
    )
    queue_overflow: Literal["reject", "block", "adaptive"] = QUEUE.declare_setting(
        "reject",
        "When it is full: reject, wait up to 5 s, or reject a growing share from half full.",
        requires=["checkout_mode=queue", "queue_max>0"],
    )
    mail_mode: Literal["off", "inline", "queue"] = QUEUE.declare_setting(
        "off", "Send the confirmation before the response, or from the worker."
    )
    mail_max_attempts: int = QUEUE.declare_setting(
        3,
        "Attempts before a queued mail becomes a dead letter.",
        requires=["mail_mode=queue"],
        ge=1,
        le=100,
    )

    payment_upstream: Literal["payment", "shop"] = ROUTING.declare_setting(
        "payment",
        "The service that charges are sent to: PAYMENT_URL, or by mistake SHOP_URL.",
        requires=["sidecar_enabled=0"],
    )

    gateway_retries: int = GATEWAY.declare_setting(
        0, "The gateway's retries of a 5xx.", ge=0, le=10
    )
    gateway_timeout: float = GATEWAY.declare_setting(
        0.0, "The gateway's timeout for the shop; 0 is off.", **SECONDS
    )
    gateway_rate_limit: int = GATEWAY.declare_setting(
        0, "Requests that the gateway passes for each address; 0 is off.", **RATE
    )
    sidecar_enabled: bool = GATEWAY.declare_setting(False, "Call payment through the sidecar.")
    sidecar_retries: int = GATEWAY.declare_setting(
        0, "The sidecar's retries of a 5xx.", requires=["sidecar_enabled=1"], ge=0, le=10
    )
    sidecar_timeout: float = GATEWAY.declare_setting(
        0.0,
        "The sidecar's timeout for payment; 0 is off.",
        requires=["sidecar_enabled=1"],
        **SECONDS,
    )

    bcrypt_rounds: int = ACCOUNTS.declare_setting(
        12, "Cost of a password hash; +1 doubles it.", ge=4, le=16
    )
    session_ttl: int = ACCOUNTS.declare_setting(3600, "How long a session lasts.", **LIFETIME)


# pydantic lists the fields of the last base class first.
class ShopKnobs(TelemetrySettings, _OwnKnobs):
    @model_validator(mode="after")
    def _check_related_knobs(self) -> Self:
        # The values are left out of these messages: one of them may be a hidden fault.
        if self.db_pool_min > self.db_pool_max:
            raise ValueError("DB_POOL_MIN must be at most DB_POOL_MAX")
        if 0 < self.bulkhead_orders < self.bulkhead_vip:
            raise ValueError("BULKHEAD_VIP must be at most BULKHEAD_ORDERS")
        for key in ("payment_rate_limit", "rate_limit", "waiting_room_rate"):
            if 0 < (rate := getattr(self, key)) < MIN_RATE:
                raise ValueError(f"{key.upper()} must be 0 or at least {MIN_RATE}, not {rate}")
        return self
