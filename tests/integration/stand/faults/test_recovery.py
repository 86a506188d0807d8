"""A fault is undone however its experiment ends."""

import asyncio
import sys

import pytest

from servicekit.polling import wait_until
from stand.client import StandClient
from stand.engine.environment import open_experiment
from stand.engine.lock import hold_experiment_lock
from stand.engine.reset import reset_stand
from stand.errors import StandError
from stand.faults import control, journal
from stand.faults.commands import run_redis_command, run_sql
from stand.faults.postgres.writes_disabled import WritesDisabled
from stand.faults.registry import FaultSpec
from tests.support import run_stand
from tests.support.faults import FAULT_DRILL

INJECT_AND_DIE = """
import asyncio, os, signal, sys
from stand.client import StandClient
from stand.faults.control import inject_fault
from stand.faults.registry import FaultSpec
from stand.folder import Folder

async def main():
    for name in sys.argv[1:]:
        await inject_fault(StandClient.of(Folder.find()), FaultSpec(name=name))
    os.kill(os.getpid(), signal.SIGKILL)

asyncio.run(main())
"""
READ_ONLY = FaultSpec(name="writes-disabled")


def abandon_faults(stand, *names):
    result = stand.run_command(sys.executable, "-c", INJECT_AND_DIE, *names, check=False)
    assert result.returncode == -9, result.stderr


def is_read_only(stand):
    return stand.run_sql("SHOW default_transaction_read_only")[0][0] == "on"


def list_job_roles(stand):
    return stand.run_sql("SELECT rolname FROM pg_roles WHERE rolname !~ '^(pg_|shop$)'")


async def test_an_experiment_journals_and_ends_on_a_read_only_server(stand, client):
    async with open_experiment(client, "a test") as environment:
        await environment.inject_fault(READ_ONLY)
        await environment.set_knobs({"payment_retries": 0})
        assert is_read_only(stand)
        assert "writes" not in stand.shop.get("/admin/lab/journal").text
    assert not is_read_only(stand)
    assert stand.shop.get("/admin/lab/journal").json() == {}


async def test_reset_undoes_the_faults_of_a_killed_process(stand, client):
    abandon_faults(stand, "alter-table-queued", "writes-disabled")
    assert is_read_only(stand)
    assert list_job_roles(stand)
    assert "Removed the faults of an earlier experiment." in await reset_stand(client, None)
    assert not is_read_only(stand)
    assert not list_job_roles(stand)
    assert not await control.has_faults(client)


async def test_the_next_experiment_undoes_a_fault_that_fails_readiness(stand, client):
    abandon_faults(stand, "writes-disabled")
    assert await wait_until(lambda: stand.shop.get("/readyz").status_code == 503, timeout=30)
    async with open_experiment(client, "a test") as environment:
        assert environment.notes == ["Removed the faults of an earlier experiment."]


async def test_a_fault_that_fails_halfway_is_undone(stand, client, monkeypatch):
    inject_fault = WritesDisabled.inject_fault

    async def inject_and_fail(*arguments):
        await inject_fault(*arguments)
        raise ConnectionResetError

    monkeypatch.setattr(WritesDisabled, "inject_fault", inject_and_fail)
    with pytest.raises(StandError, match="connection to PostgreSQL or Redis failed"):
        async with open_experiment(client, "a test") as environment:
            await environment.inject_fault(READ_ONLY)
    assert not is_read_only(stand)


async def test_a_fault_whose_file_was_deleted_is_reported_once(client):
    servers = await control.find_servers(client)
    async with servers.connect_postgres(journal.JOURNAL_DATABASE) as connection:
        await journal.append_entry(connection, FaultSpec.model_construct(name="deleted"), None)
    with pytest.raises(StandError, match="the fault deleted was not undone"):
        await control.undo_faults(client)
    assert not await control.undo_faults(client)


@pytest.mark.realtime
def test_a_drill_injects_a_fault_and_undoes_what_its_repair_left(stand, tmp_path):
    drill = tmp_path / "fault.yaml"
    drill.write_text(FAULT_DRILL)
    assert "Passed" in stand.run_cli("drill", drill).stdout
    assert not stand.run_sql("SELECT FROM pg_file_settings WHERE name ~ 'read_only'")


@pytest.mark.slow
async def test_reset_starts_a_shop_that_an_abandoned_fault_keeps_unready(stand, client):
    abandon_faults(stand, "writes-disabled")
    stand.runtime.kill_service("shop")
    assert "shop is running again." in await reset_stand(client, stand.runtime)
    assert not is_read_only(stand)


@pytest.mark.parametrize("has_route", [True, False])
async def test_sql_and_redis_commands_run_and_report_errors(stand, client, has_route):
    """Without a route to the servers, as on the host of Compose, psql and redis-cli run them."""
    client, host = client if has_route else StandClient(client.get_url), stand.runtime
    await run_sql(client, host, "COMMENT ON TABLE categories IS 'hidden'", is_hidden=True)
    assert stand.run_sql("SELECT obj_description('categories'::regclass)")[0][0] == "hidden"
    assert not stand.run_sql("SELECT FROM pg_stat_statements WHERE query ~ '^COMMENT.*hidden'")
    await run_sql(client, host, "COMMENT ON TABLE categories IS NULL")
    await run_redis_command(client, host, "SET greeting 'good day'")
    assert stand.redis.get("greeting") == "good day"
    with pytest.raises(StandError, match='"missing" does not exist'):
        await run_sql(client, host, "SELECT FROM missing")
    with pytest.raises(StandError, match="unknown command"):
        await run_redis_command(client, host, "MISSING")


@pytest.mark.long
async def test_the_console_runs_a_fault_for_a_command_and_undoes_it_after_a_kill():
    with run_stand("console") as stand:
        client = StandClient(stand.folder.get_url)  # has no route, as on the host of Compose
        async with hold_experiment_lock(client, "a test"):
            await control.inject_fault(client, FaultSpec(name="deadlocking-batch"))
            assert await control.undo_faults(client)
            assert not list_job_roles(stand)
            await control.inject_fault(client, FaultSpec(name="deadlocking-batch"))
            await asyncio.sleep(8)  # two checks of the lock
            assert list_job_roles(stand)
        assert await wait_until(lambda: not list_job_roles(stand), timeout=60, interval=0.5)

        await control.inject_fault(client, READ_ONLY)
        stand.runtime.kill_service("console")
        assert is_read_only(stand)
        stand.runtime.start_services("console")
        assert await wait_until(lambda: not is_read_only(stand), timeout=60, interval=0.5)
