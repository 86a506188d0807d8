"""The schema of a drill file. docs/drills.md explains each field."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from stand.engine.actions.model import Action
from stand.engine.actions.services import Service
from stand.engine.document import KeyPath
from stand.engine.expectation import Expectation, ExpectationField
from stand.engine.expression import Expression, ExpressionField, ReferenceKind
from stand.engine.text import LocalizedText
from stand.knobs import KnobValues, Value
from stand.load.stream import Stream, StrictModel

DEFAULT_STREAM_NAME = "load"


def _expand_load(load: Any) -> Any:
    """`none` is no stream, and a single stream may be written without a name."""
    if load in ("", "none", "null", None):
        return {}
    is_single = isinstance(load, dict) and any(isinstance(value, Value) for value in load.values())
    return {DEFAULT_STREAM_NAME: load} if is_single else load


def _expand_plot(plot: Any) -> Any:
    """A single chart may be written without a title."""
    is_single = isinstance(plot, dict) and any(isinstance(value, str) for value in plot.values())
    return {"": plot} if is_single else plot


Load = Annotated[dict[str, Stream], BeforeValidator(_expand_load)]
Plot = Annotated[dict[str, dict[str, ExpressionField]], BeforeValidator(_expand_plot)]


class Phase(StrictModel):
    name: str = Field(min_length=1)
    seconds: float = Field(gt=0, le=600)
    set: KnobValues = Field(default_factory=dict)
    load: Load | None = None
    do: list[Action] = Field(default_factory=list)
    drain: bool = True
    until: ExpectationField | None = None
    ask: list[str] = Field(default_factory=list)
    expect: dict[str, ExpectationField] = Field(default_factory=dict)


class Drill(StrictModel):
    title: LocalizedText
    story: LocalizedText
    debrief: LocalizedText | None = None
    proves: list[str] = Field(default_factory=list)
    needs: list[Service | Literal["prometheus"]] = Field(default_factory=list)
    target: Literal["shop", "replicas"] = "shop"
    seed: int = 1
    sample_seconds: float = Field(default=0.5, ge=0.05, le=5)
    setup: KnobValues = Field(default_factory=dict)
    load: Load = Field(default_factory=dict)
    plot: Plot = Field(default_factory=dict)
    timeline: dict[str, ExpressionField] = Field(default_factory=dict)
    phases: list[Phase] = Field(min_length=1)

    @property
    def seconds(self) -> float:
        return sum(phase.seconds for phase in self.phases)

    @property
    def all_actions(self) -> list[Action]:
        return [action for phase in self.phases for action in phase.do]

    @property
    def services_to_start(self) -> list[str]:
        streams = (stream for phase in self.phases for stream in self.get_load(phase).values())
        uses_gateway = any(stream.gateway for stream in streams) or any(
            text.startswith("traefik_") for text in self.get_references("text")
        )
        return sorted({*self.needs, "gateway"} if uses_gateway else {*self.needs})

    @property
    def host_only(self) -> bool:
        """Whether it starts or stops processes, which a container cannot do."""
        return bool(self.services_to_start) or any(a.kind.needs_host for a in self.all_actions)

    @property
    def kubernetes_only(self) -> bool:
        return self.target == "replicas"

    def get_load(self, phase: Phase) -> dict[str, Stream]:
        return self.load if phase.load is None else phase.load

    def iter_knob_values(self) -> Iterator[tuple[KeyPath, KnobValues]]:
        yield ("setup",), self.setup
        for index, phase in enumerate(self.phases):
            yield ("phases", index, "set"), phase.set
            for action_index, action in enumerate(phase.do):
                yield ("phases", index, "do", action_index, action.action_name), action.knob_values

    def iter_formulas(self) -> Iterator[tuple[KeyPath, Expression | Expectation]]:
        for chart, lines in self.plot.items():
            for label, expression in lines.items():
                yield ("plot", chart, label), expression
        for label, expression in self.timeline.items():
            yield ("timeline", label), expression
        for index, phase in enumerate(self.phases):
            if phase.until:
                yield ("phases", index, "until"), phase.until
            for description, expectation in phase.expect.items():
                yield ("phases", index, "expect", description), expectation

    def get_references(self, kind: ReferenceKind) -> frozenset[str]:
        return frozenset(
            name
            for _, formula in self.iter_formulas()
            for reference_kind, name in formula.iter_references()
            if reference_kind == kind
        )

    def get_audited_phases(self) -> frozenset[str]:
        """The audit needs the database and the stub, so only phases that use it wait for it."""
        names = []
        for key_path, formula in self.iter_formulas():
            references = list(formula.iter_references())
            if ("function", "audit") in references:
                names.append(self.phases[int(key_path[1]) if key_path[0] == "phases" else -1].name)
                names += [name for kind, name in references if kind == "phase"]
        return frozenset(names)

    def get_knobs_and_actions(self) -> list[str]:
        """The names that `proves` and `--without` accept."""
        keys = [key for _, values in self.iter_knob_values() for key in values]
        return sorted(
            {*keys, *(action.action_name for action in self.all_actions)} - {"set", "wait"}
        )
