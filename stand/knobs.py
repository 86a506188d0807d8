"""The knobs of the shop and the payment stub, as one set."""

import asyncio
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from typing import Self

from servicekit.config.requirements import find_unmet_requirements
from servicekit.history.model import Value as Value
from servicekit.history.model import format_value as format_value
from stand.client import StandClient, UnreachableError
from stand.errors import StandError
from stand.external_messages import translate_external
from stand.i18n import _

KnobValues = dict[str, Value]

# The shop is first: only it has rules that span knobs, so only it can reject parsed values.
SERVICES = ("shop", "payment")
CONFIG_PATH = "/admin/config"
BOOLEAN_WORDS = {
    **dict.fromkeys(("1", "true", "on", "yes"), True),
    **dict.fromkeys(("0", "false", "off", "no"), False),
}


@dataclass(frozen=True)
class Knob:
    """An entry of `/admin/knobs`, whose JSON keys are the field names, and its service."""

    service: str
    key: str
    variable: str
    group: str
    type: str
    unit: str
    sentence: str
    accepts: str
    choices: list[str]
    minimum: float
    maximum: float
    default: Value
    start: Value
    value: Value
    kind: str  # fault, pattern or setting
    topic: str  # the console's tab
    requires: list[str]  # the conditions under which it has an effect, such as `slow_rate>0`
    unmet: list[str] = field(default_factory=list)  # those that are false; set by `Knobs`

    def parse_value(self, given: Value) -> Value:
        text = format_value(given).strip().lower()
        try:
            if self.choices:
                return {choice.lower(): choice for choice in self.choices}[text]
            if self.type == "boolean":
                return BOOLEAN_WORDS[text]
            number = float(text)
            if self.minimum <= number <= self.maximum:
                if self.type == "number":
                    return number
                if number.is_integer():
                    return int(number)
        except (KeyError, ValueError):
            pass
        raise StandError(
            _(
                "{key} must be {accepts}, got {given!r:.40}",
                key=self.key,
                accepts=translate_external(self.accepts),
                given=given,
            )
        )


class Knobs(dict[str, Knob]):
    """Every knob by its key, with the values that it had when it was read."""

    @classmethod
    async def read(cls, client: StandClient, services: Iterable[str] = SERVICES) -> Self:
        knobs, field_names = cls(), {field.name for field in fields(Knob)}
        for service in services:
            for entry in await client.request_json(service, "GET", "/admin/knobs"):
                known = {name: entry[name] for name in field_names & entry.keys()}
                knobs[entry["key"]] = Knob(service=service, **known)
        return knobs.evaluate_requirements()

    def evaluate_requirements(self) -> Self:
        """A copy with `Knob.unmet` set. A knob may require one of the other service."""
        values = self.get_values()
        return type(self)(
            (key, replace(knob, unmet=find_unmet_requirements(knob.requires, values)))
            for key, knob in self.items()
        )

    def get_by_name(self, name: str) -> Knob:
        """By key or by environment variable, in any letter case."""
        by_name = {knob.variable.lower(): knob for knob in self.values()} | self
        if name.lower() not in by_name:
            raise StandError(
                _(
                    "{name:.60} is not a knob{suggestion}",
                    name=name,
                    suggestion=format_suggestion(name, by_name),
                )
            )
        return by_name[name.lower()]

    def parse_values(self, changes: Mapping[str, Value]) -> KnobValues:
        pairs = [(self.get_by_name(name), value) for name, value in changes.items()]
        return {knob.key: knob.parse_value(value) for knob, value in pairs}

    def get_values(self) -> KnobValues:
        return {key: knob.value for key, knob in self.items()}

    def get_defaults(self) -> KnobValues:
        return {key: knob.default for key, knob in self.items()}

    def select_service_values(self, service: str, values: Mapping[str, Value]) -> KnobValues:
        return {key: value for key, value in values.items() if self[key].service == service}

    async def send_values(self, client: StandClient, values: Mapping[str, Value]) -> None:
        """Send parsed values, each to the service that has the knob."""
        for service in SERVICES:
            if service_values := self.select_service_values(service, values):
                await client.request_json(
                    service, "POST", client.add_source(CONFIG_PATH), service_values
                )


async def change(client: StandClient, changes: Mapping[str, Value]) -> list[tuple[Knob, Value]]:
    """Apply every change or none. Returns each knob as it was before, with its new value."""
    knobs, connection_error = await read_reachable_knobs(client)
    try:
        for name in changes:
            knobs.get_by_name(name)
    except StandError as error:
        raise (connection_error or error) from None  # it may be a knob of the missing service
    values = knobs.parse_values(changes)
    rollback_values: KnobValues = {}
    try:
        for service in SERVICES:
            service_values = knobs.select_service_values(service, values)
            await knobs.send_values(client, service_values)
            rollback_values |= {key: knobs[key].value for key in service_values}
    except StandError:
        await knobs.send_values(client, rollback_values)
        raise
    return [(knobs[key], value) for key, value in values.items()]


async def reset_knobs(client: StandClient) -> list[Knob]:
    """Set the start values and close the breaker. Returns the changed knobs as they were before."""
    knobs = await Knobs.read(client)
    path = client.with_source(note="reset").add_source(CONFIG_PATH)
    await asyncio.gather(*(client.request_json(service, "DELETE", path) for service in SERVICES))
    await reset_breaker(client)
    return [knob for knob in knobs.values() if knob.value != knob.start]


async def reset_breaker(client: StandClient) -> None:
    await client.request_json("shop", "POST", "/admin/breaker/reset")


async def read_reachable_knobs(client: StandClient) -> tuple[Knobs, UnreachableError | None]:
    """The knobs of the services that respond, and the error of the first that does not."""
    knobs, first_error = Knobs(), None
    for service in SERVICES:
        try:
            knobs.update(await Knobs.read(client, [service]))
        except UnreachableError as error:
            first_error = first_error or error
    return knobs.evaluate_requirements(), first_error


def parse_assignments(arguments: Iterable[str]) -> dict[str, str]:
    """Parse `KEY=value` arguments of a command."""
    assignments = {}
    for argument in arguments:
        key, separator, value = argument.partition("=")
        if not (key and separator):
            raise StandError(_("expected KEY=value, got {argument!r}", argument=argument))
        assignments[key.strip()] = value
    return assignments


def format_suggestion(name: str, known_names: Iterable[str]) -> str:
    """The end of an error message about an unknown name."""
    closest = get_close_matches(name.lower(), list(known_names), n=1, cutoff=0.5)
    return _("; did you mean {closest}?", closest=closest[0]) if closest else ""


def format_knob_values(values: Mapping[str, Value]) -> str:
    return " ".join(f"{key}={format_value(value)}" for key, value in values.items())


def format_change(knob: Knob, new_value: Value) -> str:
    return f"{knob.service}: {knob.key} {format_value(knob.value)} -> {format_value(new_value)}"
