"""Run an incident in a test, and read what it must restore and what it must not show."""

import asyncio
import os
import re
from contextlib import asynccontextmanager

from servicekit.background import run_background_tasks
from stand.client import StandClient
from stand.engine.interference import InconclusiveError
from stand.history.entries import read_history
from stand.incident.file import choose_scenario
from stand.incident.manager import IncidentManager
from stand.knobs import Knobs

SEED = int(os.environ.get("STAND_INCIDENT_SEED", "1"))
MAX_CHECK_ATTEMPTS = 2
STATE_QUERIES = {
    "indexes": """
        SELECT pg_get_indexdef(indexrelid), indisvalid FROM pg_index
        JOIN pg_class ON pg_class.oid = indexrelid WHERE relnamespace = 'public'::regnamespace""",
    "tables": """
        SELECT relname, relnatts, reloptions::text FROM pg_class
        WHERE relnamespace = 'public'::regnamespace AND relkind = 'r'""",
    "sequences": "SELECT sequencename, max_value FROM pg_sequences",
    "server settings": "SELECT name, setting FROM pg_file_settings",
    # The console creates its role at the first script, and keeps it.
    "role settings": """
        SELECT setconfig::text FROM pg_db_role_setting
        WHERE setrole IS DISTINCT FROM to_regrole('stand_console')""",
    "roles": """
        SELECT rolname, rolconnlimit, rolcanlogin FROM pg_roles WHERE rolname != 'stand_console'""",
    # The services' pools grow and shrink, so only the kinds of session are compared.
    "sessions": """
        SELECT DISTINCT usename, application_name FROM pg_stat_activity
        WHERE backend_type = 'client backend' AND application_name !~ '^(shop|worker|$)'""",
    "old transactions": """
        SELECT query FROM pg_stat_activity
        WHERE backend_type = 'client backend' AND xact_start < now() - interval '3 s'""",
}
# Words that only the injector would write. Incidents' own names are added to them.
INJECTOR_PATTERN = r"(?<![a-z])(inject|chaos|pg_sleep|fault(?![a-z]))"


@asynccontextmanager
async def run_incident(stand, name):
    manager = IncidentManager(StandClient.of(stand.folder), lambda: stand.runtime)
    async with run_background_tasks(manager.run_forever()):
        await manager.start_incident(choose_scenario(stand.folder, SEED, name))
        try:
            yield manager
        finally:
            await manager.stop_incident()


async def list_failed_checks(manager, label=""):
    """A check without a verdict is not a result, so it is repeated, as a student would."""
    for attempts_left in reversed(range(MAX_CHECK_ATTEMPTS)):
        try:
            results = await manager.check_objective()
            break
        except InconclusiveError as error:
            print(f"{label}: {error}")
            if not attempts_left:
                raise
    measurements = (f"{result.description}: {result.measured_text}" for result in results)
    print(f"{label} at {manager.active.elapsed:.0f} s:", "; ".join(measurements))
    return [result.description for result in results if not result.passed]


async def read_stand_state(stand):
    state = {
        name: sorted(map(repr, await asyncio.to_thread(stand.run_sql, query)))
        for name, query in STATE_QUERIES.items()
    }
    return state | {
        "knobs": (await Knobs.read(StandClient.of(stand.folder))).get_values(),
        "journal": stand.shop.get("/admin/lab/journal").json(),
        "version": stand.shop.get("/healthz").headers.get("X-Shop-Version"),
        "redis settings": stand.redis.config_get(),
        "redis clients": {client["name"] for client in stand.redis.client_list()},
        "stopped services": [
            name for name, state in stand.runtime.get_states().items() if state != "running"
        ],
    }


async def list_leaked_names(stand, resolved, started_at):
    """Each text that a student can read and that names the injector, the scenario or its cause."""
    scenario = resolved.scenario
    faults = [str(action.argument) for action in scenario.inject if action.action_name == "fault"]
    names = [resolved.name, *scenario.causes, *(fault.split()[0] for fault in faults)]
    # A one-word name, such as `scraper`, is also an ordinary word.
    patterns = [re.escape(name).replace(r"\-", "[-_]") for name in names if "-" in name]
    pattern = re.compile("|".join([INJECTOR_PATTERN, *patterns]), re.IGNORECASE)
    texts = await asyncio.to_thread(_read_visible_texts, stand)
    # An entry of the set-up would have the origin `an incident`, and be a mark on the charts.
    history = await read_history(StandClient.of(stand.folder))
    entries = [entry for entry in history if entry.time >= started_at]
    texts["history"] = repr(entries)
    return [repr(entry) for entry in entries if "incident" in entry.origin] + [
        f"{source}: {text[max(0, match.start() - 80) : match.end() + 80]}"
        for source, text in texts.items()
        if (match := pattern.search(text))
    ]


def _read_visible_texts(stand):
    texts = {name: stand.get_output(name) for name in ("shop", "payment", "worker")}
    texts["spans"] = repr(stand.telemetry.bodies["/v1/traces"])
    texts["redis"] = repr([stand.redis.client_list(), stand.redis.scan(count=200)])
    # With psql, which connects even when an incident has taken every connection.
    texts["postgres"] = stand.run_cli(
        "psql",
        "--command=SELECT usename, application_name, query FROM pg_stat_activity",
        "--no-align",
    ).stdout
    return texts
