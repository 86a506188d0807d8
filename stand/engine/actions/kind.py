"""What the definition of an action consists of."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal

from stand.engine.environment import ExperimentEnvironment
from stand.knobs import KnobValues
from stand.load.traffic import Traffic

Flag = bool  # the argument of an action that is written as a bare name


@dataclass(frozen=True)
class ActionContext:
    environment: ExperimentEnvironment
    traffic: Traffic | None = None
    # An injected change must look like a colleague's, and a cure like the student's.
    role: Literal["drill", "inject", "cure"] = "drill"


@dataclass(frozen=True)
class ActionKind:
    """
    Attributes:
        argument_type: any type that pydantic can validate. YAML scalars arrive as strings.
        run: makes the change, after it has recorded the undo data in the environment's journal.
        needs_host: it controls processes, which a container cannot do.
        get_knob_values: the knobs in an argument, to be validated before anything runs.
    """

    argument_type: Any
    run: Callable[[ActionContext, Any], Awaitable[object]]
    needs_host: bool = False
    get_knob_values: Callable[[Any], KnobValues] = lambda _: {}
