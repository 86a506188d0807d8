"""Checks of single flight."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from stand.exercise.behaviour.simulation import (
    CANCELLED,
    PENDING,
    SimulatedError,
    Simulation,
    describe_outcome,
    format_raise,
    format_return,
)
from stand.i18n import N_

KEYS = ("A", "B")
# The clock advances after each action, so that a solution may poll.
STEP_SECONDS = 0.125


class Rule(StrEnum):
    START = N_("The first reader of a key starts a load, whatever other keys do")
    JOIN = N_("Concurrent readers of a key share one load")
    RESULT = N_("Every reader gets the result of its load")
    ERROR = N_("Every reader gets the exception of its load")
    RELOAD = N_("After a load has ended, the next reader starts a new one")
    CANCELLATION = N_("A cancelled reader does not affect the others")


@dataclass
class _Load:
    future: asyncio.Future[bytes]
    readers: dict[int, asyncio.Task[object]] = field(default_factory=dict)  # by number


class SingleFlightSimulation(Simulation):
    entry_point = "SingleFlight"
    rules = Rule
    parameter_sets = ({},)

    async def set_up(self) -> None:
        await super().set_up()
        self._loads: dict[str, _Load] = {}  # in progress, by key
        self._new_futures: list[asyncio.Future[bytes]] = []
        self._loaded_keys: set[str] = set()
        self._reader_count = 0

    def list_actions(self) -> Sequence[str]:
        actions = [f"read {key}" for key in (KEYS if self._reader_count else KEYS[:1])]
        for key, load in self._loads.items():
            cancellations = ("cancel-first", "cancel-last")[: len(load.readers)]
            actions += [f"{verb} {key}" for verb in ("succeed", "fail", *cancellations)]
        return actions

    async def apply_action(self, action: str) -> None:
        verb, key = action.split()
        if verb == "read":
            rule = await self._start_reader(key)
        elif verb.startswith("cancel"):
            rule = await self._cancel_reader(key, 0 if verb == "cancel-first" else -1)
        else:
            rule = await self._end_load(key, is_failure=verb == "fail")
        self.require_condition(rule, not self._new_futures, N_("Another load was started."))
        for load_key, load in list(self._loads.items()):
            for reader in load.readers.values():
                self.require_outcome(rule, reader, PENDING)
            if load.future.cancelled():
                self.require_condition(rule, not load.readers, N_("The load was cancelled."))
                del self._loads[load_key]

    async def _run_load(self, key: str) -> bytes:
        self.log_event(N_("a load of {key} starts"), key=key)
        future: asyncio.Future[bytes] = self.loop.create_future()
        self._new_futures.append(future)
        return await future

    async def _start_reader(self, key: str) -> Rule:
        self._reader_count += 1
        number = self._reader_count
        self.log_event(N_("reader {number}: {call}"), number=number, call=f"load_once({key!r})")
        reader = await self.start_task(
            lambda: self.subject.load_once(key, lambda: self._run_load(key))
        )
        await self.advance_clock(STEP_SECONDS)
        describe_outcome(reader)  # raises an error of the student's own
        load, rule = self._loads.get(key), Rule.JOIN
        # A load that has lost all its readers may be joined or replaced.
        if load is None or (not load.readers and self._new_futures):
            rule = Rule.RELOAD if key in self._loaded_keys else Rule.START
            self.require_condition(rule, self._new_futures, N_("No load was started."))
            load = self._loads[key] = _Load(self._new_futures.pop())
        self._loaded_keys.add(key)
        load.readers[number] = reader
        return rule

    async def _cancel_reader(self, key: str, index: int) -> Rule:
        readers = self._loads[key].readers
        number = list(readers)[index]
        self.log_event(N_("reader {number} is cancelled"), number=number)
        (reader := readers.pop(number)).cancel()
        await self.advance_clock(STEP_SECONDS)
        self.require_outcome(Rule.CANCELLATION, reader, CANCELLED)
        for other_number, other_reader in readers.items():
            self.require_condition(
                Rule.CANCELLATION,
                not other_reader.cancelled(),
                N_("Reader {number} was cancelled too. See asyncio.shield()."),
                number=other_number,
            )
        return Rule.CANCELLATION

    async def _end_load(self, key: str, *, is_failure: bool) -> Rule:
        load = self._loads.pop(key)
        if is_failure:
            self.log_event(N_("the load of {key} fails"), key=key)
            load.future.set_exception(error := SimulatedError(key))
            rule, expected = Rule.ERROR, format_raise(error)
        else:
            self.log_event(N_("the load of {key} succeeds"), key=key)
            load.future.set_result(value := f"{key}{self._reader_count}".encode())
            rule, expected = Rule.RESULT, format_return(value)
        await self.advance_clock(STEP_SECONDS)
        for reader in load.readers.values():
            self.require_outcome(rule, reader, expected)
        return rule
