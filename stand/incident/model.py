"""The schema of a scenario file. docs/incidents.md explains each field."""

from collections.abc import Iterator
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from stand.engine.actions.model import Action
from stand.engine.document import KeyPath
from stand.engine.expectation import ExpectationField
from stand.engine.text import LocalizedText
from stand.i18n import _
from stand.incident.causes import Causes, format_unknown_cause, load_shared_causes
from stand.knobs import KnobValues
from stand.load.stream import Stream, StrictModel

LEVELS = (1, 2, 3)
MAX_INJECT_SECONDS = 60
# A student who knows the shared list would recognise a lone addition to it as the answer.
MIN_DECOY_COUNT = 3
Share = Annotated[float, Field(gt=0, le=1)]
CauseName = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]*$", max_length=40)]


def _expand_cure(cure: Any) -> Any:
    """A mapping of knobs is one `set` action."""
    if isinstance(cure, dict):
        return [{"set": cure}] if cure else []
    return cure


def _expand_expectations(expectations: Any) -> Any:
    """A mapping has the formulas by their descriptions."""
    if isinstance(expectations, dict):
        return [{"en": text, "check": formula} for text, formula in expectations.items()]
    return expectations


Cure = Annotated[list[Action], BeforeValidator(_expand_cure)]


class ServeGoal(StrictModel):
    share: Share
    within: float = Field(gt=0, le=30)


class DescribedExpectation(LocalizedText):
    check: ExpectationField


class Objective(StrictModel):
    seconds: float = Field(default=4, ge=1, le=60)
    serve: dict[str, ServeGoal] = Field(min_length=1)
    paid: Share | None = None
    confirmed: Share | None = None
    fresh_prices: bool = False
    correct_totals: bool = False
    memory_growth: float | None = Field(default=None, gt=0)  # MB
    backlog: int | None = Field(default=None, ge=0)
    max_changes: int | None = Field(default=None, ge=1)
    expect: Annotated[list[DescribedExpectation], BeforeValidator(_expand_expectations)] = Field(
        default_factory=list
    )

    @property
    def longest_limit(self) -> float:
        return max(goal.within for goal in self.serve.values())


class Cures(StrictModel):
    right: Cure
    wrong: Cure = Field(default_factory=list)
    # Other knobs and actions that are not needless changes.
    also: list[str] = Field(default_factory=list)


class Scenario(StrictModel):
    title: LocalizedText
    level: int = Field(ge=LEVELS[0], le=LEVELS[-1])
    pager: LocalizedText
    setup: KnobValues = Field(default_factory=dict)
    load: dict[str, Stream] = Field(min_length=1)
    fault: KnobValues = Field(default_factory=dict)
    fault_seconds: float | None = Field(default=None, gt=0, le=60)
    inject: list[Action] = Field(default_factory=list)
    own_causes: dict[CauseName, LocalizedText] = Field(default_factory=dict)
    causes: list[str] = Field(min_length=1)
    objective: Objective
    hints: list[LocalizedText] = Field(min_length=1)
    explanation: LocalizedText
    cures: Cures

    @property
    def order_rate(self) -> float:
        return sum(stream.rate for stream in self.load.values() if "order" in stream.steps)

    @property
    def is_control(self) -> bool:
        """Whether the right repair is to change nothing."""
        return not self.cures.right

    @property
    def offered_causes(self) -> Causes:
        return dict(sorted((load_shared_causes() | self.own_causes).items()))

    def get_last_route(self, stream_name: str) -> str:
        """The request whose response decides whether a visit was served."""
        return self.load[stream_name].steps[-1].removeprefix("double_")

    def iter_knob_values(self) -> Iterator[tuple[KeyPath, KnobValues]]:
        yield ("setup",), self.setup
        yield ("fault",), self.fault
        action_lists: dict[KeyPath, list[Action]] = {
            ("inject",): self.inject,
            ("cures", "right"): self.cures.right,
            ("cures", "wrong"): self.cures.wrong,
        }
        for key_path, actions in action_lists.items():
            for index, action in enumerate(actions):
                yield (*key_path, index, action.action_name), action.knob_values

    @field_validator("inject")
    @classmethod
    def _validate_inject(cls, actions: list[Action]) -> list[Action]:
        if (latest := max((action.at for action in actions), default=0)) > MAX_INJECT_SECONDS:
            raise ValueError(
                _(
                    "`at` must be at most {limit}, got {value:g}",
                    limit=MAX_INJECT_SECONDS,
                    value=latest,
                )
            )
        return actions

    @field_validator("causes")
    @classmethod
    def _validate_causes(cls, names: list[str], info: ValidationInfo) -> list[str]:
        own_names = info.data.get("own_causes", {}).keys() - load_shared_causes().keys()
        known_names = [*load_shared_causes(), *own_names]
        for name in names:
            if name not in known_names:
                raise ValueError(format_unknown_cause(name, known_names))
        if own_names & set(names) and (count := len(own_names - set(names))) < MIN_DECOY_COUNT:
            raise ValueError(
                _(
                    "`own_causes` must also have at least {minimum} causes that are wrong, got "
                    "{count}; otherwise the list of causes reveals the answer",
                    minimum=MIN_DECOY_COUNT,
                    count=count,
                )
            )
        return names

    @model_validator(mode="after")
    def _validate_objective(self) -> Self:
        for name in self.objective.serve:
            if name not in self.load or not self.load[name].rate:
                raise ValueError(
                    _(
                        "objective.serve has {name}, but `load` has no such stream with a rate",
                        name=name,
                    )
                )
        for field in ("paid", "confirmed", "correct_totals"):
            if getattr(self.objective, field) and not self.order_rate:
                raise ValueError(
                    _(
                        "objective.{field} needs a stream in `load` that has a rate and orders",
                        field=field,
                    )
                )
        return self
