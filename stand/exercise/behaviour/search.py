"""Find the shortest sequences of actions that violate a simulation's rules.

A breadth-first search tries the short sequences, so a failure that it finds is the shortest. If
it finds none, seeded random sequences follow, and one that fails is shrunk.
"""

import asyncio
import random
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from types import CodeType
from typing import Any

from servicekit.student_code import create_module, describe_error
from stand.exercise.behaviour.fake_clock import FakeClockLoop
from stand.exercise.behaviour.report import (
    RUNS_WITHOUT_ERRORS,
    Failure,
    Message,
    make_error_failure,
)
from stand.exercise.behaviour.simulation import (
    Parameters,
    SimulatedError,
    Simulation,
    ViolationError,
)
from stand.i18n import N_

SHORT_SEQUENCE_COUNT = 500  # for each set of parameters
RANDOM_SEQUENCE_LENGTH = 40
SHARED_STATE = N_(
    "This fails only after another instance has been used. Keep the state in `self`, not in a "
    "class attribute or a global variable."
)

Actions = tuple[str, ...]
# Gets the possible actions, and returns one of them, or None to end the sequence.
ChooseAction = Callable[[Sequence[str]], str | None]


@dataclass
class Run:
    parameters: Parameters
    actions: Actions = ()
    next_actions: Sequence[str] = ()
    failure: Failure | None = None
    callback_errors: list[BaseException] = field(default_factory=list)


class Search:
    def __init__(
        self,
        simulation_class: type[Simulation],
        code: CodeType,
        on_start: Callable[[Simulation], None],
    ) -> None:
        self.checked_rules: set[str] = set()
        self.sequence_count = 0
        self._simulation_class, self._code, self._on_start = simulation_class, code, on_start
        self._module = create_module(code)

    def find_failures(self) -> list[Failure]:
        """One failure for each violated rule, the shortest first."""
        for search in (self._search_short_sequences, self._search_random_sequences):
            for parameters in self._simulation_class.parameter_sets:
                failures: dict[str, Failure] = {}
                for run in search(parameters):
                    assert run.failure
                    if self._depends_on_shared_state(run):
                        run.failure.rule = RUNS_WITHOUT_ERRORS
                        run.failure.message = Message(SHARED_STATE)
                        return [*failures.values()] or [run.failure]
                    failures[run.failure.rule] = run.failure
                if failures:
                    return list(failures.values())
        return []

    def _search_short_sequences(self, parameters: Parameters) -> Iterator[Run]:
        queue, violated_rules = deque[Actions]([()]), set()
        for _index in range(SHORT_SEQUENCE_COUNT):
            if not queue:
                return
            run = self._replay_actions(parameters, queue.popleft())
            queue += ((*run.actions, action) for action in run.next_actions)
            if run.failure and run.failure.rule not in violated_rules:
                violated_rules.add(run.failure.rule)
                yield run

    def _search_random_sequences(self, parameters: Parameters) -> Iterator[Run]:
        for seed in range(self._simulation_class.random_sequence_count):
            run = self._run_sequence(parameters, _choose_randomly(random.Random(seed)))
            if run.failure:
                yield self._shrink_run(run)
                return

    def _shrink_run(self, run: Run) -> Run:
        for actions in _generate_shorter_sequences(run.actions):
            shorter = self._replay_actions(run.parameters, actions)
            if shorter.failure:
                return self._shrink_run(shorter)
        return run

    def _depends_on_shared_state(self, run: Run) -> bool:
        if not self._simulation_class.has_state:
            return False
        self._module = create_module(self._code)
        return not self._replay_actions(run.parameters, run.actions).failure

    def _replay_actions(self, parameters: Parameters, actions: Iterable[str]) -> Run:
        """An action that is impossible when its turn comes is skipped."""
        remaining = iter(actions)
        return self._run_sequence(
            parameters, lambda possible: next((a for a in remaining if a in possible), None)
        )

    def _run_sequence(self, parameters: Parameters, choose_action: ChooseAction) -> Run:
        run, loop = Run(parameters), FakeClockLoop()
        simulation = self._simulation_class(self._module, parameters, loop)
        loop.set_exception_handler(lambda _loop, context: _record_callback_error(run, context))
        self._on_start(simulation)
        try:
            loop.run_until_complete(_apply_actions(simulation, choose_action, run))
        except ViolationError as error:
            run.failure = error.failure
        except BaseException as error:  # the student's code can raise anything, even SystemExit
            run.failure = make_error_failure(describe_error(error))
        if run.failure:
            run.failure.events = list(simulation.events)
        _close_loop(loop)
        self.sequence_count += 1
        self.checked_rules |= simulation.checked_rules
        return run


async def _apply_actions(simulation: Simulation, choose_action: ChooseAction, run: Run) -> None:
    await simulation.set_up()
    while action := choose_action(simulation.list_actions()):
        run.actions += (action,)
        try:
            await simulation.apply_action(action)
        finally:
            if run.callback_errors:  # more useful than the violation that it has caused
                raise run.callback_errors[0]
    run.next_actions = simulation.list_actions()


def _record_callback_error(run: Run, context: dict[str, Any]) -> None:
    error = context.get("exception")
    if error and "handle" in context and not isinstance(error, SimulatedError):
        run.callback_errors.append(error)


def _close_loop(loop: FakeClockLoop) -> None:
    """Run the `finally` blocks of the remaining tasks now, not during a later sequence."""
    if tasks := asyncio.all_tasks(loop):
        for task in tasks:
            task.cancel()
        loop.run_until_complete(loop.wait_until_idle())
    loop.close()


def _choose_randomly(generator: random.Random) -> ChooseAction:
    indexes = iter(range(RANDOM_SEQUENCE_LENGTH))
    return lambda possible: (
        generator.choice(possible) if possible and next(indexes, None) is not None else None
    )


def _generate_shorter_sequences(actions: Actions) -> Iterator[Actions]:
    """Without a slice, the longest first; without a pair; with a pair replaced by one action."""
    for length in range(len(actions), 0, -1):
        for start in range(len(actions) - length + 1):
            yield actions[:start] + actions[start + length :]
    for replacement in ((), *((action,) for action in sorted(set(actions)))):
        for first, second in combinations(range(len(actions)), 2):
            yield (
                actions[:first] + actions[first + 1 : second] + replacement + actions[second + 1 :]
            )
