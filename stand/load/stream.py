"""The options of a stream of visits, shared by `stand load`, drill files and the console."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from stand.external_messages import translate_pydantic_message
from stand.i18n import _

Route = Literal["list", "search", "product", "cart", "add", "order", "history", "login", "ready"]
Step = Route | Literal["double_order"]
BuyerClass = Literal["regular", "vip", "background"]

SCENARIOS: dict[str, tuple[Step, ...]] = {
    "checkout": ("add", "order"),
    "mix": ("list", "product", "add", "order", "history"),
    "double_click": ("add", "double_order"),
}
PUBLIC_STEPS = frozenset({"list", "search", "product", "ready"})
CART_STEPS = frozenset({"add", "order", "double_order"})
STEPS = PUBLIC_STEPS | CART_STEPS | {"cart", "history", "login"}

PRODUCTS = 10_000
BUYERS = 1000
CLASSES = {"regular": range(1, 901), "vip": range(901, 951), "background": range(951, 1001)}
LONGEST_SECONDS = 24 * 3600

Rate = Annotated[float, Field(ge=0, le=50_000)]
Share = Annotated[float, Field(ge=0, le=1)]
Seconds = Annotated[float, Field(ge=0, le=LONGEST_SECONDS)]


class StrictModel(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Stream(StrictModel):
    """docs/load.md explains each field."""

    scenario: str = "mix"

    rate: Rate = 0
    poisson: bool = False
    ramp_to: Rate | None = None
    spike_to: Rate | None = None
    spike_at: Seconds | None = None
    spike_seconds: Seconds | None = None
    herd: int = Field(default=0, ge=0, le=5000)
    every: float | None = Field(default=None, ge=0.01)
    users: int = Field(default=0, ge=0, le=BUYERS)
    think: Seconds = 0
    start: Seconds = 0
    visits: int | None = Field(default=None, ge=1)

    hot_products: int = Field(default=200, ge=1, le=PRODUCTS)
    hot_share: Share = 0.8
    buy_hot: bool = False

    buyers: str = ""
    hot_shard: int = Field(default=0, ge=0)
    hot_shard_share: Share = 0.7

    timeout: float = Field(default=60, gt=0, le=600)
    retries: int = Field(default=0, ge=0, le=100)
    retry_pause: float = Field(default=0, ge=0, le=60)
    idempotency_key: bool = False
    click_gap: float = Field(default=0.02, ge=0, le=60)
    gateway: bool = False

    @property
    def steps(self) -> tuple[str, ...]:
        return _parse_scenario(self.scenario)

    @property
    def uses_cart(self) -> bool:
        return not CART_STEPS.isdisjoint(self.steps)

    @property
    def buyer_ids(self) -> range:
        """Empty for anonymous visitors."""
        if not self.buyers and PUBLIC_STEPS.issuperset(self.steps):
            return range(0)
        return _parse_buyers(self.buyers)

    @field_validator("scenario")
    @classmethod
    def _validate_scenario(cls, scenario: str) -> str:
        if not STEPS.issuperset(_parse_scenario(scenario)):
            raise ValueError(
                _(
                    "must be {scenarios}, or steps joined by + from {steps}",
                    scenarios=", ".join(SCENARIOS),
                    steps=", ".join(sorted(STEPS)),
                )
            )
        return scenario

    @field_validator("buyers", mode="before")
    @classmethod
    def _validate_buyers(cls, buyers: Any) -> str:
        _parse_buyers(str(buyers))
        return str(buyers)

    @model_validator(mode="after")
    def _validate_combination(self) -> Self:
        has_rate = bool(self.rate or self.ramp_to or self.spike_to)
        if has_rate + bool(self.herd) + bool(self.users) != 1:
            raise ValueError(_("give exactly one of rate, herd and users"))
        for option, is_given, requirement, is_met in (
            ("poisson", self.poisson, "rate", has_rate),
            ("every", self.every, "herd", self.herd),
            ("think", self.think, "users", self.users),
            ("spike_at", self.spike_at, "spike_to", self.spike_to is not None),
            ("spike_seconds", self.spike_seconds, "spike_to", self.spike_to is not None),
            ("hot_shard", self.hot_shard, "buyers", self.buyer_ids),
        ):
            if is_given and not is_met:
                raise ValueError(
                    _("{option} needs {requirement}", option=option, requirement=requirement)
                )
        if not self.buyer_ids and not PUBLIC_STEPS.issuperset(self.steps):
            raise ValueError(
                _(
                    "scenario {scenario} needs a session, so buyers cannot be anonymous",
                    scenario=self.scenario,
                )
            )
        return self


def _parse_scenario(scenario: str) -> tuple[str, ...]:
    parts = [part.strip() for part in scenario.split("+")]
    return tuple(step for part in parts for step in SCENARIOS.get(part, (part,)))


def _parse_buyers(buyers: str) -> range:
    ids_by_name = CLASSES | {
        "": CLASSES["regular"],
        "new": CLASSES["regular"],
        "anonymous": range(0),
    }
    if buyers in ids_by_name:
        return ids_by_name[buyers]
    if match := re.fullmatch(r"(\d{1,4})(?:-(\d{1,4}))?", buyers):
        first, last = int(match[1]), int(match[2] or match[1])
        if 1 <= first <= last <= BUYERS:
            return range(first, last + 1)
    raise ValueError(
        _(
            "must be {names}, one id, or a range within 1-{buyers}",
            names=", ".join(filter(None, ids_by_name)),
            buyers=BUYERS,
        )
    )


def get_credentials(buyer: int) -> dict[str, str]:
    """Return the body of `POST /api/login` for a seeded buyer."""
    return {"email": f"user{buyer:04}@shop.lab", "password": "password"}


def get_shard(buyer: int, shards: int) -> int:
    return (buyer - 1) % shards + 1


def format_validation_error(error: Any) -> str:
    """Return the message for one entry of `ValidationError.errors()`."""
    if error["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return _("is not a known field")
    if error["type"].startswith("missing"):
        return _("is required")
    if error["type"] in ("model_type", "dict_type"):
        return _("must be a mapping of `key: value` lines")
    return translate_pydantic_message(error["msg"])
