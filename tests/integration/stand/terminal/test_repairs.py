"""Each shipped repair works with restricted privileges while its fault is on.

test_scenarios.py checks that these repairs also meet their incidents' objectives.
"""

import asyncio
from contextlib import asynccontextmanager

import pytest

from servicekit.polling import wait_until
from stand.client import StandClient
from stand.faults.control import inject_fault, undo_faults
from stand.faults.registry import FaultSpec
from stand.folder import Folder
from stand.incident.file import load_scenarios

SCENARIOS = {
    name: resolved.scenario
    for name, resolved in load_scenarios(Folder.find(), 1).entries.items()
    if any(action.action_name in ("sql", "redis") for action in resolved.scenario.cures.right)
}
LIGHT_PARAMETERS = {"old-snapshot": {"dead_rows": 10_000}, "keys-scan": {"key_count": 20_000}}
COUNT_SESSIONS = "(SELECT count(*) FROM pg_stat_activity WHERE usename = '{}')"
SELECT_WAITING = """SELECT FROM pg_stat_activity
    WHERE usename = 'stand_console' AND wait_event_type = 'Lock'"""
# For each incident, a diagnostic command and what its output has only after the repair.
REPAIR_CHECKS = {
    "bloated-table": (f"SELECT {COUNT_SESSIONS.format('exporter')} = 0", "'t'"),
    "blocked-migration": (f"SELECT {COUNT_SESSIONS.format('analyst')} = 0", "'t'"),
    "greedy-report": (f"SELECT {COUNT_SESSIONS.format('reporting')} <= 10", "'t'"),
    "last-id": ("SELECT max(seqmax) = min(seqmax) FROM pg_sequence WHERE seqtypid = 20", "'t'"),
    "missing-index": ("EXPLAIN SELECT * FROM order_items WHERE order_id = 1", "Index"),
    "nightly-batch": ("SELECT rolcanlogin FROM pg_roles WHERE rolname = 'loyalty'", "'f'"),
    "no-writes": ("SHOW transaction_read_only", "off"),
    "noisy-redis-client": ("ACL GETUSER recommender", "-keys"),
    "redis-out-of-memory": ("CONFIG GET maxmemory", str(128 * 2**20)),
    "undecodable-jobs": ("SELECT count(*) FROM pgqueuer WHERE NOT isfinite(execute_after)", "'0'"),
}


@asynccontextmanager
async def run_faults(stand, specs):
    client = StandClient.of(stand.folder)
    try:
        for spec in specs:
            parameters = LIGHT_PARAMETERS.get(spec.name, {})
            await inject_fault(client, FaultSpec(**spec.model_dump() | parameters))
        yield
    finally:
        await undo_faults(client)


@pytest.fixture
def stand(stand):
    """A stand on which nobody has used the SQL view, so that the set-up meets the fault."""
    if stand.run_sql("SELECT FROM pg_roles WHERE rolname = 'stand_console'"):
        stand.run_sql("DROP OWNED BY stand_console")
        stand.run_sql("DROP ROLE stand_console")
    return stand


@pytest.mark.slow
@pytest.mark.parametrize("name", SCENARIOS)
async def test_the_right_cure_removes_the_fault(stand, terminal, name):
    scenario, (diagnostic, expected) = SCENARIOS[name], REPAIR_CHECKS[name]
    cure = [action for action in scenario.cures.right if action.action_name in ("sql", "redis")]
    language = cure[0].action_name

    async def is_repaired():
        return expected in repr((await terminal.run_script(diagnostic, language)).rows)

    specs = [action.argument for action in scenario.inject if action.action_name == "fault"]
    async with run_faults(stand, specs):
        assert not await is_repaired()
        separator = ";" if language == "sql" else "\n"
        await terminal.run_script(separator.join(action.argument for action in cure), language)
        assert await wait_until(is_repaired, timeout=30)


async def test_a_table_that_was_locked_at_the_first_use_becomes_readable(stand, terminal):
    async with run_faults(stand, [FaultSpec(name="alter-table-queued")]):
        assert (await terminal.run_script("SELECT count(*) FROM categories")).rows == [["20"]]
        read = asyncio.create_task(terminal.run_script("SELECT price FROM products WHERE id = 1"))
        assert await wait_until(lambda: stand.run_sql(SELECT_WAITING), timeout=30)
    assert (await read).rows == [["137.00"]]
