"""Put the stand into a lesson's starting state.

A state is complete: whatever a lesson does not name returns to its default. The result therefore
does not depend on which lesson came before.
"""

import asyncio
import subprocess
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from stand.client import StandClient
from stand.engine.environment import open_experiment
from stand.engine.journal import remove_hidden_fault
from stand.envfile import read_env
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import N_, _
from stand.knobs import (
    Knob,
    Knobs,
    Value,
    format_change,
    format_suggestion,
    format_value,
    reset_knobs,
)
from stand.lessons.set_env import reject_shell_overrides, write_and_recreate
from stand.release.models import BASE_VERSION, ReleaseState
from stand.release.rollout import force_state, get_settled_state
from stand.runtime import find_runtime

INDEX_NAME = "orders_user_id_idx"
LOCK_TIMEOUT_SECONDS = 60
# The cache lesson changes this price by hand.
SEEDED_PRICE = {"product_id": 1, "price": 137}
# Not a knob, but each worker process has its own pool.
PROCESS_VARIABLES = {"WEB_CONCURRENCY": "1"}


@dataclass(frozen=True)
class Lesson:
    description: str
    knob_values: Mapping[str, Value] = field(default_factory=dict)  # always written to `.env`
    has_index: bool = False
    next_steps: str = ""


LESSONS = {
    "cache": Lesson(
        N_(
            "Cache and external dependencies: no N+1, a pool of 15, "
            "and the index on orders.user_id."
        ),
        # The lesson greps `.env` for all six.
        {
            "bug_n_plus_one": False,
            "db_pool_max": 15,
            "leak_enabled": False,
            "cache_enabled": False,
            "payment_timeout": 10,
            "payment_retries": 3,
        },
        has_index=True,
    ),
    "patterns": Lesson(N_("Reliability patterns in monitoring: every setting at its default.")),
    "incident": Lesson(
        N_("The slow-payment incident: a pool timeout of 1 s, so that 8 buyers get 503s."),
        {"db_pool_timeout": 1},
        next_steps=N_(
            "Start the incident as the lesson says, or with:\n"
            "  stand set delay_ms=5000\n"
            "  stand load checkout --users 8 --duration 5m"
        ),
    ),
}


def get_lesson(name: str) -> Lesson:
    if name not in LESSONS:
        suggestion = format_suggestion(name, LESSONS)
        raise StandError(
            _(
                "the lesson must be one of {lessons}, got {name!r}{suggestion}",
                lessons=", ".join(LESSONS),
                name=name,
                suggestion=suggestion,
            )
        )
    return LESSONS[name]


async def prepare_lesson(
    stand_directory: Folder, lesson: Lesson, on_change: Callable[[str], None]
) -> None:
    """`on_change` receives a description of each change."""
    client = StandClient.of(stand_directory)
    runtime = find_runtime(stand_directory)
    async with open_experiment(
        client, "a lesson's setup", runtime, is_monitored=False
    ) as environment:
        for note in environment.notes:
            on_change(note)
        if (state := await get_settled_state(client)) != ReleaseState():
            await force_state(client, ReleaseState())
            on_change(
                _("shop: release {old} -> {new}", old=state.describe_versions(), new=BASE_VERSION)
            )
        await _set_knobs(stand_directory, client, lesson, on_change)
        await asyncio.to_thread(_set_index, stand_directory, lesson.has_index, on_change)
        response = await client.request_json("shop", "POST", "/admin/lab/price", SEEDED_PRICE)
        if (old_price := response["old_price"]) != SEEDED_PRICE["price"]:
            on_change(
                _(
                    "database: product 1 price {old_price:g} -> {price}",
                    old_price=old_price,
                    price=SEEDED_PRICE["price"],
                )
            )
        await environment.run_shop_action("drop_cards")
        on_change(_("shop: recreated, with an empty product cache"))


async def _set_knobs(
    stand_directory: Folder, client: StandClient, lesson: Lesson, on_change: Callable[[str], None]
) -> None:
    """Write the values to `.env`, so that they survive the lesson's own set-env.sh calls."""
    knobs = await Knobs.read(client)
    expected = knobs.get_defaults() | dict(lesson.knob_values)
    reject_shell_overrides(
        stand_directory, _find_different_variables(stand_directory.environ, knobs, expected)
    )
    saved = read_env(stand_directory.env_file)
    updates = _find_different_variables(saved, knobs, expected) | {
        knobs[key].variable: format_value(value)
        for key, value in lesson.knob_values.items()
        if not saved.get(knobs[key].variable)
    }
    # The shop is always recreated: it may have been started with variables from another shell.
    services = {"shop"} | {
        knob.service for knob in knobs.values() if knob.start != expected[knob.key]
    }
    assignments = [f"{variable}={text}" for variable, text in updates.items()]
    await asyncio.to_thread(write_and_recreate, stand_directory, assignments, sorted(services))
    await reset_knobs(client)
    await remove_hidden_fault(client)
    for variable, text in updates.items():
        on_change(
            _(
                ".env: {variable} {old_value} -> {text}",
                variable=variable,
                old_value=saved.get(variable) or _("(not set)"),
                text=text,
            )
        )
    for key, knob in knobs.items():
        if knob.value != expected[key]:
            on_change(format_change(knob, expected[key]))


def _find_different_variables(
    variables: Mapping[str, str], knobs: Knobs, expected: Mapping[str, Value]
) -> dict[str, str]:
    """Return the expected text of each variable that `variables` sets to something else."""
    return {
        knob.variable: format_value(expected[key])
        for key, knob in knobs.items()
        if (text := variables.get(knob.variable)) and not _parses_to(knob, text, expected[key])
    } | {
        name: text
        for name, text in PROCESS_VARIABLES.items()
        if (variables.get(name) or text) != text
    }


def _parses_to(knob: Knob, text: str, value: Value) -> bool:
    with suppress(StandError):
        return knob.parse_value(text) == value
    return False


def _set_index(stand_directory: Folder, has_index: bool, on_change: Callable[[str], None]) -> None:
    exists = _run_sql(stand_directory, f"SELECT to_regclass('{INDEX_NAME}') IS NOT NULL") == "t"
    if has_index and not exists:
        _run_sql(stand_directory, f"CREATE INDEX {INDEX_NAME} ON orders (user_id)")
        on_change(_("database: created the index {index_name}", index_name=INDEX_NAME))
    elif exists and not has_index:
        _run_sql(stand_directory, f"DROP INDEX {INDEX_NAME}")
        on_change(_("database: dropped the index {index_name}", index_name=INDEX_NAME))


def _run_sql(stand_directory: Folder, statement: str) -> str:
    """Use psql, because Compose does not publish PostgreSQL's port."""
    arguments, environment = find_runtime(stand_directory).get_client_command("postgres")
    script = f"SET lock_timeout = '{LOCK_TIMEOUT_SECONDS}s'; {statement}"
    process = subprocess.run(
        [*arguments, "--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--command", script],
        env={**stand_directory.environ, **environment},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if process.returncode:
        raise StandError(
            _("`{statement}` failed: {stderr}", statement=statement, stderr=process.stderr.strip())
        )
    return process.stdout.strip()
