"""The base of an exercise's checks: a model of the task that runs beside the student's code."""

import asyncio
import reprlib
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from enum import StrEnum
from types import ModuleType
from typing import Any, ClassVar

from stand.exercise.behaviour.fake_clock import FakeClockLoop
from stand.exercise.behaviour.report import RUNS_WITHOUT_ERRORS, Event, Failure, Message
from stand.i18n import N_

Parameters = Mapping[str, int | float]


class ViolationError(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class SimulatedError(Exception):
    """A failure that a simulation injects. The student's code is expected to pass it on."""


class Simulation(ABC):
    """One sequence of events, applied to one new instance of the student's class."""

    entry_point: ClassVar[str]
    rules: ClassVar[type[StrEnum]]
    parameter_sets: ClassVar[Sequence[Parameters]]  # those with the shortest sequences first
    has_state: ClassVar[bool] = True
    random_sequence_count: ClassVar[int] = 30

    def __init__(self, module: ModuleType, parameters: Parameters, loop: FakeClockLoop) -> None:
        self.module, self.parameters, self.loop = module, parameters, loop
        self.events: list[Event] = []
        self.checked_rules: set[str] = set()
        self.subject: Any = None

    @property
    def now(self) -> float:
        return self.loop.elapsed_seconds

    async def set_up(self) -> None:
        """Create the student's object, and the state of the model."""
        self.log_code(f"{self.entry_point}({format_arguments((), self.parameters)})")
        self.subject = self.get_definition(self.entry_point)(**self.parameters)

    @abstractmethod
    def list_actions(self) -> Sequence[str]:
        """The actions that are possible now."""

    @abstractmethod
    async def apply_action(self, action: str) -> None:
        """Raise ViolationError if the student's code departs from the model."""

    def get_definition(self, name: str) -> Any:
        if not hasattr(self.module, name):
            message = Message(N_("The file does not define {name}."), {"name": name})
            raise ViolationError(Failure(RUNS_WITHOUT_ERRORS, message))
        return getattr(self.module, name)

    def log_event(self, template: str, **values: str | float) -> None:
        self.events.append(Event(self.now, Message(template, values)))

    def log_code(self, text: str) -> None:
        self.log_event("{text}", text=text)

    def call_method(self, name: str, *arguments: object) -> Any:
        text, index = f"{name}({format_arguments(arguments, {})})", len(self.events)
        self.log_code(text)
        result = getattr(self.subject, name)(*arguments)
        if result is not None:
            self.events[index].message.values["text"] = f"{text} -> {format_value(result)}"
        return result

    async def advance_clock(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        await self.loop.wait_until_idle()

    async def start_task(self, run: Callable[[], Awaitable[object]]) -> asyncio.Task[object]:
        async def run_in_task() -> object:
            return await run()

        task = asyncio.create_task(run_in_task())
        await self.loop.wait_until_idle()
        return task

    def require_condition(
        self, rule: str, is_met: object, template: str, **values: str | float
    ) -> None:
        self.checked_rules.add(rule)
        if not is_met:
            raise ViolationError(Failure(str(rule), Message(template, values)))

    def require_value(self, rule: str, actual: object, expected: bool | float) -> None:
        if isinstance(expected, bool):
            is_met = actual == expected
        else:
            is_met = isinstance(actual, int | float) and abs(actual - expected) < 0.002
        self.require_condition(
            rule,
            is_met,
            N_("Expected {expected}, got {actual}."),
            expected=format_value(expected),
            actual=format_value(actual),
        )

    def require_outcome(self, rule: str, task: asyncio.Task[object], expected: str) -> None:
        """`expected` is in the form of `describe_outcome`."""
        actual = describe_outcome(task)
        if actual == PENDING:
            template = N_("Expected `{expected}`, but the call is still waiting.")
        elif expected == PENDING:
            template = N_("Expected the call to keep waiting, got `{actual}`.")
        else:
            template = N_("Expected `{expected}`, got `{actual}`.")
        self.require_condition(rule, actual == expected, template, expected=expected, actual=actual)


PENDING = "pending"
CANCELLED = "raise CancelledError"
TIMED_OUT = "raise TimeoutError"


def describe_outcome(task: asyncio.Task[object]) -> str:
    """PENDING, or the statement that ended `task`. An error of the student's own is raised."""
    if not task.done():
        return PENDING
    if task.cancelled():
        return CANCELLED
    match task.exception():
        case None:
            return format_return(task.result())
        case TimeoutError():
            return TIMED_OUT
        case SimulatedError() as error:
            return format_raise(error)
        case error:
            raise error


def format_return(value: object) -> str:
    return f"return {format_value(value)}"


def format_raise(error: BaseException) -> str:
    return f"raise {error!r}"


def format_value(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else reprlib.repr(value)


def format_arguments(arguments: Sequence[object], keywords: Parameters) -> str:
    return ", ".join([*map(repr, arguments), *(f"{k}={v}" for k, v in keywords.items())])
