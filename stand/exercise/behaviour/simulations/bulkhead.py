"""Checks of the bulkhead."""

import asyncio
from collections.abc import Sequence
from contextlib import AbstractContextManager
from enum import StrEnum
from typing import NamedTuple

from stand.exercise.behaviour.simulation import SimulatedError, Simulation
from stand.i18n import N_

ENDINGS = {
    "succeed": (N_("order {number} ends"), None),
    "fail": (N_("order {number} raises an error"), SimulatedError),
    "cancel": (N_("order {number} is cancelled"), asyncio.CancelledError),
}


class Rule(StrEnum):
    ADMIT = N_("An order gets a slot while one is free for it")
    REJECT = N_("An order with no free slot is rejected")
    RELEASE = N_("A slot returns to its own compartment, however the block ends")
    PROPAGATE = N_("An exception of the block propagates")


class _Order(NamedTuple):
    number: int
    compartment: str  # a key of the parameters
    slot: AbstractContextManager[object]


class BulkheadSimulation(Simulation):
    entry_point = "Bulkhead"
    rules = Rule
    parameter_sets = (
        {"shared_slots": 1, "vip_slots": 1},
        {"shared_slots": 2, "vip_slots": 0},
        {"shared_slots": 3, "vip_slots": 2},
    )

    async def set_up(self) -> None:
        await super().set_up()
        self._orders: list[_Order] = []
        self._order_count = 0
        self._has_released = False

    def list_actions(self) -> Sequence[str]:
        ages = ("oldest", "newest")[: len(self._orders)]
        return ("regular", "vip", *(f"{ending} {age}" for ending in ENDINGS for age in ages))

    async def apply_action(self, action: str) -> None:
        if action in ("regular", "vip"):
            self._start_order(is_vip=action == "vip")
        else:
            ending, age = action.split()
            self._end_order(self._orders.pop(0 if age == "oldest" else -1), ending)

    def _count_free_slots(self, compartment: str) -> float:
        used_count = sum(order.compartment == compartment for order in self._orders)
        return self.parameters[compartment] - used_count

    def _start_order(self, *, is_vip: bool) -> None:
        self._order_count += 1
        number = self._order_count
        call = f"acquire_slot(is_vip={is_vip})"
        self.log_event(N_("order {number}: {call}"), number=number, call=call)
        free_counts = {name: self._count_free_slots(name) for name in self.parameters}
        compartment = "vip_slots" if is_vip and free_counts["vip_slots"] else "shared_slots"
        try:
            slot = self.subject.acquire_slot(is_vip=is_vip)
            slot.__enter__()
        except self.get_definition("BulkheadFullError"):
            self.events[-1].message.values["call"] = f"{call} -> BulkheadFullError"
            is_admitted = False
        else:
            self._orders.append(_Order(number, compartment, slot))
            is_admitted = True
        if free_counts[compartment]:
            rule = Rule.ADMIT
            template = N_("It was rejected. Free slots: {shared_slots} shared, {vip_slots} VIP.")
        else:
            rule = Rule.REJECT
            template = N_("It was admitted. Free slots: {shared_slots} shared, {vip_slots} VIP.")
        is_met = is_admitted == bool(free_counts[compartment])
        self.require_condition(
            Rule.RELEASE if self._has_released else rule, is_met, template, **free_counts
        )

    def _end_order(self, order: _Order, ending: str) -> None:
        template, error_class = ENDINGS[ending]
        self.log_event(template, number=order.number)
        self._has_released = True
        is_suppressed = order.slot.__exit__(
            error_class, error_class() if error_class else None, None
        )
        if error_class:
            self.require_condition(
                Rule.PROPAGATE, not is_suppressed, N_("The exception was suppressed.")
            )
